package screen

import (
	"fmt"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

var crashLoop = inspect.Finding{Severity: inspect.SeverityError, Code: "PodsNotReady", Message: "its pods are in CrashLoopBackOff"}

// dropped gives a report a drop from 20 to 3 that is only an Info, after any findings that it has.
func dropped(report *inspect.Report) {
	report.Drop = &inspect.Drop{From: 20, To: 3, Writer: inspect.Writer{Basis: inspect.BasisRecorded, Name: "kubectl patch"}}
	finding := inspect.Finding{Severity: inspect.SeverityInfo, Code: inspect.CodeReplicasDropped, Message: "it fell from 20 to 3"}
	report.Findings = append(report.Findings, finding)
}

// troubledFleet has a screenful of Errors in two clusters and namespaces, and two drops whose names sort last.
func troubledFleet() *scene {
	s := &scene{}
	for i := range 30 {
		s.deployment("prod-east", "billing", fmt.Sprint("invoice-worker-", i)).Findings = []inspect.Finding{crashLoop}
	}
	dropped(s.deployment("prod-west", "shop", "web"))
	alsoFailing := s.deployment("prod-west", "shop", "wishlist")
	alsoFailing.Findings = []inspect.Finding{crashLoop}
	dropped(alsoFailing)
	s.deployment("prod-east", "shop", "web")
	s.setIntent("oncall", "the queue is long")
	return s
}

func wantShown(t *testing.T, u *user, texts ...string) {
	t.Helper()
	shown := strings.Join(strings.Fields(u.screen()), " ")
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			t.Errorf("no %q on\n%s", text, u.screen())
		}
	}
}

func TestADropStaysInView(t *testing.T) {
	const alone = "▼ prod-west shop web 3 3 kubectl patch ▼ fell 20→3"
	const besideAnError = "✗ prod-west shop wishlist 3 3 kubectl patch ▼ fell 20→3 +1"
	for name, tc := range map[string]struct {
		screen size
		keys   string
		want   []string
	}{
		"above older Errors":     {ordinaryScreen, "", []string{alone, besideAnError, "it fell from 20 to 3 its pods are in CrashLoopBackOff"}},
		"among problems":         {ordinaryScreen, "p", []string{alone, besideAnError, "32 of 33"}},
		"by a filter":            {ordinaryScreen, "/fell", []string{alone, "2 of 33"}},
		"after scrolling":        {ordinaryScreen, "G", []string{"▼ 2 drops"}},
		"from another view":      {ordinaryScreen, "i", []string{"▼ 2 drops"}},
		"with room for the rest": {largeScreen, "", []string{"▼ fell 20→3 PodsNotReady"}},
		"on the smallest screen": {smallestScreen, "", []string{"▼ 2 ", "▼ fell 20→3"}},
	} {
		t.Run(name, func(t *testing.T) { wantShown(t, troubledFleet().user(tc.screen).press(tc.keys), tc.want...) })
	}
}

func TestTheScreenDoesNotDecideWhatADropIs(t *testing.T) {
	var s scene
	subject := s.deployment("east", "shop", "web").Subject
	asleep := history.NewEntry(history.TypeScaled, subject, sceneTime)
	asleep.From = new(int32(20))
	asleep.To = new(int32(3))
	asleep.Writer = &writer.Writer{Basis: writer.Recorded, Name: "a sleeper"}
	s.entries = append([]*history.Entry{asleep.Wrapped(sceneTime)}, s.entries...)
	u := s.user(ordinaryScreen)
	wantShown(t, u, "20 -> 3 by a sleeper")
	if strings.Contains(u.screen(), "fell") {
		t.Errorf("a drop without the finding:\n%s", u.screen())
	}
}

func TestMovedBoundsHaveALaneAndLeaveTheSizeAlone(t *testing.T) {
	var s scene
	moved := history.NewEntry(history.TypeBounds, s.deployment("east", "shop", "web").Subject, sceneTime)
	moved.Writer = &writer.Writer{Basis: writer.Recorded, Name: "kubectl patch"}
	moved.Bounds = &history.BoundsChange{Autoscaler: "HPA web", To: history.Range{Min: new(int32(2)), Max: new(int32(4))}}
	s.entries = append(s.entries, moved)
	u := s.user(ordinaryScreen)
	wantShown(t, u, "web ↕ ", "by kubectl patch")
	wantShown(t, u.press(enter), "kubectl patch: bounds", "2-4↕")
	if points := u.selectedRow().History; points[len(points)-1].Wanted != 3 {
		t.Errorf("the size became %d", points[len(points)-1].Wanted)
	}
}
