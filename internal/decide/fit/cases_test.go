package fit

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/decide/forecast"
	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// recording is what the real scheduler did after a resize.
type recording struct {
	Namespace, Target        string
	Replicas, Fits, Preempts int32
	// FitsRange has the lowest and the highest count, if ties decide it.
	FitsRange []int32
}

func TestCountsAreThoseOfTheRealScheduler(t *testing.T) {
	paths, err := filepath.Glob("../../../testdata/cases/fit/*/expected.json")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		folder := filepath.Dir(path)
		t.Run(filepath.Base(folder), func(t *testing.T) {
			want := readRecording(t, path)
			got := forecastOfDump(t, filepath.Join(folder, "objects.yaml"), want)
			t.Log(got.Message)
			lowest, highest := want.Fits, want.Fits
			if want.FitsRange != nil {
				lowest, highest = want.FitsRange[0], want.FitsRange[1]
				checkPhrases(t, got.Message, []string{"depends on", "ties", fmt.Sprintf("from %d to %d", lowest, highest)}, nil)
			}
			if got.Fits < lowest || got.Fits > highest || got.Preempts != want.Preempts || got.Verdict != want.verdict() {
				t.Errorf("got %+v, want %s with %+v", got, want.verdict(), want)
			}
		})
	}
}

func (r recording) verdict() Verdict {
	switch {
	case r.Fits < r.Replicas:
		return DoesNotFit
	case r.Preempts > 0:
		return FitsByPreempting
	}
	return Fits
}

func readRecording(t *testing.T, path string) recording {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var r recording
	if err := json.Unmarshal(data, &r); err != nil {
		t.Fatal(err)
	}
	return r
}

func forecastOfDump(t *testing.T, path string, asked recording) *Fit {
	t.Helper()
	var opts snapshot.Options
	opts.Internal.Scheduling = scheduling.NewBuilder()
	inv, err := snapshot.LoadFiles(t.Context(), []string{path}, nil, opts)
	if err != nil {
		t.Fatal(err)
	}
	kind, name, _ := strings.Cut(asked.Target, "/")
	ref := workload.KindCalled(kind).Ref(asked.Namespace, name)
	resize := forecast.Resize{Ref: ref, From: inv.Workload(ref).Replicas, To: asked.Replicas}
	return Forecast(inv, opts.Internal.Scheduling.Cluster(), Question{Resizes: []Resize{{Resize: resize}}}).Workloads[ref]
}
