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

// Each visits the fields of a message, in order.
func Each(message []byte, visit func(Field) error) error {
	for start := 0; start < len(message); {
		number, wireType, size := protowire.ConsumeField(message[start:])
		if size < 0 {
			return fmt.Errorf("malformed protobuf: %w", protowire.ParseError(size))
		}
		field := Field{Number: int(number), Start: start, End: start + size}
		if _, _, tagSize := protowire.ConsumeTag(message[start:]); wireType == protowire.BytesType {
			field.Value, _ = protowire.ConsumeBytes(message[start+tagSize:])
		}
		if err := visit(field); err != nil {
			return err
		}
		start = field.End
	}
	return nil
}

// Find returns the field with the given number, or the zero Field.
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
