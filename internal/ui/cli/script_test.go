package cli

import (
	"context"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/rogpeppe/go-internal/testscript"
	"k8s.io/cli-runtime/pkg/genericiooptions"
)

var updateScripts = flag.Bool("update", false, "rewrite the files in testdata/*.txtar that cmp compares with")

// TestMain makes this binary double as the plugin, with $NOW for its clock.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"servicescale": func() {
		now, err := time.Parse(time.RFC3339, os.Getenv("NOW"))
		if err != nil {
			panic(err)
		}
		streams := genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr}
		os.Exit(run(context.Background(), os.Args[1:], streams, func() time.Time { return now }))
	}})
}

// TestScripts runs testdata/*.txtar. Beside testscript's own commands there are:
//
//	exits CODE ARG...   run the plugin, and fail unless it exits with CODE
//	plain FILE...       fail if a file, stdout or stderr has a control character
//
// $NOW is the clock, and $REPO the root of the repository. $KUBECONFIG is an empty
// file, so that no script can reach a cluster.
func TestScripts(t *testing.T) {
	repo, err := filepath.Abs(filepath.Join("..", "..", ".."))
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		UpdateScripts: *updateScripts,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": scriptExits, "plain": scriptPlain},
		Setup: func(env *testscript.Env) error {
			kubeconfig := filepath.Join(env.WorkDir, ".kubeconfig")
			env.Setenv("KUBECONFIG", kubeconfig)
			env.Setenv("REPO", repo)
			env.Setenv("NOW", "2026-12-25T12:00:00Z")
			return os.WriteFile(kubeconfig, nil, 0o600)
		},
	})
}

func scriptExits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: exits CODE ARG...")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec("servicescale", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
		err = nil
	}
	ts.Check(err)
	// The runtime exits 2 as well.
	if stderr := ts.ReadFile("stderr"); strings.Contains(stderr, "\ngoroutine ") {
		ts.Fatalf("the plugin crashed")
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}

func scriptPlain(ts *testscript.TestScript, negated bool, files []string) {
	if negated || len(files) == 0 {
		ts.Fatalf("usage: plain FILE...")
	}
	for _, file := range files {
		for _, r := range ts.ReadFile(file) {
			if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
				ts.Fatalf("%s has the control character %U", file, r)
			}
		}
	}
}
