package cluster

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// maxFrame is far above what etcd stores in one object.
const maxFrame = 16 << 20

// frameReader splits a watch stream in either encoding into events.
type frameReader struct {
	stream *bufio.Reader
	json   *json.Decoder
	frame  []byte
}

func newFrameReader(stream io.Reader) *frameReader {
	return &frameReader{stream: bufio.NewReader(stream)}
}

func (r *frameReader) next() (metav1.WatchEvent, error) {
	var event metav1.WatchEvent
	if r.json == nil {
		first, err := r.stream.Peek(1)
		if err != nil {
			return event, err
		}
		// A protobuf frame opens with its length, which is too small to start with '{'.
		if first[0] != '{' {
			err := r.nextProtobuf(&event)
			return event, err
		}
		r.json = json.NewDecoder(r.stream)
	}
	err := r.json.Decode(&event)
	return event, err
}

func (r *frameReader) nextProtobuf(event *metav1.WatchEvent) error {
	var size uint32
	if err := binary.Read(r.stream, binary.BigEndian, &size); err != nil {
		return err
	}
	if size > maxFrame {
		return fmt.Errorf("a watch event of %d bytes is over the limit of %d", size, maxFrame)
	}
	r.frame = slices.Grow(r.frame[:0], int(size))[:size]
	if _, err := io.ReadFull(r.stream, r.frame); err != nil {
		return err
	}
	return event.Unmarshal(r.frame)
}

// decodeEither reads one of the API's own types from protobuf or JSON.
func decodeEither(body []byte, into interface{ Unmarshal(data []byte) error }) error {
	message, isProtobuf, err := unwrap(body)
	switch {
	case err != nil:
		return err
	case isProtobuf:
		return into.Unmarshal(message)
	}
	return json.Unmarshal(message, into)
}
