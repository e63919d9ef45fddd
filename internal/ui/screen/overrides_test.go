package screen

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/override"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// lastState returns the State of the workload that was added last.
func (s *scene) lastState() *history.Entry {
	for _, e := range slices.Backward(s.entries) {
		if e.Type == history.TypeState {
			return e
		}
	}
	return nil
}

// setIntent gives the workload that was added last a floor of 3 over a count of 1, and returns the override to be changed.
func (s *scene) setIntent(name, reason string) *override.Override {
	state := s.lastState()
	asked := v1alpha1.Intent{AtLeast: new(int32(3)), Author: "oncall@example.com", Reason: reason}
	state.Report.ServiceScale = &inspect.ServiceScale{Name: state.Target.Name}
	state.Report.Intents = append(state.Report.Intents, inspect.Intent{Name: name, Intent: asked, State: inspect.IntentActive})
	state.Overrides = append(state.Overrides, override.Override{
		Name: name, Intent: asked, State: intent.Active, Replicas: new(int32(3)), Without: new(int32(1)), Time: sceneTime.Add(-5 * time.Minute),
	})
	return &state.Overrides[len(state.Overrides)-1]
}

func handover() *scene {
	s := &scene{}
	s.deployment("prod-west", "shop", "web")
	s.setIntent("oncall", "the queue is long")
	s.setIntent("sale", "").Suspended = true
	s.deployment("prod-east", "shop", "web")
	s.setIntent("oncall", "west is slow").Bounds = &override.Bounds{
		Autoscaler: "HPA web", Current: override.Range{Min: 3, Max: 9}, Without: override.Range{Min: 1, Max: 9},
	}
	s.deployment("prod-east", "shop", "search")
	s.deployment("prod-west", "shop", "worker")
	s.lastState().Remainder = &override.Remainder{Message: "its ServiceScale is suspended", Fix: "kubectl servicescale resume worker"}
	return s
}

func TestEveryOverrideIsListed(t *testing.T) {
	u := handover().user(ordinaryScreen)
	wantShown(t, u, "prod-east web ◆ 3", "prod-east search 3")
	wantShown(t, u.press("pi"),
		"› prod-east web oncall at least 3 3 1 by oncall@example.com, 5m ago, no expiry: west is slow",
		"prod-west web oncall at least 3 3 1 by oncall@example.com, 5m ago, no expiry: the queue is long",
		"prod-west web sale at least 3 3 1 Suspended, by",
		"! prod-west worker - - - - its ServiceScale is suspended",
		"HPA web has the bounds 3 to 9, and without it 1 to 9.")
	wantShown(t, u.press("G"), "kubectl servicescale resume worker")
	wantShown(t, u.press("/queue"+enter), "Intents in force 1 of 4")
	wantShown(t, u.press(enter), "deployment/web in shop on prod-west", "Findings")
	wantShown(t, u.press(esc+esc), "Intents in force 4")
	wantShown(t, u.press(esc), "Workloads 0 of 4")
}

func TestTheSelectedOverrideIsTheOneThatEnds(t *testing.T) {
	u := handover().user(ordinaryScreen).press("ijju")
	wantShown(t, u, "Remove intent sale from deployment/web", "Cluster prod-west")
	u.press("y")
	var got []string
	for _, r := range u.requests {
		got = append(got, fmt.Sprint(r.on.Context, " ", r, " ", r.agreed))
	}
	const ends = "prod-west Remove intent sale from deployment/web "
	if want := []string{ends, ends + "plan"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheSelectedOverrideKeepsItsCountsInAFullTable(t *testing.T) {
	var s scene
	for _, region := range []string{"us-east-1", "us-west-2"} {
		s.deployment(eksContext(region, "111122223333", "prod"), "shop", "web")
		s.setIntent("oncall", "")
	}
	wantShown(t, s.user(ordinaryScreen).press("i"), "us-east-1:111122223333…prod web oncall at least 3 3 1 by")
}

func TestAReplayListsOverridesAndEndsNone(t *testing.T) {
	u := replayUser(load(t, recording(t)), ordinaryScreen).at(34).press("iuUy")
	wantShown(t, u, "Intents in force 3", "payments failover-west 200% 8 ?")
	if u.dialog != nil || strings.Contains(u.screen(), "end this") {
		t.Errorf("it offers to act:\n%s", u.screen())
	}
}

func TestAnEmptyListGivesNoAllClearForWhatWasNotRead(t *testing.T) {
	for want, change := range map[string]func(connection *history.Entry){
		"on the workloads that are watched": func(*history.Entry) {},
		"in what could be read":             func(c *history.Entry) { c.Unread = []inventory.Unread{{Resource: "servicescales"}} },
		"in force in what":                  func(c *history.Entry) { c.Status = history.StatusLost },
		"add servicescales to the dump":     func(c *history.Entry) { c.Status = history.StatusDumpRead },
	} {
		var s scene
		s.deployment("east", "shop", "web")
		change(s.entries[0])
		wantShown(t, s.user(ordinaryScreen).press("iu"), want)
	}
}

func TestARefusalShowsItsCommandWithNothingBesideIt(t *testing.T) {
	context := eksContext("ap-southeast-2", "111122223333", "production-blue")
	var s scene
	s.deployment(context, "shop", "web")
	s.setIntent("undo", "")
	u := s.user(ordinaryScreen)
	u.act = func(r request) result {
		origin := inventory.Origin{KubectlFlags: []string{"--context", context}}
		return result{notes: []string{strings.Repeat("a reason ", 40)}, fix: r.command(origin, "--overwrite")}
	}
	want := `
   kubectl servicescale unset deployment/web --intent undo --overwrite \
     --dry-run -n shop \
     --context ` + context + "\n"
	if shown := u.press("iu").screen(); !strings.Contains(shown, want) {
		t.Errorf("no command on\n%s", shown)
	}
}

func TestAnIntentThatIsNotMetComesFirst(t *testing.T) {
	var s scene
	s.deployment("east", "shop", "catalog")
	s.setIntent("undo", "").Withheld = "OverwriteWithheld"
	s.deployment("east", "shop", "web")
	unmet := s.setIntent("undo", "")
	unmet.Replicas = new(int32(1))
	unmet.Unmet = true
	wantShown(t, s.user(ordinaryScreen).press("i"), "WITHOUT ›✗ web undo at least 3 1 1 Not met, by", "! catalog undo")
}

func TestTheIntentsOfAWorkloadWrapBetweenCells(t *testing.T) {
	var s scene
	s.deployment("east", "shop", "web")
	s.setIntent("undo", "reverses a deploy by Helm release shop")
	const want = `
  undo    at least 3  -      Active
    by oncall@example.com; reverses a deploy by Helm release shop
`
	if shown := s.user(ordinaryScreen).press(enter + "G").screen(); !strings.Contains(shown, want) {
		t.Errorf("no%s on\n%s", want, shown)
	}
}
