package apply

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestFirstSource(t *testing.T) {
	const noReplicaSets = `{apiVersion: apps/v1, kind: ReplicaSetList, items: []}`
	const statefulSet = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}, spec: {replicas: 4}}`
	rolling := []string{deployment(4), noReplicaSets}
	recreating := []string{strings.Replace(deployment(4), "spec: {", "spec: {strategy: {type: Recreate}, ", 1), noReplicaSets}
	afterEdit := mode{ownEdit: &cluster.ServiceScaleReply{}}

	for name, tc := range map[string]struct {
		manifests []string
		mode      mode
		want      source
	}{
		"a plain reconcile":                {manifests: rolling, want: fromSnapshot},
		"after an edit":                    {manifests: rolling, mode: afterEdit, want: fromOwnEdit},
		"told to ignore the snapshot":      {manifests: rolling, mode: mode{ignoreSnapshot: true}, want: fromCluster},
		"a Recreate rollout":               {manifests: recreating, mode: afterEdit, want: fromCluster},
		"ReplicaSets that were not read":   {manifests: []string{deployment(4)}, mode: afterEdit, want: fromCluster},
		"a kind that has no ReplicaSets":   {manifests: []string{statefulSet}, mode: afterEdit, want: fromOwnEdit},
		"a target that the snapshot lacks": {manifests: []string{serviceScale("intents: {}")}, mode: afterEdit, want: fromCluster},
	} {
		t.Run(name, func(t *testing.T) {
			snap := load(t, tc.manifests...)
			if got := tc.mode.firstSource(snap, snap.Workloads()[0]); got != tc.want {
				t.Errorf("got source %d, want %d", got, tc.want)
			}
		})
	}
}

func TestWhenTheStatusIsLeftForLater(t *testing.T) {
	resize := planOf(t, deployment(4), serviceScale("intents: {steady: {replicas: 6}}"))
	annotationsOnly := planOf(t, deployment(6), serviceScale("intents: {steady: {replicas: 6}}"))
	movedBounds := planOf(t, deployment(4), hpaFrom2To40, serviceScale("intents: {sale: {atLeast: 9}}"))
	resizeToStatusCount := planOf(t, deployment(4), serviceScale("intents: {steady: {replicas: 6}}"))
	resizeToStatusCount.ServiceScale.Status.DesiredReplicas = new(int32(6))

	controller := mode{noWait: true}
	failover := mode{noWait: true, ownEdit: &cluster.ServiceScaleReply{}}
	command := mode{ownEdit: &cluster.ServiceScaleReply{}}
	written := func(p *plan.Plan) decision { return decision{Plan: p, wasWritten: true} }

	for name, tc := range map[string]struct {
		mode     mode
		decision decision
		want     bool
	}{
		"a command's resize":                    {mode: command, decision: written(resize), want: false},
		"a failover's resize":                   {mode: failover, decision: written(resize), want: true},
		"a failover that wrote nothing":         {mode: failover, decision: decision{Plan: resize}, want: false},
		"a resize that the status would hide":   {mode: failover, decision: written(resizeToStatusCount), want: false},
		"the controller's resize":               {mode: controller, decision: written(resize), want: false},
		"the controller's write of annotations": {mode: controller, decision: written(annotationsOnly), want: true},
		"the controller's write of bounds":      {mode: controller, decision: written(movedBounds), want: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := &reconciler{mode: tc.mode}
			if got := r.leavesStatusForLater(&tc.decision); got != tc.want {
				t.Errorf("got %t, want %t", got, tc.want)
			}
		})
	}
}

func TestWhenDriftIsChecked(t *testing.T) {
	inSync := planOf(t, deployment(6), serviceScale("intents: {steady: {replicas: 6}}"))
	suspended := planOf(t, deployment(6), serviceScale("suspend: true, intents: {steady: {replicas: 6}}"))
	interrupted := planOf(t, deployment(6), serviceScale("intents: {steady: {replicas: 6}}"))
	interrupted.ServiceScale.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Reason: plan.ReasonResizing}}
	resized := writeHistory{mayHaveResized: true}

	for name, tc := range map[string]struct {
		reconciler reconciler
		plan       *plan.Plan
		want       bool
	}{
		"no resize":                    {plan: inSync, want: false},
		"its own resize":               {reconciler: reconciler{writes: resized}, plan: inSync, want: true},
		"an interrupted resize":        {plan: interrupted, want: true},
		"an adoption":                  {reconciler: reconciler{mode: mode{keepSize: true}}, plan: interrupted, want: false},
		"a suspension since its write": {reconciler: reconciler{writes: resized}, plan: suspended, want: false},
	} {
		t.Run(name, func(t *testing.T) {
			if got := tc.reconciler.mustCheckDrift(tc.plan); got != tc.want {
				t.Errorf("got %t, want %t", got, tc.want)
			}
		})
	}
}

func TestTheStatusSaysResizingOnlyWhileDriftIsUnchecked(t *testing.T) {
	ready := plan.Progress{Workflow: v1alpha1.WorkflowSucceeded, Reason: plan.ReasonReady}
	resizing := plan.Progressing(plan.ReasonResizing, "")
	for name, tc := range map[string]struct {
		progress         plan.Progress
		isDriftUnchecked bool
		want             plan.Progress
	}{
		"ready and checked":    {progress: ready, want: ready},
		"ready but unchecked":  {progress: ready, isDriftUnchecked: true, want: resizing},
		"resizing but checked": {progress: resizing, want: plan.Progressing(plan.ReasonNotObserved, "")},
	} {
		t.Run(name, func(t *testing.T) {
			if got := progressForStatus(tc.progress, tc.isDriftUnchecked); got != tc.want {
				t.Errorf("got %+v, want %+v", got, tc.want)
			}
		})
	}
}

func TestOverwriteCoversOnlyThePreviewedCount(t *testing.T) {
	at2 := serviceScale("intents: {steady: {replicas: 2}}")
	for name, tc := range map[string]struct {
		liveCount    int
		onlySnapshot bool
		want         bool
	}{
		"the previewed count":        {liveCount: 8, onlySnapshot: true, want: true},
		"a count that was set since": {liveCount: 9, onlySnapshot: true, want: false},
		"a caller with no preview":   {liveCount: 9, want: true},
	} {
		t.Run(name, func(t *testing.T) {
			opts := Options{Overwrite: true, Internal: commandOptions{OverwriteOnlySnapshot: tc.onlySnapshot}}
			op := begin(nil, load(t, deployment(8), at2), web, opts)
			op.planFrom(load(t, deployment(tc.liveCount)), cluster.ServiceScaleReply{Object: op.serviceScale})
			if op.opts.Overwrite != tc.want {
				t.Errorf("Overwrite is %t, want %t", op.opts.Overwrite, tc.want)
			}
		})
	}
}
