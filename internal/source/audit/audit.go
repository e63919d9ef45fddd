// Package audit finds the requests that bear on a count in Kubernetes audit logs.
// Logs are streamed, and hold secrets: no more of an event is kept than a Request has.
//
// A scanner splits each file into events, and skims the lines that cannot matter.
// The other events become Requests, and a collector keeps those that are wanted.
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
	// Wants is asked about each workload. A ServiceScale or an autoscaler is kept whatever it is called.
	Wants func(workload.Ref) bool
	// Names, if there are any, are all the names that Wants accepts. They spare the decoding of most lines.
	Names []string
	// WantsEvictionOf is asked about each pod that was evicted. If it is nil, no eviction is kept.
	WantsEvictionOf func(pod workload.Ref) bool
	// Readiness keeps every status write, and not only the first and last of a generation.
	Readiness bool
}

// Log is what some files hold.
type Log struct {
	// Requests have no duplicates, and are in no order.
	Requests []*Request
	// Evictions are the requests that evicted a pod. They may have duplicates, and are in no order.
	Evictions []*Request
	// First and Last are the times of the oldest and the newest event of any kind.
	First, Last time.Time
	// Broken counts the lines and entries that could not be read. FirstBroken is FILE:LINE.
	Broken      int
	FirstBroken string
	// HasControllers reports that the log has the UID of a controller's ServiceAccount.
	// Without one, the events of a second cluster may go unnoticed.
	HasControllers bool
}

var errNoEvents = errors.New("it holds no audit event")

const howToSave = "give the API server's JSON lines, or the JSON of GKE, EKS or AKS; docs/history.md has a filter for other wrappings"

// Read reads each argument: a file, a directory, or "-" for stdin, after an optional "CLUSTER=".
// In a directory, files that hold no audit event are ignored.
func Read(ctx context.Context, args []string, stdin io.Reader, opts Options) (*Log, error) {
	c := newCollector(opts)
	input := &dump.Stdin{Stream: stdin}
	for _, arg := range args {
		clusterName, path := SplitArgument(arg)
		c.namedCluster = cluster{name: clusterName, fullName: clusterName}
		err := c.readPath(ctx, path, input)
		if errors.Is(err, errNoEvents) {
			return nil, fmt.Errorf("%w; %s", err, howToSave)
		}
		if err != nil {
			return nil, err
		}
	}
	return c.finish()
}

// SplitArgument reads CLUSTER=PATH, or a path alone. A path that exists is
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

// readPath collects the events of a file, a directory, or standard input for "-".
func (c *collector) readPath(ctx context.Context, path string, stdin *dump.Stdin) error {
	if path == "-" {
		stream, err := stdin.Take()
		if err != nil {
			return err
		}
		return c.readStream(ctx, dump.StdinName, stream)
	}
	if dump.IsDirectory(path) {
		return c.readDirectory(ctx, path)
	}
	return c.readFile(ctx, path)
}

// readDirectory reads every file under a directory. It ignores those that hold
// no audit event, and fails if that is all of them.
func (c *collector) readDirectory(ctx context.Context, directory string) error {
	foundEvents := false
	err := dump.EachFile(directory, func(file string) error {
		err := c.readFile(ctx, file)
		if errors.Is(err, errNoEvents) {
			return nil
		}
		foundEvents = true
		return err
	})
	if err != nil {
		return err
	}
	if !foundEvents {
		return fmt.Errorf("%s: %w", directory, errNoEvents)
	}
	return nil
}

func (c *collector) readFile(ctx context.Context, path string) error {
	file, err := dump.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return c.readStream(ctx, path, file)
}

// readStream collects the events of one file. It fails with errNoEvents if there are none.
func (c *collector) readStream(ctx context.Context, name string, stream io.Reader) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	text, err := dump.Text(ctx, stream)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	s := newScanner(c, name, text)
	if err := s.scan(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	c.sources = append(c.sources, s.file.finish()...)

	// In a directory, a log that is broken throughout must not pass for some other kind of file.
	isAuditLog := s.events > 0 || s.looksLikeAuditLog
	if isAuditLog && s.broken > 0 {
		c.log.Broken += s.broken
		c.log.FirstBroken = cmp.Or(c.log.FirstBroken, fmt.Sprintf("%s:%d", name, s.firstBrokenLine))
	}
	if s.events == 0 {
		return fmt.Errorf("%s: %w", name, s.whyNoEvents())
	}
	return nil
}
