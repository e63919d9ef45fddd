package fight

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// play feeds writes such as "helm=3 hpa=8", one each pause, to a count that starts at 5.
func play(d *Detector, at time.Time, writes string, pause time.Duration, sole bool) time.Time {
	count := int32(5)
	for write := range strings.FieldsSeq(writes) {
		writer, number, _ := strings.Cut(write, "=")
		to, _ := strconv.Atoi(number)
		at = at.Add(pause)
		d.Add(Change{Time: at, From: count, To: int32(to), Writer: writer, Sole: sole, MayBeByHand: writer == "undo"})
		count = int32(to)
	}
	return at
}

func TestDetector(t *testing.T) {
	const flapping = "hpa=2 hpa=8 hpa=2 hpa=8 hpa=2 hpa=8 hpa=2"
	for name, tc := range map[string]struct {
		writes string
		pause  time.Duration
		sole   bool
		want   string
	}{
		"a manifest against an HPA":        {"helm=3 hpa=8 helm=3 hpa=8", 15 * time.Second, true, "about every 30s: helm sets 3 and hpa sets 8"},
		"an HPA climbing back in steps":    {"flux=2 hpa=4 hpa=9 flux=2 hpa=4 hpa=8", 3 * time.Minute, true, "about every 9m: flux sets 2 and hpa sets 8 to 9"},
		"three writers":                    {"a=1 b=9 c=4 a=1 b=9 c=4", time.Second, false, "about every 3s: a sets 1, c sets 4 and b sets 9"},
		"a bystander is not named":         {"x=6 helm=3 hpa=8 helm=3 hpa=8", time.Millisecond, false, "more than once a second: helm sets 3 and hpa sets 8"},
		"two HPAs under one name":          {flapping, 15 * time.Second, false, "about every 30s: hpa sets 2 and hpa sets 8"},
		"the only HPA, however fast":       {flapping, 15 * time.Second, true, ""},
		"an HPA at its own pace":           {flapping, 5 * time.Minute, false, ""},
		"an HPA following its load":        {"hpa=6 hpa=9 hpa=7 hpa=8 hpa=4 hpa=6 hpa=5 hpa=7", 15 * time.Second, false, ""},
		"one write undone and tried again": {"me=3 hpa=8 me=3", time.Second, false, ""},
		"a deploy repaired twice":          {"undo=20 helm=3 undo=20 helm=3 undo=20", time.Minute, false, ""},
		"a deploy repaired a third time":   {"helm=3 undo=9 helm=3 undo=9 helm=3 undo=9", time.Minute, false, "about every 2m: helm sets 3 and undo sets 9"},
		"two writers pulling one way":      {"a=6 b=7 a=8 b=9 a=10 b=11", time.Second, false, ""},
		"nobody insists on a number":       {"a=3 b=8 a=4 b=9", time.Second, false, ""},
		"a nightly downscaler":             {"down=0 up=5 down=0 up=5 down=0", 12 * time.Hour, false, ""},
	} {
		t.Run(name, func(t *testing.T) {
			var d Detector
			got := ""
			if f, ok := d.Fight(play(&d, start, tc.writes, tc.pause, tc.sole)); ok {
				got = strings.TrimPrefix(f.String(), "the count goes back and forth ")
			}
			if got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestAFightEndsAndOneWriteDoesNotReviveIt(t *testing.T) {
	var d Detector
	last := play(&d, start, "helm=3 hpa=8 helm=3 hpa=8", 15*time.Second, true)
	if _, ok := d.Fight(last.Add(89 * time.Second)); !ok {
		t.Error("over before three periods had passed")
	}
	if _, ok := d.Fight(last.Add(90 * time.Second)); ok {
		t.Error("still on after three quiet periods")
	}
	if f, ok := d.Fight(play(&d, last, "helm=3", 2*time.Minute, true)); ok {
		t.Errorf("revived: %s", f)
	}
}

func TestASoleWriterNeverFightsAndMemoryIsBounded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var d Detector
		at := start
		var count int32
		for _, to := range rapid.SliceOfN(rapid.Int32Range(0, 2), 150, 300).Draw(t, "counts") {
			at = at.Add(time.Second)
			d.Add(Change{Time: at, From: count, To: to, Writer: "hpa", Sole: true})
			count = to
			if f, ok := d.Fight(at); ok || len(d.changes) > minFlaps+1 {
				t.Fatalf("fight %v with %d changes kept", f, len(d.changes))
			}
		}
	})
}

func TestACorrectedManifestSettlesAFight(t *testing.T) {
	const rounds = "helm=3 hpa=8 helm=3 hpa=8 "
	for name, tc := range map[string]struct {
		writes     string
		asks, live int32
		want       bool
	}{
		"corrected with no write":       {rounds, 8, 8, true},
		"corrected to more":             {rounds + "helm=9", 9, 9, true},
		"corrected after a reset":       {rounds + "helm=3 helm=8", 8, 8, true},
		"the others agree":              {rounds + "helm=3 me=8 helm=3 me=8", 8, 8, true},
		"not corrected":                 {rounds, 3, 8, false},
		"it has just won a round":       {rounds + "helm=3", 3, 3, false},
		"it resets to another count":    {rounds + "helm=4", 4, 4, false},
		"two others go on":              {rounds + "flux=2 hpa=8 flux=2 hpa=8", 8, 8, false},
		"it was no party to begin with": {"flux=2 hpa=8 flux=2 hpa=8", 8, 8, false},
	} {
		var d Detector
		f, isOn := d.Fight(play(&d, start, tc.writes, time.Second, true))
		manifests := []nextapply.Manifest{{Name: "helm", Count: nextapply.Sets, Replicas: tc.asks}}
		if got := f.isSettledBy(manifests, tc.live); !isOn || got != tc.want {
			t.Errorf("%s: on %t and settled %t, want settled %t", name, isOn, got, tc.want)
		}
	}
}
