package soak

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/test/internal/history"
	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// These are the tools around a workload: Helm, people, an HPA's owner, admission and the kubelet.

const (
	helmManager       = "helm"
	breakGlassManager = "break-glass"
)

// runNeighbours gives each two turns, in an order of the seed's choosing.
func (r *trial) runNeighbours() {
	d := newDice(r.seed, 100)
	deeds := map[fault]func(dice) bool{manifestApplied: r.applyManifest, boundsEdited: r.editBounds, failedPod: r.failPod}
	r.takeTurns(d, deeds, slices.Repeat([]fault{manifestApplied, boundsEdited, failedPod}, 2))
}

// runPeople scales workloads by hand.
func (r *trial) runPeople() {
	d := newDice(r.seed, 101)
	deeds := map[fault]func(dice) bool{
		scaledByHand: func(d dice) bool {
			return r.scaleByHand(d, pick(d, append(r.adopted(), web)...), pick[int32](d, 1, 3, 3, 4), "")
		},
		stoppedByHand: func(d dice) bool {
			return d.oneIn(2) && r.scaleByHand(d, pick(d, r.adopted()...), 0, "")
		},
		brokenGlass: func(d dice) bool {
			return d.oneIn(2) && r.scaleByHand(d, pick(d, web, db), pick[int32](d, 1, 3, 4), breakGlassManager)
		},
	}
	r.takeTurns(d, deeds, []fault{scaledByHand, scaledByHand, scaledByHand, stoppedByHand, brokenGlass})
}

func (r *trial) takeTurns(d dice, deeds map[fault]func(dice) bool, turns []fault) {
	d.Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })
	for _, f := range turns {
		if !sleep(r.t.Context(), d.upTo(time.Second)) {
			return
		}
		if r.faults[f] && deeds[f](d) {
			r.fired.add(f, 1)
		}
	}
}

// scaleByHand writes a count as "kubectl scale" or "kubectl patch" does. manager may be empty.
func (r *trial) scaleByHand(d dice, target string, count int32, manager string) (isStored bool) {
	subresource := pick(d, nil, []string{"scale"})
	patch := fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, count)
	r.insist("scale "+target, func(ctx context.Context) error {
		_, err := r.ns.Resource(r.resourceOf(target)).Patch(ctx, target, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: manager}, subresource...)
		isStored = err == nil
		return ignoreNotFound(err)
	})
	return isStored
}

// deployAnnotation tells the recorder that a write is a deploy, and of which kind.
func deployAnnotation(d dice, kind history.Writer) string {
	return fmt.Sprintf("%s/%x", kind, d.Uint64())
}

// deploy patches a workload as Helm does. replicas is a number, or null.
func (r *trial) deploy(d dice, target string, as types.PatchType, replicas string) {
	kind := history.Deploy
	if replicas == "null" {
		kind = history.Cleared
	}
	options := metav1.PatchOptions{FieldManager: helmManager}
	if as == types.ApplyPatchType {
		options.Force = new(true)
	}
	patch := fmt.Appendf(nil, `{"apiVersion":%q,"kind":%q,"metadata":{"name":%q,"annotations":{%q:%q}},"spec":{"replicas":%s}}`,
		apiVersionOf(r.kindOf(target)), r.kindOf(target), target, history.OwnerAnnotation, deployAnnotation(d, kind), replicas)
	r.insist("deploy "+target, func(ctx context.Context) error {
		_, err := r.ns.Resource(r.resourceOf(target)).Patch(ctx, target, as, patch, options)
		// An apply of so few fields cannot create what is being recreated.
		if apierrors.IsInvalid(err) {
			return nil
		}
		return ignoreNotFound(err)
	})
}

// applyManifest writes a count in one of the ways that Helm does. Only an
// apply asks for 1, since from an update that cannot be told from a cleared field.
func (r *trial) applyManifest(d dice) bool {
	count := pick[int32](d, 2, 3, 4)
	switch d.IntN(6) {
	case 0:
		r.deploy(d, web, types.ApplyPatchType, pick(d, "1", "2", "3"))
	case 1:
		r.deploy(d, web, types.MergePatchType, fmt.Sprint(count))
	case 2:
		// A chart that drops the field resets it to 1.
		r.deploy(d, web, types.MergePatchType, "null")
	case 3:
		// A replacement erases the product's annotations too.
		deployment := r.deployment(web, count)
		deployment.Annotations = map[string]string{history.OwnerAnnotation: deployAnnotation(d, history.Deploy)}
		r.insist("replace web", func(ctx context.Context) error {
			_, err := r.ns.Client.AppsV1().Deployments(r.ns.Name).Update(ctx, deployment, metav1.UpdateOptions{FieldManager: helmManager})
			return ignoreNotFound(err)
		})
	default:
		r.deploy(d, db, types.MergePatchType, fmt.Sprint(count))
	}
	return true
}

func (r *trial) applyHPA(bounds history.Bounds, edit string) {
	hpa := rig.LoadedHPA(api, bounds.Min, bounds.Max, int64(r.load))
	hpa.APIVersion = "autoscaling/v2"
	hpa.Kind = string(history.HPA)
	hpa.Spec.ScaleTargetRef.Name = api
	hpa.Annotations = map[string]string{history.OwnerAnnotation: edit}
	r.insist("apply the HPA", func(ctx context.Context) error {
		body, err := json.Marshal(hpa)
		if err == nil {
			_, err = r.ns.Resource("hpa").Patch(ctx, api, types.ApplyPatchType, body, metav1.PatchOptions{FieldManager: helmManager, Force: new(true)})
		}
		return err
	})
}

// editBounds applies both bounds, or patches one.
func (r *trial) editBounds(d dice) (isStored bool) {
	bounds := history.Bounds{Min: pick[int32](d, 1, 2), Max: pick[int32](d, 3, 4, 5)}
	edit := strconv.FormatUint(d.Uint64(), 36)
	field := pick(d, "", fmt.Sprint(`"minReplicas":`, bounds.Min), fmt.Sprint(`"maxReplicas":`, bounds.Max))
	switch {
	case !r.hasAPI:
		return false
	case field == "":
		r.applyHPA(bounds, history.AppliedPrefix+edit)
		return true
	}
	r.insist("edit the HPA", func(ctx context.Context) error {
		patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}},"spec":{%s}}`, history.OwnerAnnotation, edit, field)
		_, err := r.ns.Resource("hpa").Patch(ctx, api, types.MergePatchType, patch, metav1.PatchOptions{})
		// It may cross the other bound as the intents have moved that.
		isStored = err == nil
		if apierrors.IsInvalid(err) {
			return nil
		}
		return err
	})
	return isStored
}

// failPod has a ready pod evicted, or crash and recover.
func (r *trial) failPod(d dice) bool {
	latest := map[string]history.Object{}
	for _, o := range r.objects() {
		latest[o.Name] = o
	}
	var ready []string
	for name, o := range latest {
		if o.Ready && !o.Deleted {
			ready = append(ready, name)
		}
	}
	slices.Sort(ready)
	if len(ready) == 0 {
		return false
	}
	name := pick(d, ready...)
	set := func(state kubelet.PodState) {
		r.insist("fail "+name, func(ctx context.Context) error {
			return ignoreNotFound(cluster.Kubelet.SetPod(ctx, r.ns.Name, name, state))
		})
	}
	if d.oneIn(2) {
		set(kubelet.PodState{Phase: corev1.PodFailed})
		return true
	}
	set(kubelet.PodState{Phase: corev1.PodRunning, Restarts: 1})
	sleep(r.t.Context(), d.upTo(2*time.Second))
	set(kubelet.PodState{Phase: corev1.PodRunning, Restarts: 1, ReadySince: time.Now()})
	return true
}

// admit has a webhook refuse or change one count of web, when the product writes it, until the faults stop.
func (r *trial) admit() {
	if !r.faults[countRefused] && !r.faults[countChanged] {
		return
	}
	r.serverUp.RLock()
	defer r.serverUp.RUnlock()
	rig.Admit(r.ns, "deployments", func(d *appsv1.Deployment) *admissionv1.AdmissionResponse {
		isDisliked := d.Name == web && *d.Spec.Replicas == r.disliked
		isProductsCount := slices.ContainsFunc(d.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
			return isProducts(entry) && owns(entry, "replicas")
		})
		switch {
		case r.storm.Err() != nil || !isDisliked || !isProductsCount:
			return rig.Allowed()
		case r.faults[countRefused]:
			r.fired.add(countRefused, 1)
			return rig.Denied(http.StatusForbidden, "over budget")
		}
		r.fired.add(countChanged, 1)
		return rig.Replaced("/spec/replicas", r.disliked-1)
	})
}
