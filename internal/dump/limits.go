package dump

import (
	"errors"
	"fmt"
)

const (
	// MaxObjectSize bounds one object's text, in bytes; a list may be any size.
	// etcd stores 1.5 MiB, which indentation can multiply several times.
	MaxObjectSize = 8 << 20
	// MaxDepth bounds the nesting of maps and arrays. It is the figure that the
	// JSON and YAML parsers, and so the API server, enforce.
	MaxDepth = 10000
	// MaxListDepth bounds lists within lists.
	MaxListDepth = 16
	// MaxAliasExpansion bounds the bytes that aliases add to one YAML document.
	MaxAliasExpansion = 4 << 20
	// MaxYAMLPunctuation bounds the characters that can start a value in one
	// YAML object, and with them the parser's memory. A ConfigMap of nothing
	// else would just reach it.
	MaxYAMLPunctuation = 1 << 20
	// MaxWholeDocument is the size past which a list is read item by item, so
	// that its items can no longer share YAML anchors.
	MaxWholeDocument = 512 << 10
	// MaxBacklog bounds the compressed items that wait for their list's kind.
	MaxBacklog = 128 << 20
)

const (
	howToDump = `make a dump with "kubectl get deploy,rs,sts,rc,hpa,pods,events -A -o yaml --show-managed-fields"`
	cutShort  = "the file looks cut short, so save it again"
)

// ErrNoObjects is wrapped by the error for a file that holds no object or list.
var ErrNoObjects = errors.New("no Kubernetes objects")

var (
	errTooLarge     = fmt.Errorf("object is larger than the limit of %d MiB; leave it out of the file", MaxObjectSize>>20)
	errTooDeep      = fmt.Errorf("nesting is deeper than the limit of %d levels", MaxDepth)
	errListsTooDeep = fmt.Errorf("lists are nested deeper than the limit of %d levels", MaxListDepth)
	errAliases      = fmt.Errorf("YAML aliases expand past the limit of %d MiB; write the values out", MaxAliasExpansion>>20)
	errTooDense     = fmt.Errorf("YAML object passes the limit of %d punctuation marks; save it with -o json", MaxYAMLPunctuation)
	errBacklog      = fmt.Errorf(`items before the list's kind pass the limit of %d MiB compressed; put "kind" before "items"`, MaxBacklog>>20)
	errTruncated    = errors.New("unexpected end of JSON; " + cutShort)
)

// lineError is a fault at a known line. Read adds the file's name.
type lineError struct {
	line  int
	cause error
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.cause) }
func (e *lineError) Unwrap() error { return e.cause }

func at(line int, cause error) error { return &lineError{line, cause} }

func atf(line int, format string, args ...any) error {
	return at(line, fmt.Errorf(format, args...))
}
