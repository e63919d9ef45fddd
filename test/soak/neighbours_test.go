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

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/history"
	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// These are the tools around a workload: Helm, an HPA's owner, admission and the kubelet.

const helmManager = "helm"

// runNeighbours gives each two turns, in an order of the seed's choosing.
func (r *trial) runNeighbours() {
	d := newDice(r.seed, 100)
	deeds := map[fault]func(dice) bool{manifestApplied: r.applyManifest, boundsEdited: r.editBounds, failedPod: r.failPod}
	turns := slices.Repeat([]fault{manifestApplied, boundsEdited, failedPod}, 2)
	d.Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })
	for _, f := range turns {
		if sleep(r.t.Context(), d.upTo(time.Second)) && r.faults[f] && deeds[f](d) {
			r.fired.add(f, 1)
		}
	}
}

// applyManifest resets the count of web in one of the ways that Helm does.
func (r *trial) applyManifest(d dice) bool {
	deployments := r.ns.Client.AppsV1().Deployments(r.ns.Name)
	patch := func(ctx context.Context, as types.PatchType, body string, force *bool) error {
		_, err := deployments.Patch(ctx, web, as, []byte(body), metav1.PatchOptions{FieldManager: helmManager, Force: force})
		// An apply of so few fields cannot create what is being recreated.
		if apierrors.IsInvalid(err) {
			return nil
		}
		return ignoreNotFound(err)
	}
	r.insist("apply web", pick(d,
		func(ctx context.Context) error {
			return patch(ctx, types.ApplyPatchType, `{apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2}}`, new(true))
		},
		func(ctx context.Context) error {
			return patch(ctx, types.StrategicMergePatchType, `{"spec":{"replicas":2}}`, nil)
		},
		// A chart that drops the field resets it to 1.
		func(ctx context.Context) error {
			return patch(ctx, types.StrategicMergePatchType, `{"spec":{"replicas":null}}`, nil)
		},
		// A replacement erases the product's annotations too.
		func(ctx context.Context) error {
			_, err := deployments.Update(ctx, r.deployment(web), metav1.UpdateOptions{FieldManager: helmManager})
			return ignoreNotFound(err)
		}))
	return true
}

func (r *trial) applyHPA(bounds history.Bounds, edit string) {
	hpa := rig.LoadedHPA(api, bounds.Min, bounds.Max, int64(r.load))
	hpa.APIVersion, hpa.Kind, hpa.Spec.ScaleTargetRef.Name = "autoscaling/v2", string(history.HPA), api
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
	bounds, edit := history.Bounds{Min: pick[int32](d, 1, 2), Max: pick[int32](d, 3, 4, 5)}, strconv.FormatUint(d.Uint64(), 36)
	field := pick(d, "", fmt.Sprint(`"minReplicas":`, bounds.Min), fmt.Sprint(`"maxReplicas":`, bounds.Max))
	switch {
	case !r.hasAPI:
		return false
	case field == "":
		r.applyHPA(bounds, edit)
		return true
	}
	r.insist("edit the HPA", func(ctx context.Context) error {
		patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}},"spec":{%s}}`, history.OwnerAnnotation, edit, field)
		_, err := r.ns.Resource("hpa").Patch(ctx, api, types.MergePatchType, patch, metav1.PatchOptions{})
		// It may cross the other bound as the intents have moved that.
		if isStored = err == nil; apierrors.IsInvalid(err) {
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
	if slices.Sort(ready); len(ready) == 0 {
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
		switch n := *d.Spec.Replicas; {
		case r.storm.Err() != nil || d.Name != web || n != r.disliked || d.Annotations[v1alpha1.ReplicasAnnotation] != strconv.Itoa(int(n)):
			return rig.Allowed()
		case r.faults[countRefused]:
			r.fired.add(countRefused, 1)
			return rig.Denied(http.StatusForbidden, "over budget")
		}
		r.fired.add(countChanged, 1)
		return rig.Replaced("/spec/replicas", r.disliked-1)
	})
}
