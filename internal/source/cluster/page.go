package cluster

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// pageVisitor is given one reply to a list as it arrives.
type pageVisitor struct {
	// head comes before the items. size is the whole page's.
	head func(meta metav1.ListMeta, size int)
	// item must not keep its data.
	item func(data []byte, isProtobuf bool) error
}

var errNoMetadata = errors.New("it has no metadata")

// read holds one protobuf item in memory at a time. Custom kinds come as JSON, which is read whole.
func (v pageVisitor) read(body io.Reader) error {
	const rawField, bufferSize = 2, 32 << 10
	r := bufio.NewReaderSize(body, bufferSize)
	if magic, _ := r.Peek(len(protobufMagic)); string(magic) != protobufMagic {
		return v.readJSON(r)
	}
	_, _ = r.Discard(len(protobufMagic)) // It is in the buffer.
	err := errNoMetadata
	if envelopeErr := eachField(r, func(number protowire.Number, value *io.LimitedReader) error {
		if number != rawField {
			return nil
		}
		err = v.readList(bufio.NewReader(value), int(value.N))
		return err
	}); envelopeErr != nil {
		return envelopeErr
	}
	return err
}

func (v pageVisitor) readList(r *bufio.Reader, size int) error {
	const metadataField, itemField = 1, 2
	var data bytes.Buffer
	hasHead := false
	err := eachField(r, func(number protowire.Number, value *io.LimitedReader) error {
		data.Reset()
		switch _, err := data.ReadFrom(value); {
		case err != nil || value.N > 0:
			return err
		case number == itemField:
			return v.item(data.Bytes(), true)
		case number == metadataField:
			var meta metav1.ListMeta
			if err := meta.Unmarshal(data.Bytes()); err != nil {
				return err
			}
			hasHead = true
			v.head(meta, size)
		}
		return nil
	})
	if err == nil && !hasHead {
		return errNoMetadata
	}
	return err
}

// eachField is for a message whose fields all have a length, as those of a list and its envelope do.
func eachField(r *bufio.Reader, visit func(protowire.Number, *io.LimitedReader) error) error {
	for {
		tag, err := binary.ReadUvarint(r)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		size, err := binary.ReadUvarint(r)
		number, wireType := protowire.DecodeTag(tag)
		if err != nil || wireType != protowire.BytesType || size > math.MaxInt32 {
			return errors.Join(errors.New("malformed protobuf"), err)
		}
		value := &io.LimitedReader{R: r, N: int64(size)}
		if err := visit(number, value); err != nil {
			return err
		}
		if _, err := r.Discard(int(value.N)); err != nil {
			return io.ErrUnexpectedEOF
		}
	}
}

func (v pageVisitor) readJSON(body io.Reader) error {
	var list struct {
		Metadata *metav1.ListMeta `json:"metadata"`
		Items    []jsontext.Value `json:"items"`
	}
	if err := json.UnmarshalRead(body, &list, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err != nil {
		return err
	} else if list.Metadata == nil {
		return errNoMetadata
	}
	size := 0
	for _, item := range list.Items {
		size += len(item)
	}
	v.head(*list.Metadata, size)
	for _, item := range list.Items {
		if err := v.item(item, false); err != nil {
			return err
		}
	}
	return nil
}
