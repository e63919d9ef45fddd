package plan

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/dump"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

const rolloutCases = "../../../testdata/cases/rollouts"

// judge is what "wait" makes of a capture's Rollout or CloneSet, under intents that give its count.
func judge(t *testing.T, name string, change func(view *inventory.Inventory, target *workload.Workload)) Progress {
	t.Helper()
	view := inventory.New(inventory.Origin{Live: true}, time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
	view.MarkRead(workload.ReplicaSet)
	var target *workload.Workload
	err := dump.Walk(t.Context(), []string{filepath.Join(rolloutCases, name, "objects.yaml")}, nil, dump.Visitor{Object: func(found dump.Object) error {
		object, _ := workload.Decode(workload.Encoded{APIVersion: found.APIVersion, Kind: found.Kind, Data: found.JSON})
		if w, ok := object.(*workload.Workload); ok {
			view.Put(w)
			if w.Rollout != nil || w.CloneSet != nil {
				target = w
			}
		}
		return nil
	}})
	if err != nil || target == nil {
		t.Fatalf("%s has no Rollout or CloneSet: %v", name, err)
	}
	if change != nil {
		change(view, target)
	}
	serviceScale := &workload.ServiceScale{Meta: workload.Meta{Ref: workload.ServiceScaleKind.Ref(target.Namespace, "s")}, Spec: v1alpha1.ServiceScaleSpec{
		TargetRef: target.TargetRef(), Intents: map[string]v1alpha1.Intent{"steady": {Replicas: &target.Replicas}},
	}}
	return New(view, serviceScale, Options{}).LiveProgress()
}

func TestWaitingOnCaptures(t *testing.T) {
	want := map[string]string{
		"cloneset-claims-deleted-on-shrink":  ReasonReady,
		"cloneset-inplace-update":            ReasonPodsPending,
		"cloneset-predelete-hook":            ReasonPodsPending,
		"cloneset-scale-up-limited":          ReasonPodsPending,
		"cloneset-stale-failedscale":         ReasonReady,
		"rollout-abort-delay-stale":          ReasonReady,
		"rollout-abort-stalls-without-drift": ReasonReady,
		"rollout-aborted":                    ReasonReady,
		"rollout-bluegreen-preview":          ReasonReady,
		"rollout-canary-at-step":             ReasonReady,
		"rollout-deadline-scaled-to-bad":     ReasonDeadlineExceeded,
		"rollout-experiment":                 ReasonReady,
		"rollout-inconclusive-latent":        ReasonScalingHalted,
		"rollout-invalid-spec":               ReasonScalingHalted,
		"rollout-paused-abort-not-stale":     ReasonReady,
		"rollout-paused-does-not-scale":      ReasonScalingHalted,
		"rollout-routed-canary":              ReasonReady,
		"rollout-status-lags-scale":          ReasonPodsPending,
		"rollout-stuck-abort-ignored":        ReasonRolloutStuck,
		"rollout-stuck-dynamic-abort":        ReasonRolloutStuck,
		"rollout-stuck-new-image":            ReasonRolloutStuck,
		"rollout-stuck-paused-abort":         ReasonRolloutStuck,
		"rollout-workloadref":                ReasonReady,
	}
	if dirs, err := os.ReadDir(rolloutCases); err != nil || len(dirs) != len(want) {
		t.Fatalf("%d cases and %d answers: %v", len(dirs), len(want), err)
	}
	for name, reason := range want {
		if got := judge(t, name, nil); got.Reason != reason {
			t.Errorf("%s: got %s (%s), want %s", name, got.Reason, got.Message, reason)
		}
	}
}

func TestWaitingOnCapturesAMomentLater(t *testing.T) {
	// resize gives a ReplicaSet a size and ready pods, and the annotation that Argo or a repair would.
	resize := func(name string, size, ready int32) func(*inventory.Inventory, *workload.Workload) {
		return func(view *inventory.Inventory, target *workload.Workload) {
			for _, rs := range view.ReplicaSets(target) {
				rs.RevisionAnnotations.Desired = strconv.Itoa(int(target.Replicas))
				if rs.Name == name {
					rs.Replicas = size
					rs.Current = size
					rs.Ready = ready
				}
			}
		}
	}
	for _, c := range []struct {
		name   string
		change func(*inventory.Inventory, *workload.Workload)
		want   string
	}{
		// Three pods are ready for a count of 2, but the canary has all the traffic and only one.
		{"rollout-status-lags-scale", func(view *inventory.Inventory, target *workload.Workload) {
			resize("snap-64fd5c9995", 2, 2)(view, target)
			resize("snap-68b755bf98", 2, 1)(view, target)
		}, ReasonPodsPending},
		{"rollout-bluegreen-preview", resize("blue-6f59454bfd", 2, 0), ReasonReady},
		{"rollout-bluegreen-preview", resize("blue-b586bf47f", 2, 1), ReasonPodsPending},
		{"rollout-canary-at-step", resize("can-7876bcc547", 2, 2), ReasonPodsPending},
		{"rollout-canary-at-step", resize("can-7876bcc547", 6, 6), ReasonPodsPending},
		{"rollout-deadline-scaled-to-bad", resize("dead-8578464bd9", 3, 2), ReasonPodsPending},
		// A repair corrects the annotations, and adds no pod.
		{"rollout-inconclusive-latent", resize("", 0, 0), ReasonScalingHalted},
		{"rollout-stuck-paused-abort", resize("", 0, 0), ReasonScalingHalted},
		// But Argo is then about to take up what ends the analysis, unless it is paused as well.
		{"rollout-stuck-abort-ignored", resize("", 0, 0), ReasonPodsPending},
		{"rollout-stuck-new-image", resize("", 0, 0), ReasonPodsPending},
		{"rollout-inconclusive-latent", func(view *inventory.Inventory, target *workload.Workload) {
			target.Rollout.PromoteFull = true
			resize("", 0, 0)(view, target)
		}, ReasonPodsPending},
		{"rollout-stuck-abort-ignored", func(view *inventory.Inventory, target *workload.Workload) {
			target.Paused = true
			resize("", 0, 0)(view, target)
		}, ReasonScalingHalted},
	} {
		if got := judge(t, c.name, c.change); got.Reason != c.want {
			t.Errorf("%s: got %s (%s), want %s", c.name, got.Reason, got.Message, c.want)
		}
	}
}

// sized gives a canary a count, its two sides ready pods, and the annotations that a repair leaves.
func sized(view *inventory.Inventory, target *workload.Workload, count, stable, canary int32) {
	target.Replicas = count
	for _, rs := range view.ReplicaSets(target) {
		size := canary
		if rs.RevisionAnnotations.Hash == target.Rollout.Stable {
			size = stable
		}
		rs.Replicas = size
		rs.Current = size
		rs.Ready = size
		rs.RevisionAnnotations.Desired = strconv.Itoa(int(count))
	}
}

func TestAHaltedCanaryThatKeepsTooManyPodsIsNotReady(t *testing.T) {
	type settings = workload.RolloutState
	for name, c := range map[string]struct {
		isDynamic             bool
		settings              settings
		count, stable, canary int32
		want                  string
	}{
		"within maxSurge":             {false, settings{}, 8, 5, 5, ReasonScalingHalted},
		"rounded up":                  {false, settings{}, 9, 5, 5, ReasonReady},
		"dynamic":                     {true, settings{}, 5, 5, 5, ReasonScalingHalted},
		"dynamic, rounded up":         {true, settings{}, 9, 5, 5, ReasonReady},
		"all on the canary":           {true, settings{}, 8, 0, 10, ReasonScalingHalted},
		"at minPodsPerReplicaSet":     {true, settings{MinPods: 3}, 10, 9, 3, ReasonReady},
		"minPodsPerReplicaSet over N": {true, settings{MinPods: 3}, 2, 3, 3, ReasonReady},
		"over minPodsPerReplicaSet":   {true, settings{MinPods: 3}, 8, 5, 5, ReasonScalingHalted},
		"scaled by replicas":          {true, settings{CanaryScale: workload.CanaryScale{Replicas: new(int32(3))}}, 10, 10, 3, ReasonReady},
		"scaled by replicas, grown":   {true, settings{CanaryScale: workload.CanaryScale{Replicas: new(int32(3))}}, 12, 10, 3, ReasonScalingHalted},
		"scaled by weight":            {true, settings{CanaryScale: workload.CanaryScale{Weight: new(int32(50))}}, 10, 10, 5, ReasonReady},
		"scaled by weight, shrunk":    {true, settings{CanaryScale: workload.CanaryScale{Weight: new(int32(50))}}, 8, 5, 5, ReasonScalingHalted},
		"aborted":                     {true, settings{Aborted: true}, 10, 10, 5, ReasonReady},
	} {
		capture := "rollout-canary-at-step"
		if c.isDynamic {
			capture = "rollout-routed-canary"
		}
		got := judge(t, capture, func(view *inventory.Inventory, target *workload.Workload) {
			target.Paused = true
			target.Rollout.DynamicStableScale = c.isDynamic
			target.Rollout.MinPods = c.settings.MinPods
			target.Rollout.CanaryScale = c.settings.CanaryScale
			target.Rollout.Aborted = c.settings.Aborted
			sized(view, target, c.count, c.stable, c.canary)
		})
		if got.Reason != c.want {
			t.Errorf("%s: got %s (%s), want %s", name, got.Reason, got.Message, c.want)
		}
	}
}

func TestAPassedDeadlineFailsAPromotedRollout(t *testing.T) {
	deadline := time.Date(2029, 1, 1, 0, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		scaled   time.Time
		countLag int32
		want     string
	}{
		"scaled before":             {deadline.Add(-time.Hour), 0, ReasonDeadlineExceeded},
		"scaled since":              {deadline.Add(time.Hour), 0, ReasonPodsPending},
		"undated, counters are new": {time.Time{}, 0, ReasonDeadlineExceeded},
		"undated, counters are old": {time.Time{}, 1, ReasonPodsPending},
	} {
		got := judge(t, "rollout-workloadref", func(view *inventory.Inventory, target *workload.Workload) {
			target.DeadlineExceeded = "timed out"
			target.DeadlineExceededAt = deadline
			target.Current -= c.countLag
			target.FieldOwners = []workload.FieldOwner{{Manager: "kubectl", Time: c.scaled}}
			view.ReplicaSets(target)[0].Ready--
		})
		if got.Reason != c.want {
			t.Errorf("%s: got %s (%s), want %s", name, got.Reason, got.Message, c.want)
		}
	}
	judge(t, "rollout-deadline-scaled-to-bad", func(_ *inventory.Inventory, target *workload.Workload) {
		if target.DeadlineExceededAt.IsZero() {
			t.Error("the condition's time is not decoded")
		}
	})
}
