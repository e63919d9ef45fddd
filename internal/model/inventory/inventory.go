// Package inventory indexes the summaries of one cluster or dump, and records
// what could not be read.
package inventory

import (
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// Origin says where objects came from.
type Origin struct {
	// Live tells a cluster from files.
	Live bool
	// Context is the kubeconfig context of a cluster.
	Context string
	// KubectlFlags make a suggested command reach the same cluster.
	KubectlFlags []string
}

// Command returns a kubectl command line for a namespace, safe to paste.
func (o Origin) Command(namespace string, words ...string) string {
	line := append([]string{"kubectl"}, words...)
	if namespace != "" {
		line = append(line, "-n", namespace)
	}
	return text.Command(append(line, o.KubectlFlags...)...)
}

// PluginCommand returns a command line of this plugin for one workload.
func (o Origin) PluginCommand(verb string, target workload.Ref, flags ...string) string {
	name := workload.QualifiedName(target)
	if workload.KindOf(target) != nil {
		name = target.String()
	}
	return o.PluginCommandIn(target.Namespace, verb, append([]string{name}, flags...)...)
}

// PluginCommandIn returns a command line of this plugin for a namespace. One that
// would write is a dry run, since it may be pasted long after it was right.
func (o Origin) PluginCommandIn(namespace, verb string, args ...string) string {
	words := append([]string{"servicescale", verb}, args...)
	if !slices.Contains([]string{"get", "explain", "history", "watch", "wait"}, verb) {
		words = append(words, "--dry-run")
	}
	return o.Command(namespace, words...)
}

// Inventory is a set of summaries. Any number of goroutines may read it while
// none changes it. Package snapshot exports it as Snapshot.
type Inventory struct {
	origin Origin
	now    time.Time
	// newest is the latest time in any object.
	newest time.Time

	objects map[workload.Ref]workload.Object
	// attached lists ReplicaSets under their controller, autoscalers and
	// ServiceScales under their target, events under their subject, and
	// Rollouts under the Deployment whose template they use. Helm's revisions are under
	// each workload in them, and GitOps objects under their reference less its namespace.
	attached map[workload.Ref][]workload.Object
	// aimedAtName lists autoscalers under their target's namespace and name alone.
	aimedAtName map[workload.Ref][]workload.Object
	// byPodLabel lists workloads and pods under each label of their pods.
	byPodLabel map[podLabel][]workload.Object

	coverage
	selection
}

// New returns an empty inventory.
func New(origin Origin, now time.Time) *Inventory {
	return &Inventory{
		origin:      origin,
		now:         now,
		objects:     map[workload.Ref]workload.Object{},
		attached:    map[workload.Ref][]workload.Object{},
		aimedAtName: map[workload.Ref][]workload.Object{},
		byPodLabel:  map[podLabel][]workload.Object{},
		coverage:    coverage{states: map[*workload.Kind]readState{}, undecodable: map[workload.Ref]*Undecodable{}},
	}
}

// Origin returns where the objects came from.
func (inv *Inventory) Origin() Origin { return inv.origin }

// Now returns the time of the read; for a cluster, by the API server's clock.
func (inv *Inventory) Now() time.Time { return inv.now }

// AsOf returns the time that ages are counted to. For files it is their newest timestamp.
func (inv *Inventory) AsOf() time.Time {
	if inv.origin.Live {
		return inv.now
	}
	return inv.newest
}

// SetNow moves the clock that decisions are made by.
func (inv *Inventory) SetNow(now time.Time) { inv.now = now }

// Put adds objects, replacing any with the same reference.
func (inv *Inventory) Put(objects ...workload.Object) {
	for _, object := range objects {
		ref := object.Metadata().Ref
		inv.Delete(ref)
		if undecodable, ok := object.(*Undecodable); ok {
			inv.undecodable[ref] = undecodable
			continue
		}
		if inv.objects[ref] = object; object.Metadata().Updated.After(inv.newest) {
			inv.newest = object.Metadata().Updated
		}
		inv.reindex(object, func(list []workload.Object) []workload.Object { return append(list, object) })
	}
}

// Delete removes an object, if it is there.
func (inv *Inventory) Delete(ref workload.Ref) {
	delete(inv.undecodable, ref)
	object, ok := inv.objects[ref]
	if !ok {
		return
	}
	delete(inv.objects, ref)
	inv.reindex(object, func(list []workload.Object) []workload.Object {
		if i := slices.Index(list, object); i >= 0 {
			return slices.Delete(list, i, i+1)
		}
		return list
	})
}

// reindex applies edit to each index entry that the object belongs in.
func (inv *Inventory) reindex(object workload.Object, edit func([]workload.Object) []workload.Object) {
	if ref, ok := AttachedTo(object); ok {
		editEntry(inv.attached, ref, edit)
	}
	if a, ok := object.(*workload.Autoscaler); ok {
		editEntry(inv.aimedAtName, nameOnly(a.Target), edit)
	}
	switch o := object.(type) {
	case *workload.HelmRevision:
		for ref := range o.Workloads {
			editEntry(inv.attached, ref, edit)
		}
	case *workload.GitOps:
		editEntry(inv.attached, workload.Ref{Group: o.Group, Kind: o.Kind, Name: o.Name}, edit)
	}
	for _, label := range podLabelsOf(object) {
		editEntry(inv.byPodLabel, label, edit)
	}
}

func editEntry[K comparable](index map[K][]workload.Object, key K, edit func([]workload.Object) []workload.Object) {
	if list := edit(index[key]); len(list) > 0 {
		index[key] = list
	} else {
		delete(index, key)
	}
}

func nameOnly(ref workload.Ref) workload.Ref {
	return workload.Ref{Namespace: ref.Namespace, Name: ref.Name}
}

// AttachedTo returns the object that this one says something about: a
// ReplicaSet's controller, an autoscaler's or ServiceScale's target, an
// event's subject, the Deployment behind a Rollout, or the original of Flagger's copy.
func AttachedTo(object workload.Object) (workload.Ref, bool) {
	switch o := object.(type) {
	case *workload.Autoscaler:
		return o.Target, true
	case *workload.ServiceScale:
		return o.Target(), true
	case *workload.Event:
		return o.About, true
	case *workload.Workload:
		if o.IsRevision() {
			return o.Controller.Ref, true
		}
		if o.TemplateFrom != "" {
			return o.TemplateSource(), true
		}
		return tools.FlaggerTargetOf(o)
	}
	return workload.Ref{}, false
}
