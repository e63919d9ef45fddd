// Package audit finds the requests that bear on a count in Kubernetes audit logs.
// Logs are streamed, and hold secrets: no more of an event is kept than a Request has.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/dump"
)

// Options say what to keep.
type Options struct {
	// Wants is asked about each workload. A ServiceScale is kept whatever it is called.
	Wants func(workload.Ref) bool
	// Names, if there are any, are all that Wants accepts. They spare the decoding of most lines.
	Names []string
	// Readiness keeps every status write, and not only the first and last of a generation.
	Readiness bool
}

// Log is what some files hold.
type Log struct {
	// Requests have no duplicates, and are in no order.
	Requests []*Request
	// First and Last are the times of the oldest and the newest event of any kind.
	First, Last time.Time
	// Broken counts the lines and entries that could not be read. FirstBroken is FILE:LINE.
	Broken      int
	FirstBroken string
	// HasControllers reports that it has the UID of a controller's account, by which a second cluster would show.
	HasControllers bool
}

var errNoEvents = errors.New("it holds no audit event")

const howToSave = "give the API server's JSON lines, or the JSON of GKE, EKS or AKS; docs/history.md has a filter for other wrappings"

// Read reads each argument: a file, a directory, or "-" for stdin, after an optional "CLUSTER=".
// A directory's other files are passed over.
func Read(ctx context.Context, args []string, stdin io.Reader, opts Options) (*Log, error) {
	c := newCollector(opts)
	for _, arg := range args {
		name, path := SplitArgument(arg)
		c.given = cluster{name: name, fullName: name}
		err := c.readPath(ctx, path, stdin)
		if errors.Is(err, errNoEvents) {
			return nil, fmt.Errorf("%w; %s", err, howToSave)
		}
		if err != nil {
			return nil, err
		}
	}
	return c.finish()
}

// SplitArgument reads CLUSTER=PATH, or a path alone. One that exists is
// never split, since exports have directories such as "day=31".
func SplitArgument(arg string) (clusterName, path string) {
	clusterName, path, hasName := strings.Cut(arg, "=")
	_, err := os.Stat(arg)
	isPath := err == nil || strings.ContainsAny(clusterName, `/\`)
	if !hasName || isPath {
		return "", arg
	}
	return clusterName, path
}

func (c *collector) readPath(ctx context.Context, path string, stdin io.Reader) error {
	if path == "-" {
		return c.readStream(ctx, "standard input", stdin)
	} else if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return c.readFile(ctx, path)
	}
	outcome := fmt.Errorf("%s: %w", path, errNoEvents)
	err := dump.EachFile(path, func(file string) error {
		err := c.readFile(ctx, file)
		if err == nil {
			outcome = nil
		} else if !errors.Is(err, errNoEvents) {
			return err
		}
		return nil
	})
	if err != nil {
		return err
	}
	return outcome
}

func (c *collector) readFile(ctx context.Context, path string) error {
	file, err := dump.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return c.readStream(ctx, path, file)
}

func (c *collector) readStream(ctx context.Context, name string, r io.Reader) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	text, err := dump.Text(ctx, r)
	s := &scanner{collector: c, file: sourcesOfFile{file: name}}
	if err == nil {
		err = s.scan(text)
	}
	c.sources = append(c.sources, s.file.finish()...)
	if err == nil && s.events == 0 {
		if err = errNoEvents; s.broken > 0 {
			err = fmt.Errorf("%w: line %d cannot be read as one", errNoEvents, s.firstBroken)
		}
	}
	// In a directory, a log that is broken throughout must not pass for some other file.
	if s.broken > 0 && (s.events > 0 || s.mentionsAudit) {
		c.log.FirstBroken = cmp.Or(c.log.FirstBroken, fmt.Sprintf("%s:%d", name, s.firstBroken))
		c.log.Broken += s.broken
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
