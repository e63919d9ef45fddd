package workload

import (
	"cmp"
	"math"
	"regexp"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// GenericState is what only a workload that was read as a Generic has.
type GenericState struct {
	*Generic
	// HasSize is false if nothing says how many pods there should be. Replicas is then the number that there are.
	HasSize bool
}

// The usual paths of the counts in a status, the likeliest first.
var (
	currentPaths = []string{"status.replicas", "status.instances", "status.currentNumberScheduled", "status.pods", "status.size"}
	readyPaths   = []string{
		"status.readyReplicas", "status.readyInstances", "status.numberReady", "status.readyPods", "status.availableReplicas",
		"status.availableNodes", "status.readyMembers",
	}
	updatedPaths = []string{"status.updatedReplicas", "status.updatedNumberScheduled", "status.currentPods"}
)

// Counts are what a scale subresource says of an object. Each may be nil.
type Counts struct {
	Wanted, Current *int32
	Selector        *metav1.LabelSelector
}

// CountsOf returns the counts of a scale subresource.
func CountsOf(scale *autoscalingv1.Scale) Counts {
	counts := Counts{Wanted: &scale.Spec.Replicas, Current: &scale.Status.Replicas}
	if scale.Status.Selector != "" {
		counts.Selector = parseSelector(scale.Status.Selector)
	}
	return counts
}

// CountsBy returns the counts at the paths of a kind's scale subresource.
func (g *Generic) CountsBy(definition Definition) Counts {
	return Counts{Wanted: g.Number(definition.SpecPath), Current: g.Number(definition.StatusPath)}
}

// AsWorkload returns the object as a workload that runs some pods. Its counts are those of its scale
// subresource, or else those in the usual fields, or else those of the pods.
func (g *Generic) AsWorkload(scale Counts, pods []*Pod) *Workload {
	active, ready := countPods(pods)
	wanted := cmp.Or(scale.Wanted, g.conventionalSize())
	statedReady := g.StatedReady()
	w := &Workload{
		Meta:        g.Meta,
		Ownership:   g.Ownership,
		Finalizers:  g.Finalizers,
		Generic:     &GenericState{Generic: g, HasSize: wanted != nil},
		PodSelector: cmp.Or(scale.Selector, g.PodSelector),
		Template:    g.Template,
		Replicas:    ptr.Deref(wanted, active),
		Current:     ptr.Deref(cmp.Or(scale.Current, g.Number(currentPaths...)), active),
		Ready:       ptr.Deref(statedReady, ready),
		Observed:    !g.HasPendingChange(),
		WasObserved: true,
	}
	if statedReady != nil {
		w.Ready += min(g.countInUse(), max(ready-w.Ready, 0))
	}
	w.ReadinessUnknown = statedReady == nil && len(pods) == 0
	if g.Is(DaemonSetKind) {
		// Its status counts nodes, and a node has two pods during a surge.
		w.Current = max(w.Current, active)
	}
	w.Current = max(w.Current, w.Ready)
	size := g.TopLevelSize()
	w.CountIsElsewhere = size == nil || size.Replicas != w.Replicas
	if updated := g.Number(updatedPaths...); updated != nil || g.Is(DaemonSetKind) {
		w.UpdatedReplicas = ptr.Deref(updated, 0)
		w.Updating = w.UpdatedReplicas < w.Current
	}
	return w
}

// inUsePath matches the counts of a pool's members that are at work. Its operator calls only the free ones ready.
var inUsePath = regexp.MustCompile(`^status\.(allocated|reserved|busy|inUse|assigned)\w*$`)

// countInUse returns how many members of a pool are at work.
func (g *Generic) countInUse() (count int32) {
	for path, number := range g.Numbers {
		if inUsePath.MatchString(path) {
			count += min(number, math.MaxInt32-count)
		}
	}
	return count
}

// StatedReady returns the number that the status calls ready, or nil.
func (g *Generic) StatedReady() *int32 { return g.Number(readyPaths...) }

// conventionalSize returns the number of pods that the usual fields ask for, or nil.
func (g *Generic) conventionalSize() *int32 {
	if size := g.TopLevelSize(); size != nil {
		return &size.Replicas
	}
	return g.Number("status.desiredNumberScheduled")
}

func countPods(pods []*Pod) (active, ready int32) {
	for _, pod := range pods {
		if !pod.IsActive() {
			continue
		}
		active++
		if pod.Ready {
			ready++
		}
	}
	return active, ready
}
