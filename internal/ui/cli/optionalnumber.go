package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// optionalNumber is a flag that tells 0 from not given. It reads decimal only:
// pflag's own numbers take 010 for 8.
type optionalNumber struct {
	// value is where the number goes. It points to nil until the flag is given.
	value **int32
	// unit is a suffix that the number may have, such as "%".
	unit string
}

func (optionalNumber) Type() string { return "int" }

func (n optionalNumber) String() string {
	if *n.value == nil {
		return ""
	}
	return strconv.Itoa(int(**n.value))
}

func (n optionalNumber) Set(s string) error {
	parsed, err := strconv.ParseInt(strings.TrimSuffix(s, n.unit), 10, 32)
	if err != nil {
		return fmt.Errorf("it must be a whole number, up to %d", math.MaxInt32)
	}
	*n.value = new(int32(parsed))
	return nil
}
