package owners

import "testing"

func TestAStatusOf0DoesNotTakeOverAStop(t *testing.T) {
	const stated = "steady: {replicas: 3}"
	agreed := "observedGeneration: 1, desiredReplicas: 0, workflowStatus: Succeeded"
	rested := agreed + ", conditions: [{type: AtRest, status: 'True'}]"
	run(t, scenes{
		"stopped at rest, then steady is stated": {scene{intents: stated, live: 0, managers: managers{kubectlScale}, status: rested}, "Person"},
		"an intent had agreed with the stop":     {scene{intents: stated, live: 0, annotations: wrote("stopped", ""), managers: managers{ourMarks, kubectlScale}, status: agreed}, "Person"},
		"a deploy's 0 was the recorded steady":   {scene{intents: stated, live: 0, managers: managers{flux}, status: rested}, "Owner"},
	})
}

func TestWhichStopHasOutlastedItsServiceScale(t *testing.T) {
	stopped := wrote("0", `,"normalSize":4`)
	for name, c := range map[string]struct {
		scene
		isLeftStopped bool
	}{
		"the reconciler's 0":       {scene{annotations: stopped, managers: managers{ourCount}}, true},
		"restored from a backup":   {scene{uid: "new", annotations: stopped, managers: managers{kubectlCreate}}, true},
		"started since":            {scene{live: 2, annotations: stopped, managers: managers{ourMarks, kubectlScale}}, false},
		"started and stopped":      {scene{annotations: stopped, managers: managers{ourMarks}}, false},
		"a person's 0":             {scene{annotations: wrote("stopped", ""), managers: managers{ourCount}}, false},
		"0 is its normal size":     {scene{annotations: wrote("0", `,"normalSize":0`), managers: managers{ourCount}}, false},
		"its manifest asks for it": {scene{annotations: stopped + lastApplied(`"replicas":0`), managers: managers{ourCount}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			normalSize, isLeftStopped := LeftStopped(c.deployment(t))
			if isLeftStopped != c.isLeftStopped {
				t.Fatalf("got %t", isLeftStopped)
			}
			if isLeftStopped && *normalSize != 4 {
				t.Errorf("its normal size is %d, want 4", *normalSize)
			}
		})
	}
}
