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

// pageVisitor is given the parts of one page of a list as they arrive.
type pageVisitor struct {
	// metadata is called before the items.
	metadata func(meta metav1.ListMeta, pageBytes int)
	// item must not keep its data.
	item func(data []byte, isProtobuf bool) error
}

var errNoMetadata = errors.New("it has no metadata")

// read visits a page. It holds one protobuf item in memory at a time. Custom kinds come as JSON, which is read whole.
func (v pageVisitor) read(body io.Reader) error {
	const bufferSize = 32 << 10
	buffered := bufio.NewReaderSize(body, bufferSize)
	magic, _ := buffered.Peek(len(protobufMagic))
	if string(magic) != protobufMagic {
		return v.readJSON(buffered)
	}
	_, _ = buffered.Discard(len(protobufMagic)) // It is in the buffer.
	return v.readEnvelope(buffered)
}

// readEnvelope visits the list inside Kubernetes' protobuf envelope.
func (v pageVisitor) readEnvelope(envelope *bufio.Reader) error {
	hasList := false
	err := eachField(envelope, func(number protowire.Number, value *io.LimitedReader) error {
		if number != envelopeRawField {
			return nil
		}
		hasList = true
		return v.readProtobufList(bufio.NewReader(value), int(value.N))
	})
	if err == nil && !hasList {
		return errNoMetadata
	}
	return err
}

func (v pageVisitor) readProtobufList(list *bufio.Reader, pageBytes int) error {
	const metadataField, itemField = 1, 2
	var data bytes.Buffer
	hasMetadata := false
	err := eachField(list, func(number protowire.Number, value *io.LimitedReader) error {
		data.Reset()
		if _, err := data.ReadFrom(value); err != nil {
			return err
		}
		isCutOff := value.N > 0
		switch {
		case isCutOff:
			// eachField reports that.
		case number == itemField:
			return v.item(data.Bytes(), true)
		case number == metadataField:
			var meta metav1.ListMeta
			if err := meta.Unmarshal(data.Bytes()); err != nil {
				return err
			}
			hasMetadata = true
			v.metadata(meta, pageBytes)
		}
		return nil
	})
	if err == nil && !hasMetadata {
		return errNoMetadata
	}
	return err
}

// eachField calls visit with each field of a protobuf message, and skips what visit leaves unread.
// Every field must have a length, as those of a list and its envelope do.
func eachField(message *bufio.Reader, visit func(protowire.Number, *io.LimitedReader) error) error {
	for {
		tag, err := binary.ReadUvarint(message)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		number, wireType := protowire.DecodeTag(tag)
		size, err := binary.ReadUvarint(message)
		if err != nil || wireType != protowire.BytesType || size > math.MaxInt32 {
			return errors.Join(errors.New("malformed protobuf"), err)
		}
		value := &io.LimitedReader{R: message, N: int64(size)}
		if err := visit(number, value); err != nil {
			return err
		}
		if _, err := message.Discard(int(value.N)); err != nil {
			return io.ErrUnexpectedEOF
		}
	}
}

func (v pageVisitor) readJSON(body io.Reader) error {
	var list struct {
		Metadata *metav1.ListMeta `json:"metadata"`
		Items    []jsontext.Value `json:"items"`
	}
	err := json.UnmarshalRead(body, &list, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		return err
	}
	if list.Metadata == nil {
		return errNoMetadata
	}
	pageBytes := 0
	for _, item := range list.Items {
		pageBytes += len(item)
	}
	v.metadata(*list.Metadata, pageBytes)
	for _, item := range list.Items {
		if err := v.item(item, false); err != nil {
			return err
		}
	}
	return nil
}
