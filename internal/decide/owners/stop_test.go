package owners

import "testing"

func TestAStatusOf0DoesNotTakeOverAStop(t *testing.T) {
	const stated = "steady: {replicas: 3}"
	agreed := "observedGeneration: 1, desiredReplicas: 0, workflowStatus: Succeeded"
	rested := agreed + ", conditions: [{type: AtRest, status: 'True'}]"
	run(t, map[string]struct {
		scene
		want string
	}{
		"stopped at rest, then steady is stated": {scene{intents: stated, live: 0, managers: managers{kubectlScale}, status: rested}, "Person"},
		"an intent had agreed with the stop":     {scene{intents: stated, live: 0, annotations: wrote("stopped", ""), managers: managers{ourMarks, kubectlScale}, status: agreed}, "Person"},
		"a deploy's 0 was the recorded steady":   {scene{intents: stated, live: 0, managers: managers{flux}, status: rested}, "Owner"},
	})
}
