package diff

import (
	"maps"
	"slices"
	"strconv"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// noteLostIntents reports each unexpired intent that is not in remaining. The loss is harmless if the intent was the
// applier's own: written by its field manager, or in its previous manifest, which may be nil.
func (p *prediction) noteLostIntents(
	live *workload.ServiceScale, remaining map[string]v1alpha1.Intent, manager string, previous workload.Object,
) {
	var previousIntents map[string]v1alpha1.Intent
	if manifest, ok := previous.(*workload.ServiceScale); ok {
		previousIntents = manifest.Spec.Intents
	}
	for _, name := range slices.Sorted(maps.Keys(live.Spec.Intents)) {
		lost := live.Spec.Intents[name]
		if _, stays := remaining[name]; stays || intent.HasExpired(lost, p.inv.Now()) {
			continue
		}
		if _, wasInManifest := previousIntents[name]; wasInManifest || live.Writers[name].Manager == manager {
			p.say(Unchanged, "intent %s (%s) is removed", name, intent.Describe(lost))
			continue
		}
		p.say(Changed, "it wipes intent %s (%s), which is in force and was not its own", name, intent.Describe(lost))
		p.advice = "Keep the ServiceScale and its intents key in the manifests until that intent has ended"
	}
}

// noteChangedSpec reports new and changed intents, changed limits, and a suspension or its end.
func (p *prediction) noteChangedSpec(live, after *workload.ServiceScale) {
	for _, name := range slices.Sorted(maps.Keys(after.Spec.Intents)) {
		p.noteChangedIntent(name, live.Spec.Intents[name], after.Spec.Intents[name])
	}
	noteLimit := func(limit string, from, to *int32) {
		if !ptr.Equal(from, to) {
			p.say(Unchanged, "the %s of ServiceScale %s goes from %s to %s", limit, live.Name, countOrNone(from), countOrNone(to))
		}
	}
	noteLimit("minReplicas", live.Spec.MinReplicas, after.Spec.MinReplicas)
	noteLimit("maxReplicas", live.Spec.MaxReplicas, after.Spec.MaxReplicas)
	switch {
	case after.Spec.Suspend == live.Spec.Suspend:
	case after.Spec.Suspend:
		p.say(Unchanged, "ServiceScale %s is suspended", live.Name)
	default:
		p.say(Unchanged, "ServiceScale %s is resumed", live.Name)
	}
}

// noteChangedIntent reports a change to an intent, other than to its reason or author, which bear on no count.
func (p *prediction) noteChangedIntent(name string, from, to v1alpha1.Intent) {
	from.Reason = to.Reason
	switch {
	case intent.Describe(to) != intent.Describe(from):
		p.say(Unchanged, "intent %s becomes %s", name, intent.Describe(to))
	case !intent.Equal(to, from):
		p.say(Unchanged, "intent %s gets another priority or expiry", name)
	}
}

func countOrNone(count *int32) string {
	if count == nil {
		return "none"
	}
	return strconv.Itoa(int(*count))
}
