package writer

import (
	"testing"
	"time"
)

// releaseOf returns revisions with these counts, some time apart from now on. A negative count is left out of the manifest.
func releaseOf(apart time.Duration, counts ...int32) Release {
	var release Release
	for i, count := range counts {
		revision := &Revision{Number: int32(i + 1), Time: now.Add(time.Duration(i) * apart), title: "Helm release shop"}
		if count >= 0 {
			revision.replicas = &count
		}
		release = release.with(revision)
	}
	return release
}

func TestWhichRevisionMadeAChange(t *testing.T) {
	const omitted = -1
	helm := Writer{Basis: Recorded, Manager: "helm"}
	for name, test := range map[string]struct {
		release      Release
		by           Writer
		to           int32
		after        time.Duration
		wantRevision int32
		wantBasis    Basis
	}{
		"Helm is on record":                 {releaseOf(time.Hour, 20, 3), helm, 3, time.Hour, 2, Recorded},
		"Helm, after slow hooks":            {releaseOf(time.Hour, 20), helm, 20, 10 * time.Minute, 1, Recorded},
		"nobody is on record":               {releaseOf(time.Hour, 20), anonymous, 20, time.Second, 1, Inferred},
		"nobody, long after":                {releaseOf(time.Hour, 20), anonymous, 20, 10 * time.Minute, 0, Unknown},
		"another manager is on record":      {releaseOf(time.Hour, 20), recordedAt(now), 20, time.Second, 0, Recorded},
		"before the revision":               {releaseOf(time.Hour, 20), helm, 20, -time.Minute, 0, Recorded},
		"another count":                     {releaseOf(time.Hour, 20), helm, 7, time.Second, 0, Recorded},
		"the count was taken out":           {releaseOf(time.Hour, 20, omitted), anonymous, 1, time.Hour, 2, Inferred},
		"the count was never in":            {releaseOf(time.Hour, omitted, omitted), anonymous, 1, time.Hour, 0, Unknown},
		"one count twice, within a second":  {releaseOf(300*time.Millisecond, 20, 20), helm, 20, 0, 1, Recorded},
		"one count twice, a minute between": {releaseOf(time.Minute, 20, 20), helm, 20, time.Minute, 2, Recorded},
	} {
		changes := []Change{{Time: now.Add(test.after), To: &test.to, Writer: test.by}}
		attributed, unmatched := test.release.Attribute(changes)
		got := attributed[0].Writer
		if got.Revision != test.wantRevision || got.Basis != test.wantBasis {
			t.Errorf("%s: got %+v, want revision %d, %s", name, got, test.wantRevision, test.wantBasis)
		}
		if matched := len(test.release) - len(unmatched); (matched == 1) != (test.wantRevision > 0) {
			t.Errorf("%s: %d revisions were matched", name, matched)
		}
		if changes[0].Writer != test.by {
			t.Errorf("%s: the evidence was changed", name)
		}
	}
}

func TestARevisionHasANewCountOnlyAgainstTheOneBefore(t *testing.T) {
	release := releaseOf(time.Hour, 20, 20, 3, 5)
	// The revisions before this one were not read.
	release[3].Number = 9
	for i, want := range []bool{false, false, true, false} {
		if got := release[i].HasNewCount(); got != want {
			t.Errorf("revision %d: got %t", release[i].Number, got)
		}
	}
}
