package dump

import (
	"bytes"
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

// dumpExtension matches the files that are read in a directory.
var dumpExtension = regexp.MustCompile(`(?i)\.(jsonl?|ya?ml)(\.gz)?$`)

// readPath reads a file, a directory, or standard input for "-".
func readPath(ctx context.Context, path string, stdin *Stdin, visitor Visitor) error {
	if path == "-" {
		stream, err := stdin.Take()
		if err != nil {
			return err
		}
		return Read(ctx, StdinName, stream, visitor)
	}
	if IsDirectory(path) {
		return readDirectory(ctx, path, visitor)
	}
	return readFile(ctx, path, visitor)
}

// readDirectory reads the JSON and YAML files under a directory. It ignores those
// that hold no Kubernetes object, and fails if that is all of them.
func readDirectory(ctx context.Context, directory string, visitor Visitor) error {
	foundObjects := false
	err := EachFile(directory, func(file string) error {
		if !dumpExtension.MatchString(file) {
			return nil
		}
		err := readFile(ctx, file, visitor)
		if errors.Is(err, ErrNoObjects) {
			return nil
		}
		if errors.Is(err, errSyntax) && isPlainText(ctx, file) {
			return nil
		}
		foundObjects = true
		return err
	})
	if err != nil {
		return err
	}
	if !foundObjects {
		return fmt.Errorf("%s: %w in any .json, .yaml or .yml file; %s", directory, ErrNoObjects, visitor.remedy())
	}
	return nil
}

func readFile(ctx context.Context, path string, visitor Visitor) error {
	file, err := Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return Read(ctx, path, file, visitor)
}

// isPlainText reads a file again, and reports whether it is a short message, such as kubectl's "No resources found":
// YAML takes all of it for one string, and it does not mention apiVersion. It is false if the file cannot be read.
func isPlainText(ctx context.Context, path string) bool {
	text, err := readStart(ctx, path, maxWholeDocument+1)
	if err != nil || len(text) > maxWholeDocument || contains(text, "apiVersion") {
		return false
	}
	documents := yamlv3.NewDecoder(bytes.NewReader(text))
	if err := documents.Decode(new(string)); err != nil {
		return false
	}
	hasSecondDocument := skipDocument(documents)
	return !hasSecondDocument
}

// readStart returns up to limit bytes of a file's text.
func readStart(ctx context.Context, path string, limit int64) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	text, err := Text(ctx, file)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(text, limit))
}

// IsDirectory reports whether a path is a directory. For a path that cannot be
// examined it reports false, which leaves the error to Open.
func IsDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// EachFile visits the files under a directory in name order. It ignores hidden files and
// directories, which are those of version control, editors' locks and macOS's "._" companions.
func EachFile(directory string, visit func(path string) error) error {
	return fs.WalkDir(os.DirFS(directory), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(directory, name)
		if err != nil {
			return cannotRead(path, err)
		}
		isHidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		switch {
		case isHidden && entry.IsDir():
			return fs.SkipDir
		case isHidden, entry.IsDir():
			return nil
		}
		return visit(path)
	})
}

// Open opens a file that the user has named.
func Open(path string) (*os.File, error) {
	file, err := os.Open(path) //nolint:gosec // Reading the user's files is the job.
	if err != nil {
		return nil, cannotRead(path, err)
	}
	return file, nil
}

// cannotRead words an error of the file system, naming the path only once.
func cannotRead(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}
