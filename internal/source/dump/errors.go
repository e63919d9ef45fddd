package dump

import (
	"errors"
	"fmt"
)

const (
	howToDump = `make a dump with "kubectl get deploy,rs,sts,rc,hpa,pods,events -A -o yaml --show-managed-fields"`
	cutShort  = "the file looks cut short, so save it again"
)

// ErrNoObjects is wrapped by the error for a file that holds no object or list.
var ErrNoObjects = errors.New("no Kubernetes objects")

var (
	errSyntax          = errors.New("not valid YAML or JSON")
	errTruncated       = errors.New("unexpected end of JSON; " + cutShort)
	errRepeatedListKey = errors.New(`this list repeats "apiVersion", "kind" or "items"; put a line of "---" between YAML documents`)

	errTooLarge     = fmt.Errorf("object is larger than the limit of %d MiB; leave it out of the file", MaxObjectSize>>20)
	errTooDeep      = fmt.Errorf("nesting is deeper than the limit of %d levels", maxDepth)
	errListsTooDeep = fmt.Errorf("lists are nested deeper than the limit of %d levels", maxListDepth)
	errAliases      = fmt.Errorf("YAML aliases expand past the limit of %d MiB; write the values out", maxAliasExpansion>>20)
	errTooDense     = fmt.Errorf("YAML object passes the limit of %d punctuation marks; save it with -o json", maxYAMLPunctuation)
	errBacklog      = fmt.Errorf(
		`items before the list's kind pass the limit of %d MiB compressed; put "kind" before "items"`, maxBacklog>>20)
)

// lineError is a fault at a known line. inFile adds the file's name.
type lineError struct {
	line  int
	cause error
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.cause) }
func (e *lineError) Unwrap() error { return e.cause }

// at gives an error its line.
func at(line int, cause error) error { return &lineError{line: line, cause: cause} }

// atf is fmt.Errorf for an error at a line.
func atf(line int, format string, args ...any) error { return at(line, fmt.Errorf(format, args...)) }

// inFile prefixes an error with FILE:LINE, or with FILE if it has no line.
func inFile(name string, err error) error {
	if located, ok := errors.AsType[*lineError](err); ok {
		return fmt.Errorf("%s:%d: %w", name, located.line, located.cause)
	}
	return fmt.Errorf("%s: %w", name, err)
}

func notAnObject(line int, what string) error {
	return atf(line, "expected a Kubernetes object but found %s; correct or remove it", what)
}
