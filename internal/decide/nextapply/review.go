package nextapply

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// review is what is known of a manifest that is in a file, and has not been applied yet.
type review struct {
	*CountPrediction
	// isFirstWithReplicas reports that the previous manifest is not known to have had replicas.
	isFirstWithReplicas bool
}

// MayConflict reports whether the manifest is under review, and its apply may fail with a conflict over the count.
func (m *Manifest) MayConflict() bool { return m.review != nil && m.review.Result == Conflicted }

// withReview returns the applied manifests, with the manifest in a workload's Overlay in place of its applier's
// previous manifest. It returns them unchanged if the applier is told to keep the live count, or if neither of those
// two manifests has replicas.
func withReview(applied []Manifest, prediction *CountPrediction, w *workload.Workload) []Manifest {
	if prediction.IsExempt {
		return applied
	}
	isReplaced := func(m Manifest) bool { return m.isSameAs(&prediction.Applier) }
	var previous *Manifest
	if i := slices.IndexFunc(applied, isReplaced); i >= 0 {
		previous = new(applied[i])
	}

	var next Manifest
	switch {
	case !prediction.Stated.IsOmitted:
		next = statingManifest(previous, prediction, w.Overlay.File)
	case prediction.Result != Kept:
		next = clearingManifest(previous, prediction, w)
	case previous == nil || previous.Count == Omits:
		return applied
	default:
		// The new manifest has no replicas, and the count stays.
		next = *previous
		next.Name += ", in " + w.Overlay.File
		next.Count = Omits
	}
	return slices.Insert(slices.DeleteFunc(applied, isReplaced), 0, next)
}

// reviewedManifest returns the parts that every manifest under review has. It is named for its file. previous is the
// manifest that it replaces, or nil.
func reviewedManifest(previous *Manifest, prediction *CountPrediction, file string) Manifest {
	next := Manifest{Applier: prediction.Applier, Name: file, Count: Sets}
	next.review = &review{CountPrediction: prediction, isFirstWithReplicas: true}
	if previous == nil {
		return next
	}
	next.when = previous.when
	// What a revision without replicas did to the count is not the doing of this manifest.
	if previous.HasReplicas() {
		next.Release = previous.Release
		next.review.isFirstWithReplicas = false
	}
	return next
}

// statingManifest returns a manifest under review that has replicas.
func statingManifest(previous *Manifest, prediction *CountPrediction, file string) Manifest {
	next := reviewedManifest(previous, prediction, file)
	next.Replicas = prediction.Stated.Replicas
	if !next.review.isFirstWithReplicas {
		next.Name = previous.Name + ", in " + file
	}
	return next
}

// clearingManifest returns a manifest under review whose lack of replicas drops the count to 1, or may.
func clearingManifest(previous *Manifest, prediction *CountPrediction, w *workload.Workload) Manifest {
	next := reviewedManifest(previous, prediction, w.Overlay.File)
	next.OmittedBy = w.Overlay.File
	if prediction.mayKeep() {
		next.Count = MayClear
		return next
	}
	next.Name = prediction.Applier.String() + ", as last applied"
	if previous != nil {
		next.Name = previous.Name + ", as last applied"
	}
	// A server-side applier that alone owns the count has applied the live one.
	next.Replicas = w.Replicas
	if !next.ServerSide {
		next.Replicas = ptr.Deref(prediction.Previous, w.Replicas)
	}
	return next
}
