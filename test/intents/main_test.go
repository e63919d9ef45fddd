// Package intents tests ServiceScales and the commands that change them, on a
// real control plane and with no controller of ours running.
package intents

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

var cluster = rig.Cluster{Options: controlplane.Options{Setup: rig.InstallCRD}}

func TestMain(m *testing.M) {
	cluster.Main(m)
}

const web = "deployment/web"

// adopted starts a parallel test with deployment/web ready and adopted.
func adopted(t *testing.T, replicas int32) *rig.Namespace {
	t.Helper()
	ns := cluster.Parallel(t)
	ns.Deploy("web", replicas)
	ns.Do("adopt web").WantExit(0)
	return ns
}

func kubectl(ns *rig.Namespace, line string) rig.Result { return ns.Kubectl(strings.Fields(line)...) }

func wantChange(t *testing.T, c apply.Change, outcome apply.Outcome, from, to int32) {
	t.Helper()
	if c.From == nil || c.To == nil {
		t.Fatalf("a count is missing: %+v", c)
	}
	if c.Outcome != outcome || *c.From != from || *c.To != to {
		t.Fatalf("got %s from %d to %d (%s), want %s from %d to %d", c.Outcome, *c.From, *c.To, c.Message, outcome, from, to)
	}
}

func wantIntents(t *testing.T, ns *rig.Namespace, want ...string) {
	t.Helper()
	if got := slices.Sorted(maps.Keys(ns.ServiceScale("web").Spec.Intents)); !slices.Equal(got, want) {
		t.Fatalf("ServiceScale web has the intents %v, want %v", got, want)
	}
}

func wantNoScales(t *testing.T, ns *rig.Namespace) {
	t.Helper()
	list, err := ns.Resource("servicescale").List(t.Context(), metav1.ListOptions{})
	rig.Check(t, err)
	if len(list.Items) > 0 {
		t.Fatalf("ServiceScale %s exists", list.Items[0].GetName())
	}
}

func wantStatus(t *testing.T, ns *rig.Namespace, name string, status v1alpha1.WorkflowStatus, reason string) {
	t.Helper()
	scale := ns.ServiceScale(name)
	ready := meta.FindStatusCondition(scale.Status.Conditions, v1alpha1.ConditionReady)
	if scale.Status.ObservedGeneration != scale.Generation || scale.Status.WorkflowStatus != status || ready == nil || ready.Reason != reason {
		t.Fatalf("generation %d has the status %+v, want %s with reason %s", scale.Generation, scale.Status, status, reason)
	}
}

// manifest is a ServiceScale for deployment/web, with more of its spec in flow style.
func manifest(name, spec string) string {
	return fmt.Sprintf("apiVersion: servicescale.dev/v1alpha1\nkind: ServiceScale\nmetadata: {name: %s}\n"+
		"spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, %s}\n", name, spec)
}

func remove(t *testing.T, ns *rig.Namespace, ref string) {
	t.Helper()
	kind, name, _ := strings.Cut(ref, "/")
	rig.Check(t, ns.Resource(kind).Delete(t.Context(), name, metav1.DeleteOptions{}))
}

func podUIDs(ns *rig.Namespace) (uids []types.UID) {
	for _, pod := range ns.Pods("web") {
		uids = append(uids, pod.UID)
	}
	return uids
}

func eventMessages(t *testing.T, ns *rig.Namespace, reason string) (messages []string) {
	t.Helper()
	list, err := ns.Client.CoreV1().Events(ns.Name).List(t.Context(), metav1.ListOptions{FieldSelector: "reason=" + reason})
	rig.Check(t, err)
	for _, event := range list.Items {
		messages = append(messages, event.Message)
	}
	slices.Sort(messages)
	return messages
}
