package owners

import "testing"

func TestBreakGlassOutlastsAnIntentThatAgreesWithIt(t *testing.T) {
	agreed := wrote("1", `,"breakGlass":true`)
	run(t, map[string]struct {
		scene
		want string
	}{
		"the intents had given its count": {scene{intents: pinned, live: 1, annotations: agreed, managers: managers{ourMarks, breakGlass}}, "BreakGlass"},
		"a deploy has replaced it":        {scene{intents: pinned, live: 6, annotations: agreed, managers: managers{ourMarks, flux}}, "Deploy, follows 6"},
		"it had become steady at rest":    {scene{intents: pinned, live: 2, annotations: wrote("2", ""), managers: managers{ourMarks, breakGlass}}, "Reconciler"},
	})
}
