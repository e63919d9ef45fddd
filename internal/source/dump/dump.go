// Package dump finds the Kubernetes objects in saved files: JSON or YAML, lists
// or single objects, in the encodings that shells save them in. Large lists are
// read item by item. Decoding the objects is left to the caller.
package dump

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
)

// Object is one Kubernetes object in a file.
type Object struct {
	// APIVersion and Kind are inherited from a typed list when the item lacks
	// them, so JSON does not always hold them.
	APIVersion, Kind string
	// JSON is the object, with any whitespace, and without the elements of a
	// top-level "items". It is valid only during the visit.
	JSON []byte
	// Source is the file's name, and Line is where the object starts in it. In a
	// YAML list that is nested or in flow style, it is where the list starts.
	Source string
	Line   int
}

// Visitor receives what a file holds, in file order, on the caller's goroutine.
// A file can prove broken after some of its objects were visited.
type Visitor struct {
	// Object is called for each object. Its error ends the reading and comes
	// back prefixed with the file and line.
	Object func(Object) error
	// List, if set, is told the item kind of each typed list, even an empty
	// one, after the list's items.
	List func(apiVersion, kind string)
	// Strict refuses YAML that seldom means what its writer does, where kubectl
	// has no say in the meaning: a tag, and a number with a leading zero.
	Strict bool
	// Remedy is the advice for input that holds no object, if that is not to make a dump.
	Remedy string
}

func (v Visitor) remedy() string { return cmp.Or(v.Remedy, howToDump) }

// Walk reads each path in turn: a file, a directory, or "-" for stdin.
// Directories are read recursively, in name order, and their files that hold no
// Kubernetes object are ignored.
func Walk(ctx context.Context, paths []string, stdin io.Reader, v Visitor) error {
	stdinRead := false
	for _, path := range paths {
		var err error
		switch {
		case path != "-":
			err = readPath(ctx, path, v)
		case stdinRead:
			err = errors.New(`standard input can be read only once; give "-" once`)
		case stdin == nil:
			err = errors.New("standard input is not available; name a file")
		default:
			stdinRead = true
			err = Read(ctx, "standard input", stdin, v)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Read reads one stream, which must hold at least one object or list.
// Cancelling ctx ends the call even while r blocks.
func Read(ctx context.Context, name string, r io.Reader, v Visitor) error {
	return readStream(ctx, name, r, v, MaxWholeDocument)
}

func readStream(ctx context.Context, name string, r io.Reader, v Visitor, wholeLimit int) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	text, err := Text(ctx, r)
	if err == nil {
		err = (&reader{ctx: ctx, name: name, visitor: v, in: &window{r: text, line: 1}, wholeLimit: wholeLimit}).readAll()
	}
	if located, ok := errors.AsType[*lineError](err); ok {
		return fmt.Errorf("%s:%d: %w", name, located.line, located.cause)
	} else if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func readPath(ctx context.Context, path string, v Visitor) error {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return readFile(ctx, path, v)
	}
	found := false
	err := EachFile(path, func(file string) (err error) {
		if !dumpExtension.MatchString(file) {
			return nil
		}
		if err = readFile(ctx, file, v); errors.Is(err, ErrNoObjects) || errors.Is(err, errSyntax) && isPlainText(file) {
			return nil
		}
		found = true
		return err
	})
	if err == nil && !found {
		return fmt.Errorf("%s: %w in any .json, .yaml or .yml file; %s", path, ErrNoObjects, v.remedy())
	}
	return err
}

// EachFile visits the files under a directory in name order, but for hidden ones.
func EachFile(directory string, visit func(path string) error) error {
	return fs.WalkDir(os.DirFS(directory), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(directory, name)
		// Version control, editors' locks and macOS's "._" companions.
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		switch {
		case err != nil:
			return cannotRead(path, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden, entry.IsDir():
			return nil
		}
		return visit(path)
	})
}

// isPlainText is true of a small file that is one string to YAML, such as kubectl's "No resources found".
func isPlainText(path string) bool {
	if info, err := os.Stat(path); err != nil || info.Size() > MaxWholeDocument {
		return false
	}
	data, _ := os.ReadFile(path) //nolint:gosec // As in Open.
	documents := yamlv3.NewDecoder(bytes.NewReader(data))
	return !contains(data, "apiVersion") && documents.Decode(new(string)) == nil && errors.Is(documents.Decode(new(yamlv3.Node)), io.EOF)
}

func readFile(ctx context.Context, path string, v Visitor) error {
	f, err := Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	return Read(ctx, path, f, v)
}

// Open opens a file that the user has named.
func Open(path string) (*os.File, error) {
	f, err := os.Open(path) //nolint:gosec // Reading those is the job.
	if err != nil {
		return nil, cannotRead(path, err)
	}
	return f, nil
}

var dumpExtension = regexp.MustCompile(`(?i)\.(jsonl?|ya?ml)(\.gz)?$`)

func cannotRead(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}
