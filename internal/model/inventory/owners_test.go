package inventory

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestOwns(t *testing.T) {
	ownRevision := revisionOf(web, "web-1", 1)
	otherRevision := revisionOf(api, "api-1", 1)
	statefulSet := workload.StatefulSet.Ref("shop", "db")
	operated := workload.Ref{Group: "example.com", Kind: "Database", Namespace: "shop", Name: "db"}
	inv := inventoryOf(fromCluster, ownRevision, otherRevision)
	for name, test := range map[string]struct {
		workload, controller workload.Ref
		want                 bool
	}{
		"through its ReplicaSet":           {web, ownRevision.Ref, true},
		"through another's ReplicaSet":     {web, otherRevision.Ref, false},
		"through a ReplicaSet not read":    {web, workload.ReplicaSet.Ref("shop", "unread"), true},
		"a StatefulSet's pod":              {web, statefulSet, false},
		"directly":                         {statefulSet, statefulSet, true},
		"an operator, through a child":     {operated, statefulSet, true},
		"a StatefulSet has no ReplicaSets": {statefulSet, workload.ReplicaSet.Ref("shop", "unread"), false},
	} {
		t.Run(name, func(t *testing.T) {
			w := &workload.Workload{Meta: workload.Meta{Ref: test.workload}}
			wantEqual(t, inv.Owns(w, podOf(test.controller)), test.want)
		})
	}
}

func TestWorkloadBehind(t *testing.T) {
	deployment := deploymentAt(1)
	revision := revisionOf(web, "web-1", 1)
	serviceScale := serviceScaleOf(web, "web")
	unselected := podOf(revision.Ref)
	unselected.Labels = nil
	bare := &workload.Pod{Meta: metaOf(workload.PodKind, "bare")}
	for name, test := range map[string]struct {
		asked  workload.Object
		others objects
		want   workload.Ref
	}{
		"a workload":                            {deployment, nil, web},
		"an HPA":                                {hpaOf(web, "hpa"), nil, web},
		"an HPA of a ServiceScale":              {hpaOf(serviceScale.Ref, "hpa"), objects{serviceScale}, web},
		"a revision":                            {revision, objects{deployment}, web},
		"a revision whose owner was not read":   {revision, nil, revision.Ref},
		"a pod":                                 {podOf(revision.Ref), objects{revision, deployment}, web},
		"a pod whose ReplicaSet was not read":   {podOf(revision.Ref), objects{deployment}, web},
		"and that the namesake does not select": {unselected, objects{deployment}, revision.Ref},
		"a pod with no controller":              {bare, objects{deployment}, bare.Ref},
	} {
		t.Run(name, func(t *testing.T) {
			inv := inventoryOf(fromCluster, test.others...)
			inv.Put(test.asked)
			wantEqual(t, inv.WorkloadBehind(test.asked.Metadata().Ref), test.want)
		})
	}
}
