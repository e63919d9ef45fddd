package forecast

import (
	"cmp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// PodSet is the pods of one template that a workload runs at some count.
type PodSet struct {
	// Controller creates the pods: a ReplicaSet, or else the workload itself.
	Controller *workload.Workload
	// Template is a pod as the controller submits it, but for a StatefulSet's claims. It is nil if that is not known.
	Template *corev1.Pod
	Count    int32
	// Existing is how many pods the set has by the statuses.
	Existing int32
	// IsOnlyOfController reports that the pods of the workload's other ReplicaSets do not count towards Count.
	IsOnlyOfController bool
	// Role is Argo's word, such as "preview" or "canary", for pods that a Rollout runs on top of its count.
	Role string
}

// PodSetsAt returns the pods that a workload runs at a count. There is one set, unless a Rollout keeps a ReplicaSet
// of full size during an update. The pods on top of that are then a second set, at any count.
// A Deployment that is paused in mid-rollout has a set for each active ReplicaSet.
func PodSetsAt(inv *inventory.Inventory, w *workload.Workload, count int32) []PodSet {
	holder := w
	if w.TemplateFrom != "" {
		holder = inv.Workload(w.TemplateSource())
	}
	controller := w
	switch {
	case w.Rollout != nil:
		return setsOfRollout(drift.NewRolloutFamily(w, inv.ReplicaSets(w)), holder, count)
	case w.HasReplicaSets():
		family := drift.NewFamily(w, inv.ReplicaSets(w))
		if w.Paused && len(family.All) > 0 {
			return setsOfPaused(family, count)
		}
		controller = cmp.Or(family.New(), w)
	}
	return []PodSet{{Controller: controller, Template: podOf(holder, controller), Count: count, Existing: w.Current}}
}

// setsOfRollout returns a Rollout's sets. holder has its template, and may be nil.
func setsOfRollout(family drift.RolloutFamily, holder *workload.Workload, count int32) []PodSet {
	w := family.Rollout
	templateOf := func(controller *workload.Workload) *corev1.Pod {
		if controller == family.New || controller == w {
			return podOf(holder, controller)
		}
		return podOf(controller, controller)
	}
	setOf := func(rs *workload.Workload, size int32) PodSet {
		return PodSet{Controller: rs, Template: templateOf(rs), Count: size, Existing: rs.Current, IsOnlyOfController: true}
	}
	switch {
	case family.OnTop() != nil:
		onTop := setOf(family.OnTop(), family.SizeOnTop(count))
		onTop.Role = family.Role(onTop.Controller)
		return []PodSet{setOf(family.FullSize(), count), onTop}
	case family.FullSize() != nil:
		// The last revision may keep its pods for a while, beside a full count of the new ones.
		return []PodSet{setOf(family.FullSize(), count)}
	}
	controller := cmp.Or(family.New, w)
	if w.Rollout.Aborted {
		controller = cmp.Or(family.Stable, controller)
	}
	return []PodSet{{Controller: controller, Template: templateOf(controller), Count: count, Existing: w.Current}}
}

// podOf returns the pod that a controller makes of a workload's template, or nil. The workload may be nil.
func podOf(holder, controller *workload.Workload) *corev1.Pod {
	if holder == nil {
		return nil
	}
	template := holder.Template.Decode()
	if template == nil || len(template.Spec.Containers) == 0 {
		return nil
	}
	if holder.IsRevision() {
		// Its summary leaves out the labels of the template, which are its own.
		template.Labels = holder.Labels
	}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:    controller.Namespace,
			GenerateName: controller.Name + "-",
			Labels:       labels.Merge(template.Labels, revisionLabel(controller)),
			Annotations:  template.Annotations,
			OwnerReferences: []metav1.OwnerReference{{
				APIVersion: controller.APIVersion, Kind: controller.Kind, Name: controller.Name, UID: controller.UID, Controller: new(true),
			}},
		},
		Spec: template.Spec,
	}
}

// revisionLabel returns the label by which a controller marks the pods of its template. It is empty if there is none.
func revisionLabel(controller *workload.Workload) labels.Set {
	switch {
	case controller.Ordinals != nil && controller.Ordinals.UpdateRevision != "":
		return labels.Set{appsv1.StatefulSetRevisionLabel: controller.Ordinals.UpdateRevision}
	case !controller.IsRevision():
		return nil
	case workload.Rollout.Matches(controller.Controller.Ref):
		return labels.Set{workload.RolloutHashLabel: controller.RevisionAnnotations.Hash}
	}
	// An idle ReplicaSet's summary has no labels, but its name ends in the hash.
	hash := controller.Name[strings.LastIndex(controller.Name, "-")+1:]
	return labels.Set{appsv1.DefaultDeploymentUniqueLabelKey: hash}
}
