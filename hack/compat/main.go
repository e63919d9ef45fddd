// Command compat compares what the project has promised with the baselines in
// compat/, and generates the command reference. Run it from the module's root.
//
//	go run ./hack/compat [-record [-breaking]]
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// promise is one file of the repository, and what the code would make of it today.
type promise struct {
	path    string
	current func() ([]byte, error)
	compare func(recorded, current []byte) (difference, error)
}

type difference struct {
	// broken would fail someone who relies on the recorded state; added would not.
	broken, added []string
}

func promises() []promise {
	return []promise{
		{"compat/commands.txt", asLines(commandLines), compareLines},
		{"compat/crd.txt", asLines(crdLines), compareLines},
		{"compat/json.txt", asLines(jsonLines), compareLines},
		{"compat/metrics.txt", asLines(metricLines), compareLines},
		{"docs/commands.md", reference, compareGenerated},
	}
}

func main() {
	record := flag.Bool("record", false, "write the baselines and the reference")
	breaking := flag.Bool("breaking", false, "with -record, accept incompatible changes")
	flag.Parse()
	if err := run(os.Stdout, promises(), *record, *breaking); err != nil {
		fmt.Fprintln(os.Stderr, "compat:", err)
		os.Exit(1)
	}
}

var (
	errBroken     = errors.New(`the changes marked "-" break a promise of docs/compatibility.md; keep the old form beside the new, or, if no user can be hurt, run "make baselines BREAKING=1"`)
	errUnrecorded = errors.New(`the additions marked "+" are compatible; run "make baselines" and commit the result`)
)

// run writes nothing unless it can write everything.
func run(out io.Writer, promises []promise, record, breaking bool) error {
	changed, broken := map[string][]byte{}, false
	for _, p := range promises {
		current, diff, err := p.check()
		if err != nil {
			return fmt.Errorf("%s: %w", p.path, err)
		}
		for _, line := range diff.broken {
			fmt.Fprintf(out, "%s: - %s\n", p.path, line)
			changed[p.path], broken = current, true
		}
		for _, line := range diff.added {
			fmt.Fprintf(out, "%s: + %s\n", p.path, line)
			changed[p.path] = current
		}
	}
	switch {
	case broken && (!record || !breaking):
		return errBroken
	case len(changed) > 0 && !record:
		return errUnrecorded
	}
	for path, content := range changed {
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (p promise) check() (current []byte, diff difference, err error) {
	if current, err = p.current(); err != nil {
		return nil, diff, err
	}
	recorded, err := os.ReadFile(p.path)
	if errors.Is(err, fs.ErrNotExist) {
		return current, difference{added: []string{"the whole file"}}, nil
	} else if err != nil {
		return nil, diff, err
	}
	diff, err = p.compare(recorded, current)
	return current, diff, err
}

// asLines makes a baseline with one promise on each line.
func asLines(list func() ([]string, error)) func() ([]byte, error) {
	return func() ([]byte, error) {
		lines, err := list()
		slices.Sort(lines)
		return []byte(strings.Join(slices.Compact(lines), "\n") + "\n"), err
	}
}

// compareLines takes a changed line for a broken one.
func compareLines(recorded, current []byte) (difference, error) {
	return difference{broken: linesOnlyIn(recorded, current), added: linesOnlyIn(current, recorded)}, nil
}

func linesOnlyIn(these, others []byte) []string {
	known := strings.Split(string(others), "\n")
	return slices.DeleteFunc(strings.Split(string(these), "\n"), func(line string) bool { return line == "" || slices.Contains(known, line) })
}

func compareGenerated(recorded, current []byte) (difference, error) {
	if slices.Equal(recorded, current) {
		return difference{}, nil
	}
	return difference{added: []string{"the help has changed since this page was generated"}}, nil
}
