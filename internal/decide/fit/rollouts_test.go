package fit

import (
	"fmt"
	"strings"
	"testing"
)

// rollout is the Argo Rollout web. Its stable revision "old" requests 1 CPU a pod, and its template, "new", 2.
type rollout struct {
	replicas         int
	strategy, status string
	// rules are more members of each revision's pod spec.
	rules string
	// oldOn and newOn name the node of each pod.
	oldOn, newOn string
}

func (r rollout) manifests() []string {
	const format = "apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {namespace: shop, name: web}, spec: {replicas: %d, %s, strategy: {%s}}, status: {%s}"
	status := members("currentPodHash: new", r.status)
	all := []string{fmt.Sprintf(format, r.replicas, template("web", members(r.rules, cpu("2"))), r.strategy, status)}
	all = append(all, r.revision(1, "old", r.oldOn)...)
	return append(all, r.revision(2, "new", r.newOn)...)
}

func (r rollout) revision(number int, hash, on string) []string {
	onNodes := strings.Fields(on)
	spec := members(r.rules, cpu(fmt.Sprint(number)))
	podLabels := "app: web, rollouts-pod-template-hash: " + hash
	metadata := fmt.Sprintf("namespace: shop, name: web-%s, labels: {%s}, annotations: {rollout.argoproj.io/revision: '%d'}", hash, podLabels, number)
	const format = "apiVersion: apps/v1, kind: ReplicaSet, metadata: {%s, %s}, spec: {replicas: %d, %s}, status: {replicas: %[3]d}"
	all := []string{fmt.Sprintf(format, metadata, ownedBy("argoproj.io/v1alpha1", "Rollout", "web"), len(onNodes), template("web", spec))}
	for i, nodeName := range onNodes {
		owner := ownedBy("apps/v1", "ReplicaSet", "web-"+hash)
		all = append(all, pod{name: fmt.Sprint("web-", hash, "-", i), node: nodeName, owner: owner, labels: podLabels, spec: spec}.manifests()...)
	}
	return all
}

const (
	blueGreen    = "blueGreen: {activeService: web}"
	fixedPreview = "blueGreen: {activeService: web, previewReplicaCount: 1}"
	oldIsActive  = "stableRS: old, blueGreen: {activeSelector: old}"
	routedCanary = "canary: {trafficRouting: {nginx: {}}}"
	halfIsRouted = "stableRS: old, canary: {weights: {canary: {weight: 50}}}"
)

func TestRollouts(t *testing.T) {
	on := func(cpus int, r rollout) parts { return parts{nodes{cpus, "a1"}, r} }
	preview := rollout{replicas: 2, strategy: blueGreen, status: oldIsActive, oldOn: "a1 a1", newOn: "a1 a1"}
	checkExamples(t, map[string]example{
		"a preview grows with the count": {parts: on(12, preview), to: 4, verdict: Fits, fits: 8, says: []string{"all 8 pods fit, counting the 4 of its preview ReplicaSet"}},
		"and needs room":                 {parts: on(11, preview), to: 4, verdict: DoesNotFit, fits: 7},
		"a fixed preview does not": {
			parts: on(6, rollout{replicas: 2, strategy: fixedPreview, status: oldIsActive, oldOn: "a1 a1", newOn: "a1"}), to: 4, verdict: Fits, fits: 5,
		},
		"the last revision's pods are not the new one's": {
			parts: on(8, rollout{replicas: 2, strategy: blueGreen, status: "stableRS: new, blueGreen: {activeSelector: new}", oldOn: "a1 a1", newOn: "a1 a1"}),
			to:    4, verdict: DoesNotFit, fits: 3,
		},
		"the stable pods grow too until the update is complete": {
			parts: on(12, rollout{replicas: 2, strategy: blueGreen, status: "stableRS: old, blueGreen: {activeSelector: new}", oldOn: "a1 a1", newOn: "a1 a1"}),
			to:    4, verdict: Fits, fits: 8, says: []string{"the 4 of its stable ReplicaSet"},
		},
		"a routed canary grows by its weight": {
			parts: on(12, rollout{replicas: 2, strategy: routedCanary, status: halfIsRouted, oldOn: "a1 a1", newOn: "a1"}),
			to:    5, verdict: Fits, fits: 8, says: []string{"the 3 of its canary ReplicaSet"},
		},
		"a canary with no pod leaves the growth to the stable pods": {
			parts: on(4, rollout{replicas: 2, strategy: routedCanary, status: "stableRS: old", oldOn: "a1 a1"}),
			to:    4, verdict: Fits, fits: 4, omits: []string{"canary"},
		},
		"so does an aborted one": {
			parts: on(4, rollout{replicas: 2, strategy: "canary: {}", status: "stableRS: old, abort: true", oldOn: "a1 a1"}), to: 4, verdict: Fits, fits: 4,
		},
	})
}

func TestEachRevisionsPodIsAdmittedWithItsLabels(t *testing.T) {
	w := liveWorld(t, rollout{replicas: 1, strategy: blueGreen, status: oldIsActive, oldOn: "a1", newOn: "a1"})
	pods := PodsToAdmit(w.inv, w.question(t, "", step{name: "web", to: 2}).Resizes)
	if len(pods) != 2 {
		t.Fatalf("got %v", pods)
	}
	for ref, pod := range pods {
		if pod.Labels["app"] != "web" || "web-"+pod.Labels["rollouts-pod-template-hash"] != ref.Name {
			t.Errorf("the pod of %s has the labels %v", ref, pod.Labels)
		}
	}
}
