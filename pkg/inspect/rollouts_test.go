package inspect_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/servicescale/kubectl-servicescale/internal/source/dump"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// edits sets fields, by dotted path, on the objects of a kind or of a name. Nil leaves those objects out.
type edits map[string]map[string]any

// editedRollout returns a capture with some fields changed, and its Rollout named web.
func editedRollout(t *testing.T, name string, changes edits) string {
	t.Helper()
	var items []map[string]any
	path := filepath.Join("../../testdata/cases/rollouts", name, "objects.yaml")
	err := dump.Walk(t.Context(), []string{path}, nil, dump.Visitor{Object: func(found dump.Object) error {
		var o unstructured.Unstructured
		if err := json.Unmarshal(found.JSON, &o.Object); err != nil {
			return err
		}
		for _, key := range []string{found.Kind, o.GetName()} {
			fields, isEdited := changes[key]
			if isEdited && fields == nil {
				return nil
			}
			for path, value := range fields {
				if n, ok := value.(int); ok {
					value = int64(n)
				}
				if err := unstructured.SetNestedField(o.Object, value, strings.Split(path, ".")...); err != nil {
					return err
				}
			}
		}
		owners := o.GetOwnerReferences()
		if found.Kind == "Rollout" {
			o.SetName("web")
		} else if len(owners) == 1 && owners[0].Kind == "Rollout" {
			owners[0].Name = "web"
			o.SetOwnerReferences(owners)
		}
		items = append(items, o.Object)
		return nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	list, err := json.Marshal(map[string]any{"apiVersion": "v1", "kind": "List", "items": items})
	if err != nil {
		t.Fatal(err)
	}
	return string(list)
}

func TestPodsWithoutTrafficHideNoOutage(t *testing.T) {
	down := map[string]any{"status.readyReplicas": 0, "status.availableReplicas": 0}
	unavailable := map[string]any{"status.conditions": []any{map[string]any{"type": "Available", "status": "False", "lastTransitionTime": "2026-01-01T00:00:00Z"}}}
	report := wantFindings(t, editedRollout(t, "rollout-bluegreen-preview", edits{"blue-b586bf47f": down, "Rollout": unavailable, "Pod": nil}),
		"Error PodsNotReady", "0 of 2 pods are ready")
	if got := report.Replicas; got.Current != 4 || *got.Ready != 0 {
		t.Errorf("%d pods and %d ready, want 4 and 0", got.Current, *got.Ready)
	}
	// An aborted canary has no weight, and keeps its pod.
	if got := explain(t, editedRollout(t, "rollout-paused-abort-not-stale", edits{"trq-565cdf68": down})).Replicas; got.Current != 3 || *got.Ready != 0 {
		t.Errorf("%d pods and %d ready, want 3 and 0", got.Current, *got.Ready)
	}
	wantFindings(t, editedRollout(t, "rollout-bluegreen-preview", edits{"Pod": nil}), "")
}

func wantDrift(t *testing.T, dump string, want inspect.Drift, says string) {
	t.Helper()
	report := explain(t, dump)
	if all := fmt.Sprintf("%+v", report.Findings); report.Drift != want || !strings.Contains(all, says) {
		t.Errorf("drift is %s, want %s and %q in %s", report.Drift, want, says, all)
	}
}

func TestAnAbortThatHasTakenEffectIsNotStuck(t *testing.T) {
	const capture = "rollout-paused-abort-not-stale"
	wantDrift(t, editedRollout(t, capture, edits{"Rollout": {"spec.replicas": 3}}), inspect.DriftTransient, "with no traffic")
	wantDrift(t, editedRollout(t, capture, edits{"Rollout": {"spec.replicas": 3, "status.conditions": []any{}}}), inspect.DriftStuck, "the abort is ignored")
	wantDrift(t, editedRollout(t, capture, edits{"Rollout": {"spec.replicas": 3, "status.canary.weights.canary.weight": 50}}), inspect.DriftStuck, "has 2 of 3 pods ready, so traffic")
}

func TestDriftHoldsBackAFullPromotionAndARestart(t *testing.T) {
	const past, future = "2026-05-01T00:00:00Z", "2026-07-01T00:00:00Z"
	for _, c := range []struct {
		fields map[string]any
		want   inspect.Drift
		says   string
	}{
		{map[string]any{"status.promoteFull": true}, inspect.DriftStuck, "Healing releases the full promotion"},
		{map[string]any{"status.promoteFull": true, "status.abort": true}, inspect.DriftStuck, "Healing releases the full promotion"},
		{map[string]any{"spec.restartAt": past, "spec.replicas": 1}, inspect.DriftStuck, "Healing releases the restart. The repair is partial"},
		{map[string]any{"spec.restartAt": past}, inspect.DriftLatent, "Its restart waits"},
		{map[string]any{"spec.restartAt": past, "status.abort": true}, inspect.DriftStuck, "Healing releases the abort and the restart"},
		{map[string]any{"spec.restartAt": past, "status.restartedAt": past}, inspect.DriftLatent, "Healing restarts no pod"},
		{map[string]any{"spec.restartAt": future}, inspect.DriftLatent, "Healing restarts no pod"},
	} {
		wantDrift(t, editedRollout(t, "rollout-inconclusive-latent", edits{"Rollout": c.fields}), c.want, c.says)
	}
	wantDrift(t, editedRollout(t, "rollout-stuck-paused-abort", edits{"Rollout": {"spec.restartAt": past}}), inspect.DriftStuck, "the abort and the restart")
}

func TestTheAdviceForADumpKeepsItsRollouts(t *testing.T) {
	report := explain(t, editedRollout(t, "rollout-canary-at-step", edits{"ReplicaSet": nil}))
	if got := fmt.Sprintf("%+v", report.Unread); !strings.Contains(got, "events,rollouts.argoproj.io -A") {
		t.Errorf("got %s", got)
	}
}

func TestAnInvalidSpecIsAWarningEvenAtItsCount(t *testing.T) {
	wantFindings(t, editedRollout(t, "rollout-invalid-spec", edits{"Rollout": {"spec.replicas": 2}, "ServiceScale": nil}), "Warning ScalingHalted", "would not be applied")
}

func TestARestartThatLacksPodsWaitsBeforeAndAfterHealing(t *testing.T) {
	const capture = "../evidence/rollout-restart-lacks-budget"
	const waits = "Its restart waits, because Argo Rollouts restarts a pod only while more than 5 are available (6 less a maxUnavailable of 1)"
	// The tests' clock is before the capture's.
	due := map[string]any{"spec.restartAt": "2026-05-01T00:00:00Z", "metadata.namespace": "shop"}
	replicaSets := map[string]any{"metadata.namespace": "shop"}
	drifted := editedRollout(t, capture, edits{"Rollout": due, "ReplicaSet": replicaSets})
	wantDrift(t, drifted, inspect.DriftLatent, "Healing restarts no pod")
	wantDrift(t, drifted, inspect.DriftLatent, waits)

	healed := strings.ReplaceAll(drifted, `desired-replicas":"4"`, `desired-replicas":"6"`)
	wantDrift(t, healed, inspect.DriftClean, waits)
}
