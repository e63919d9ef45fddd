package plan

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// CheckStored fails if the API server stored something else than an edit asked for,
// as an admission webhook or an outdated CRD can make it do.
func CheckStored(stored *workload.ServiceScale, sent intent.Edit) error {
	want := sent.Apply(stored.Spec)
	editedNames := slices.Concat(slices.Sorted(maps.Keys(sent.Set)), sent.Unset)
	for _, name := range editedNames {
		if err := checkStoredIntent(stored, name, intent.AsStored(want.Intents[name])); err != nil {
			return err
		}
	}
	hasSameBounds := ptr.Equal(want.MinReplicas, stored.Spec.MinReplicas) && ptr.Equal(want.MaxReplicas, stored.Spec.MaxReplicas)
	if !hasSameBounds || want.Suspend != stored.Spec.Suspend {
		return fmt.Errorf("admission changed the suspend, minReplicas or maxReplicas that was sent to %s", stored.Ref)
	}
	return stored.CheckUnderstood()
}

// checkStoredIntent fails unless the named intent is stored as it was asked for, apart from
// its reason and its author. asked is the zero value for an intent that was to be removed.
func checkStoredIntent(stored *workload.ServiceScale, name string, asked v1alpha1.Intent) error {
	got := stored.Spec.Intents[name]
	if pruned := describePruned(asked, got); pruned != "" {
		return fmt.Errorf("intent %s of %s was stored without %s, so the workload was not written. "+
			"Run install to upgrade the CRD, then run this again", name, stored.Ref, pruned)
	}
	got.Reason = asked.Reason
	if intent.Equal(got, asked) {
		return nil
	}
	change := fmt.Sprintf("from %s to %s", intent.Describe(asked), intent.Describe(got))
	if intent.Describe(got) == intent.Describe(asked) {
		change = "in its priority or expiry"
	}
	return fmt.Errorf("admission changed intent %s of %s %s. The workload was not written, but a controller will act on that",
		name, stored.Ref, change)
}

// describePruned names a field of an intent that an older CRD has dropped. It is empty if there is none.
func describePruned(asked, got v1alpha1.Intent) string {
	switch {
	case asked.AllowDataLoss && !got.AllowDataLoss:
		return "its consent to data loss"
	case asked.AllowReset && !got.AllowReset:
		return "its consent to a reset"
	case asked.Bounds != nil && got.Bounds == nil:
		return "its bounds"
	case asked.TakeOver != nil && got.TakeOver == nil:
		return "its record of a take-over"
	}
	return ""
}
