package owners

import "testing"

func TestBeforeTheFirstWrite(t *testing.T) {
	const stated = "steady: {replicas: 1}"
	failed := func(reason string) string {
		return "observedGeneration: 2, desiredReplicas: 1, replicas: 2, workflowStatus: Failed, conditions: [{type: Ready, reason: " + reason + "}]"
	}
	run(t, scenes{
		"never reconciled":            {scene{intents: stated, live: 2, managers: managers{kubectlScale}}, "Owner"},
		"break-glass":                 {scene{intents: stated, live: 2, managers: managers{breakGlass}}, "BreakGlass, raised to 2"},
		"break-glass on a new one":    {scene{intents: pinned, live: 4, uid: "new", managers: managers{breakGlass}}, "BreakGlass, raised to 4"},
		"withheld for data loss":      {scene{intents: stated, live: 2, managers: managers{kubectlCreate}, status: failed("DataLossWithheld")}, "Owner"},
		"and then break-glass":        {scene{intents: stated, live: 2, managers: managers{breakGlass}, status: failed("DataLossWithheld")}, "BreakGlass, raised to 2"},
		"and then raised":             {scene{intents: stated, live: 3, managers: managers{kubectlScale}, status: failed("DataLossWithheld")}, "Person, raised to 3"},
		"created after the intents":   {scene{intents: stated, live: 2, isUnbound: true, generation: 1, managers: managers{kubectlCreate}, status: failed("TargetMissing")}, "Owner"},
		"and then scaled by a person": {scene{intents: stated, live: 3, isUnbound: true, generation: 2, managers: managers{kubectlScale}, status: failed("TargetMissing")}, "Person, raised to 3"},
	})
}

func TestBreakGlassOutlastsAnIntentThatAgreesWithIt(t *testing.T) {
	agreed := wrote("1", `,"breakGlass":true`)
	run(t, scenes{
		"the intents had given its count": {scene{intents: pinned, live: 1, annotations: agreed, managers: managers{ourMarks, breakGlass}}, "BreakGlass"},
		"a deploy has replaced it":        {scene{intents: pinned, live: 6, annotations: agreed, managers: managers{ourMarks, flux}}, "Deploy, follows 6"},
		"it had become steady at rest":    {scene{intents: pinned, live: 2, annotations: wrote("2", ""), managers: managers{ourMarks, breakGlass}}, "Reconciler"},
	})
}
