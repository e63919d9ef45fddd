package watch_test

import (
	"regexp"
	"strings"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// shownCommand returns the command that a dialog suggests, with its lines joined.
func (s *screen) shownCommand() string {
	shown := regexp.MustCompile(`kubectl servicescale (.*\\ *\n)*.*`).FindString(s.Screen())
	return strings.Join(strings.Fields(strings.ReplaceAll(shown, `\`, "")), " ")
}

func TestUndoADeployAndHandOverWithTheKeyboard(t *testing.T) {
	t.Parallel()
	east := plane.Namespace(t)
	west := plane.Namespace(t)
	east.ApplyDeployment(new(int32(1)))
	east.Scale("deployment/web", 4)
	east.ApplyDeployment(new(int32(1)))
	west.Deploy("web", 1)
	west.Run("set", "web", "--adopt", "--intent", "oncall", "--at-least", "2", "--reason", "a long queue").WantExit(0)
	user := east.WithContexts(east.Context("prod-east"), west.Context("prod-west"))
	s := open(t, user, "--contexts", "prod-*")
	s.see("▼ 1 drop", "▼ fell 4→1", "prod-west")

	s.press("gU", "Undo the drop of deployment/web from 4", "Dry run: 1 -> 4", "Go ahead on prod-east?")
	east.WantReplicas("deployment/web", 1)
	s.press("y", "Scaled: 1 -> 4")
	east.WantReplicas("deployment/web", 4)

	s.press(enter+"i", "Intents in force 2", "at least 4", "a long queue")
	s.press("Gu", "Remove intent oncall", "Go ahead on prod-west?")
	s.press("y", "Scaled: 2 -> 1")
	west.WantReplicas("deployment/web", 1)
	s.press(enter, "Intents in force 1")

	// The manifest still asks for 1, so the end of the intent would repeat the drop.
	s.press("u", "Remove intent undo", "Skipped", "--overwrite", "Press esc to close")
	east.WantReplicas("deployment/web", 4)
	user.Paste(strings.Replace(s.shownCommand(), " --dry-run", "", 1)).WantExit(0)
	east.WantReplicas("deployment/web", 1)
	s.press(enter, "No override is in force")
}

func TestUndoAScaleAndACutMaximumWithTheKeyboard(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.Deploy("search", 6)
	ns.Deploy("web", 4)
	ns.Create(rig.HPA("web", 1, 8))
	s := open(t, ns.User)
	s.see("search", "web")

	ns.Scale("deployment/search", 3)
	s.press("p", "▼ fell 6→3")
	s.press("gU", "Dry run: 3 -> 6")
	// A yes does not cover a further change, which nobody has been shown.
	ns.Scale("deployment/search", 2)
	s.press("y", "The plan has changed", "2 -> 6")
	ns.WantReplicas("deployment/search", 2)
	s.press("y", "Scaled: 2 -> 6")
	ns.WantReplicas("deployment/search", 6)

	ns.PatchByHand("hpa/web", `{"spec":{"maxReplicas":2}}`)
	s.press(enter, "▼ fell 4→2")
	s.press("/web"+enter+enter, "deployment/web", ": bounds", "↕")
	s.press("U", "Dry run: 2 -> 4", "Go ahead")
	s.press("y", "Press esc to close")
	rig.WantEqual(t, "maxReplicas", rig.Get[autoscalingv2.HorizontalPodAutoscaler](ns, "hpa/web").Spec.MaxReplicas, 8)
	ns.WantReplicas("deployment/web", 4)
}

func TestAWatchReadsItsPastOnce(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.Deploy("web", 4)
	ns.Scale("deployment/web", 1)
	ns.WaitRollout("web")
	user, proxy := ns.Proxied()
	open(t, user).see("▼ fell 4→1")
	listsOwnEvents := func(r *faultproxy.Request) bool {
		return r.Resource == "events" && strings.Contains(r.Query.Get("fieldSelector"), "involvedObject.name=web")
	}
	if lists := proxy.Log(listsOwnEvents); len(lists) != 1 {
		t.Errorf("want one list of its Events, got:\n%v", lists)
	}
}
