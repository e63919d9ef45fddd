// Package protofield walks a protobuf message without decoding it, so that the
// large parts of an object can be skipped.
package protofield

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field is one field of a message. It refers to the message's buffer.
type Field struct {
	Number int
	// Value is the content of a string, bytes or message field, and else nil.
	Value []byte
	// Start and End bound the whole field, tag included, in the message.
	Start, End int
}

// Each visits the fields of a message, in order. It stops at the first error, its own or one from visit.
func Each(message []byte, visit func(Field) error) error {
	for start := 0; start < len(message); {
		field, err := fieldAt(message, start)
		if err != nil {
			return err
		}
		if err := visit(field); err != nil {
			return err
		}
		start = field.End
	}
	return nil
}

// fieldAt reads the field whose tag is at an offset of a message.
func fieldAt(message []byte, start int) (Field, error) {
	number, wireType, size := protowire.ConsumeField(message[start:])
	if size < 0 {
		return Field{}, fmt.Errorf("malformed protobuf: %w", protowire.ParseError(size))
	}
	field := Field{Number: int(number), Start: start, End: start + size}
	if wireType == protowire.BytesType {
		// ConsumeField has checked the whole field, so these cannot fail.
		_, _, tagSize := protowire.ConsumeTag(message[start:])
		field.Value, _ = protowire.ConsumeBytes(message[start+tagSize:])
	}
	return field, nil
}

// Find returns the last field with the given number, or the zero Field if there is none.
func Find(message []byte, number int) (Field, error) {
	var found Field
	err := Each(message, func(field Field) error {
		if field.Number == number {
			found = field
		}
		return nil
	})
	return found, err
}
