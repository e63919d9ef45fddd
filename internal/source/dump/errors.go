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
	errTooDeep      = fmt.Errorf("nesting is deeper than the limit of %d levels", MaxDepth)
	errListsTooDeep = fmt.Errorf("lists are nested deeper than the limit of %d levels", MaxListDepth)
	errAliases      = fmt.Errorf("YAML aliases expand past the limit of %d MiB; write the values out", MaxAliasExpansion>>20)
	errTooDense     = fmt.Errorf("YAML object passes the limit of %d punctuation marks; save it with -o json", MaxYAMLPunctuation)
	errBacklog      = fmt.Errorf(`items before the list's kind pass the limit of %d MiB compressed; put "kind" before "items"`, MaxBacklog>>20)
)

// lineError is a fault at a known line. Read adds the file's name.
type lineError struct {
	line  int
	cause error
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.cause) }
func (e *lineError) Unwrap() error { return e.cause }

func at(line int, cause error) error { return &lineError{line, cause} }

func atf(line int, format string, args ...any) error { return at(line, fmt.Errorf(format, args...)) }

func notAnObject(line int, what string) error {
	return atf(line, "expected a Kubernetes object but found %s; correct or remove it", what)
}
