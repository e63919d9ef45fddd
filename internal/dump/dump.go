// Package dump finds the Kubernetes objects in saved files: JSON or YAML, lists
// or single objects, in the encodings that shells save them in. Large lists are
// read item by item. Decoding the objects is left to the caller.
package dump

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Object is one Kubernetes object in a file.
type Object struct {
	// APIVersion and Kind are inherited from a typed list when the item lacks
	// them, so JSON does not always hold them.
	APIVersion, Kind string
	// JSON is the object, with any whitespace. It is valid only during the visit.
	JSON []byte
	// Source is the file's name, and Line is where the object starts in it.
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
}

// Walk reads each path in turn: a file, a directory, or "-" for stdin.
// Directories are read recursively, in name order, and their files that hold no
// Kubernetes object are passed over.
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
	text, err := decodeText(interruptible{ctx, r})
	if err == nil {
		err = (&reader{ctx: ctx, name: name, visitor: v, in: newWindow(text), wholeLimit: wholeLimit}).readAll()
	}
	if err == nil {
		return nil
	}
	if located, ok := errors.AsType[*lineError](err); ok {
		return fmt.Errorf("%s:%d: %w", name, located.line, located.cause)
	}
	return fmt.Errorf("%s: %w", name, err)
}

func readPath(ctx context.Context, path string, v Visitor) error {
	info, err := os.Stat(path)
	if err != nil {
		return cannotRead(path, err)
	}
	if !info.IsDir() {
		return readFile(ctx, path, v)
	}
	found, err := readDirectory(ctx, path, v)
	if err == nil && !found {
		return fmt.Errorf("%s: %w in any .json, .yaml or .yml file; %s", path, ErrNoObjects, howToDump)
	}
	return err
}

func readFile(ctx context.Context, path string, v Visitor) error {
	f, err := os.Open(path) //nolint:gosec // Reading the files that the user names is the job.
	if err != nil {
		return cannotRead(path, err)
	}
	defer func() { _ = f.Close() }()
	return Read(ctx, path, f, v)
}

func readDirectory(ctx context.Context, dir string, v Visitor) (found bool, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return false, cannotRead(dir, err)
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
			// Version control, editors' locks and macOS's "._" companions.
		case entry.IsDir():
			inside, err := readDirectory(ctx, path, v)
			if err != nil {
				return false, err
			}
			found = found || inside
		case hasDumpExtension(path):
			err := readFile(ctx, path, v)
			if err != nil && !errors.Is(err, ErrNoObjects) {
				return false, err
			}
			found = found || err == nil
		}
	}
	return found, nil
}

func hasDumpExtension(path string) bool {
	switch filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz")) {
	case ".json", ".jsonl", ".yaml", ".yml":
		return true
	}
	return false
}

func cannotRead(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}
