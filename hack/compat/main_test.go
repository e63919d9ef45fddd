package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/controller/install"
)

func TestRun(t *testing.T) {
	const recorded = "a\nb\n"
	for name, tc := range map[string]struct {
		current          string
		record, breaking bool
		wantErr          error
		wantFile         string
	}{
		"unchanged":               {current: recorded, wantFile: recorded},
		"added":                   {current: "a\nb\nc\n", wantErr: errUnrecorded, wantFile: recorded},
		"removed":                 {current: "a\n", wantErr: errBroken, wantFile: recorded},
		"changed":                 {current: "a\nb2\n", wantErr: errBroken, wantFile: recorded},
		"recording an addition":   {current: "a\nb\nc\n", record: true, wantFile: "a\nb\nc\n"},
		"recording a removal":     {current: "a\nc\n", record: true, wantErr: errBroken, wantFile: recorded},
		"accepting a removal":     {current: "a\n", record: true, breaking: true, wantFile: "a\n"},
		"a check accepts nothing": {current: "a\n", breaking: true, wantErr: errBroken, wantFile: recorded},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "baseline")
			if err := os.WriteFile(path, []byte(recorded), 0o600); err != nil {
				t.Fatal(err)
			}
			p := promise{path: path, current: func() ([]byte, error) { return []byte(tc.current), nil }, compare: compareLines}
			err := run(io.Discard, []promise{p}, options{record: tc.record, breaking: tc.breaking})
			file, _ := os.ReadFile(path)
			if !errors.Is(err, tc.wantErr) || string(file) != tc.wantFile {
				t.Errorf("got %v and %q, want %v and %q", err, file, tc.wantErr, tc.wantFile)
			}
		})
	}
}

func TestFieldLines(t *testing.T) {
	type Inner struct {
		At time.Time `json:"at,omitzero"`
	}
	type outer struct {
		Inner  `json:",inline"`
		Counts map[string]*int32 `json:"counts"`
		Names  []string          `json:"names,omitempty"`
		Err    error             `json:"-"`
	}
	want := []string{"o object", "o.at time optional", "o.counts object", "o.counts.* integer nullable", "o.names array optional", "o.names[] string"}
	if diff := cmp.Diff(want, fieldLines("o", reflect.TypeFor[outer](), "")); diff != "" {
		t.Error(diff)
	}
}

func TestChangesToTheCRD(t *testing.T) {
	const suspend = "              suspend:\n"
	for name, tc := range map[string]struct {
		old, replacement string
		broken, added    bool
	}{
		"a description":    {old: "ServiceScale merges", replacement: "ServiceScale joins"},
		"a new field":      {old: suspend, replacement: "              note:\n                type: string\n" + suspend, added: true},
		"a renamed field":  {old: suspend, replacement: "              paused:\n", broken: true, added: true},
		"a new rule":       {old: suspend, replacement: suspend + "                enum: [false]\n", broken: true, added: true},
		"a required field": {old: "            - targetRef\n", replacement: "            - targetRef\n            - intents\n", broken: true, added: true},
		"not served":       {old: "served: true", replacement: "served: false", broken: true, added: true},
	} {
		t.Run(name, func(t *testing.T) {
			if !strings.Contains(install.CRD, tc.old) {
				t.Fatalf("the CRD has no %q", tc.old)
			}
			baseline := func(manifest string) []byte {
				lines, err := asLines(func() ([]string, error) { return describeCRD(manifest) })()
				if err != nil {
					t.Fatal(err)
				}
				return lines
			}
			changed := strings.Replace(install.CRD, tc.old, tc.replacement, 1)
			diff := compareLines(baseline(install.CRD), baseline(changed))
			isBroken := len(diff.broken) > 0
			hasAdditions := len(diff.added) > 0
			if isBroken != tc.broken || hasAdditions != tc.added {
				t.Errorf("got %+v, want broken=%t added=%t", diff, tc.broken, tc.added)
			}
		})
	}
}
