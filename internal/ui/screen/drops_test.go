package screen

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

var crashLoop = inspect.Finding{Severity: inspect.SeverityError, Code: "PodsNotReady", Message: "its pods are in CrashLoopBackOff"}

// dropped gives a report a drop from 20 to 3 that is only an Info, after any findings that it has.
func dropped(report *inspect.Report) {
	report.Drop = &inspect.Drop{From: 20, To: 3, Writer: inspect.Writer{Basis: inspect.BasisRecorded, Name: "kubectl patch"}}
	finding := inspect.Finding{Severity: inspect.SeverityInfo, Code: inspect.CodeReplicasDropped, Message: "it fell from 20 to 3"}
	report.Findings = append(report.Findings, finding)
}

var overwritten = inspect.Finding{Severity: inspect.SeverityWarning, Code: "ReplicasWillReset", Message: "the next deploy resets it"}

// troubledFleet has a few Errors and a screenful of Warnings in two clusters and namespaces,
// and two drops whose names sort last.
func troubledFleet() *scene {
	s := &scene{}
	for i := range 30 {
		finding := overwritten
		if i < 4 {
			finding = crashLoop
		}
		s.deployment("prod-east", "billing", fmt.Sprint("invoice-worker-", i)).Findings = []inspect.Finding{finding}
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
		"above older Warnings":   {ordinaryScreen, "", []string{alone, besideAnError, "it fell from 20 to 3 its pods are in CrashLoopBackOff"}},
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

func TestManyDropsDoNotBuryAnErrorOrAReset(t *testing.T) {
	var s scene
	for i := range 200 {
		dropped(s.deployment("east", "shop", fmt.Sprint("asleep-", i)))
	}
	s.deployment("east", "shop", "web").Findings = []inspect.Finding{crashLoop}
	reset := s.deployment("east", "shop", "wishlist")
	dropped(reset)
	reset.Findings[0].Severity = inspect.SeverityWarning
	wantShown(t, s.user(ordinaryScreen), "▼ 201 drops", "! wishlist", "✗ web", "▼ asleep-0")
}

func TestUndoSaysHowFarBackItGoes(t *testing.T) {
	for filter, want := range map[string]struct{ title, command string }{
		"wishlist": {"Undo the drop of deployment/wishlist from 20", "undo deployment/wishlist --to 20 --overwrite"},
		"worker-0": {"Undo the last change of deployment/invoice-worker-0", "undo deployment/invoice-worker-0 --overwrite"},
	} {
		u := troubledFleet().user(largeScreen).press("/" + filter + enter + "U")
		wantShown(t, u, want.title)
		if command := u.requests[0].command(inventory.Origin{}, "--overwrite"); !strings.Contains(command, want.command) {
			t.Errorf("got %q, want %q in it", command, want.command)
		}
	}
}

func TestAReplayHasTheDropsThatItsWatchDidNotLookFor(t *testing.T) {
	line := func(clock, fields string) string {
		return fmt.Sprintf(`{"time":"2030-01-01T%s:00.000Z","target":{"kind":"Deployment","name":"web"},%s}`+"\n", clock, fields)
	}
	state := func(clock string, count int, role string) string {
		const format = `"type":"State","report":{"replicas":{"spec":%d},"parties":[{"name":"sleeper","role":%q}]}`
		return line(clock, fmt.Sprintf(format, count, role))
	}
	const fall = `"from":20,"to":3,"writer":{"basis":"Recorded","manager":"ci","name":"ci"}`
	opening := line("01:00", `"type":"Recording","version":1`)
	fellBefore := line("01:00", `"type":"Past","was":"Scaled","source":"Events","at":"2030-01-01T00:30:00.000Z",`+fall)
	fellDuring := state("01:00", 20, "") + line("01:10", `"type":"Scaled",`+fall)
	for name, tc := range map[string]struct {
		lines string
		// minutes are those of 0, 20, 40 and 80 at which the drop shows.
		minutes []int
	}{
		"before the watch": {opening + fellBefore + state("01:00", 3, ""), []int{0, 20}},
		"during the watch": {opening + fellDuring + state("01:10", 3, ""), []int{20, 40}},
		"made up for":      {opening + fellDuring + state("01:10", 3, "") + state("01:30", 20, ""), []int{20}},
		"by a downscaler":  {opening + fellDuring + state("01:10", 3, "Downscaler"), nil},
		"judged by the watch itself": {
			line("01:00", `"type":"Recording","version":1,"findsDrops":true`) + fellDuring + state("01:10", 3, ""), nil,
		},
	} {
		u := replayUser(load(t, tc.lines+line("03:00", `"type":"End"`)), ordinaryScreen)
		var minutes []int
		for _, minute := range []int{0, 20, 40, 80} {
			if shown := u.at(minute * 60).screen(); strings.Contains(shown, "▼ fell 20→3") && strings.Contains(shown, "▼ 1 drop") {
				minutes = append(minutes, minute)
			}
		}
		if !slices.Equal(minutes, tc.minutes) {
			t.Errorf("%s: the drop shows at minutes %v, want %v", name, minutes, tc.minutes)
		}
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

func TestTheCursorStaysAmongTheDropsAfterAnUndo(t *testing.T) {
	for keys, want := range map[string]string{
		"Uy" + esc:        "wishlist",
		"Un":              "web",
		"Uy" + esc + "jk": "web",
	} {
		var s scene
		for i := range 30 {
			s.deployment("east", "shop", fmt.Sprint("service-", i))
		}
		dropped(s.deployment("east", "shop", "web"))
		dropped(s.deployment("east", "shop", "wishlist"))
		u := s.user(ordinaryScreen).press("g" + keys)
		s.deployment("east", "shop", "web")
		u.player = PlayerAtEnd(s.entries)
		if got := u.at(0).selectedRow().Name; got != want {
			t.Errorf("%q: %s is selected, want %s", keys, got, want)
		}
	}
}
