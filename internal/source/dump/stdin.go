package dump

import (
	"errors"
	"io"
)

// StdinName is what errors and sources call standard input.
const StdinName = "standard input"

// Stdin hands out standard input to the first of a command's paths that is "-".
type Stdin struct {
	// Stream is nil if the caller has no standard input to offer.
	Stream   io.Reader
	wasTaken bool
}

// Take returns the stream. It fails if there is none, or if an earlier call has taken it.
func (s *Stdin) Take() (io.Reader, error) {
	switch {
	case s.Stream == nil:
		return nil, errors.New("standard input is not available; name a file")
	case s.wasTaken:
		return nil, errors.New(`standard input can be read only once; give "-" once`)
	}
	s.wasTaken = true
	return s.Stream, nil
}
