package timeline

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

func player(t *testing.T, recording string) *Player {
	t.Helper()
	p, err := NewPlayer(t.Context(), strings.NewReader(recording))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestSeekingShowsWhatPlayingDoes(t *testing.T) {
	played, sought := player(t, readFile(t, stored)), player(t, readFile(t, stored))
	played.Speed, sought.Speed = 4, 4
	for range 5 {
		played.Play(time.Second)
	}
	sought.Seek(sought.End.Add(time.Hour))
	sought.Seek(sought.Start.Add(20 * time.Second))
	if a, b := played.Frame(), sought.Frame(); len(a.Rows) != 7 || !reflect.DeepEqual(a, b) {
		t.Errorf("played to %v, sought to %v", a, b)
	}
}

func TestSteppingVisitsEachChangeBothWays(t *testing.T) {
	p := player(t, readFile(t, stored))
	first := len(p.Frame().Recent)
	total := len(slices.DeleteFunc(slices.Clone(p.entries), func(e *Entry) bool { return !e.IsChange() }))
	for n := first + 1; n <= total; n++ {
		if p.Step(true); len(p.Frame().Recent) != n {
			t.Fatalf("%d changes, want %d", len(p.Frame().Recent), n)
		}
	}
	for n := total - 1; n >= first; n-- {
		if p.Step(false); len(p.Frame().Recent) != n {
			t.Fatalf("%d changes going back, want %d", len(p.Frame().Recent), n)
		}
	}
	before := p.Now()
	if p.Play(time.Second); !p.Now().Equal(before) {
		t.Error("a step did not pause")
	}
}

func state(name string, size int32, last inspect.Writer) *Entry {
	return &Entry{
		Time: Time{start}, Type: TypeState, Target: v1alpha1.TargetRef{Kind: "Deployment", Name: name},
		Report: &inspect.Report{Replicas: inspect.Replicas{Spec: size}, LastWriter: last},
	}
}

func TestHistoryIsBoundedAndTheQuietKeepTheirs(t *testing.T) {
	var b Board
	for size := range int32(5) {
		b.Apply(state("quiet", size, inspect.Writer{}))
	}
	early := b.Frame(start)
	const noisy = 200
	for i := range 3 * MaxPoints {
		b.Apply(state(strconv.Itoa(i%noisy), int32(i), inspect.Writer{}))
		b.Apply(state("noisiest", int32(i), inspect.Writer{}))
	}
	total := 0
	for _, row := range b.Frame(start).Rows {
		n := len(row.History)
		if total += n; n > MaxPointsPerWorkload || row.History[n-1].Wanted != row.Report.Replicas.Spec || row.Name == "quiet" && n != 5 {
			t.Errorf("%s has %d points, ending in %v", row.Name, n, row.History[n-1])
		}
	}
	if total > MaxPoints+noisy+2 || total < MaxPoints/2 || len(early.Rows) != 1 {
		t.Errorf("%d points, and %d rows in an earlier frame", total, len(early.Rows))
	}
}

func TestAnAnonymousWriteIsNamedOnceTheHPAOwnsUp(t *testing.T) {
	var b Board
	b.Apply(state("web", 1, inspect.Writer{}))
	write, _ := parseEntry([]byte(scaled))
	write.Time = Time{start}
	b.Apply(write)
	before := b.Frame(start)
	b.Apply(state("web", 2, inspect.Writer{Basis: inspect.BasisInferred, Name: "HPA web"}))
	got := []string{before.Rows[0].History[1].Change.Writer.String(), b.Frame(start).Rows[0].History[1].Change.Writer.String()}
	if !slices.Equal(got, []string{"an unknown writer", "HPA web (inferred)"}) {
		t.Errorf("before and after: %q", got)
	}
}
