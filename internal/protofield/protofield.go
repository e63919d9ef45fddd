// Package protofield walks a protobuf message without decoding it, so that the
// large parts of an object can be passed over.
package protofield

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field is a string, bytes or message field. It refers to the message's buffer.
type Field struct {
	Number int
	Value  []byte
	// Start and End bound the whole field, tag included, in the message.
	Start, End int
}

// Each visits the length-delimited fields of a message, in order.
func Each(message []byte, visit func(Field) error) error {
	for start := 0; start < len(message); {
		number, wireType, tagSize := protowire.ConsumeTag(message[start:])
		if tagSize < 0 {
			return malformed(tagSize)
		}
		rest := message[start+tagSize:]
		size := protowire.ConsumeFieldValue(number, wireType, rest)
		if size < 0 {
			return malformed(size)
		}
		end := start + tagSize + size
		if wireType == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(rest)
			if err := visit(Field{Number: int(number), Value: value, Start: start, End: end}); err != nil {
				return err
			}
		}
		start = end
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

func malformed(code int) error {
	return fmt.Errorf("malformed protobuf: %w", protowire.ParseError(code))
}
