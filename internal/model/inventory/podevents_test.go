package inventory

import (
	"strings"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestEventsOfPods(t *testing.T) {
	created := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	ofKind := func(ref workload.Ref) *workload.Workload {
		w := deploymentAt(1)
		w.Ref = ref
		w.Created = created
		if workload.MayRunPods(ref) {
			w.Generic = &workload.GenericState{}
		}
		return w
	}
	deployment := ofKind(web)
	cloneSet := ofKind(workload.CloneSet.Ref("shop", "web"))
	operated := ofKind(workload.Ref{Group: "example.com", Kind: "Database", Namespace: "shop", Name: "web"})
	statefulSet := ofKind(workload.StatefulSet.Ref("shop", "web"))
	statefulSet.Ordinals = &workload.Ordinals{}
	recreated := ofKind(web)
	recreated.Created = created.Add(time.Hour)

	revision := revisionOf(web, "web-7d9", 1)
	longName := strings.Repeat("w", 60)
	daemonSet := ofKind(workload.DaemonSetKind.Ref("shop", "web"))
	job := ofKind(workload.JobKind.Ref("shop", longName))
	named := func(name string, controller workload.Ref) *workload.Pod {
		pod := podOf(controller)
		pod.Name = name
		return pod
	}
	scaled := &workload.Event{
		Meta: metaOf(workload.EventKind, "scaled"), About: web,
		Reason: workload.ScalingReason, Message: "Scaled down replica set web-7d9 from 1 to 0",
	}
	for name, test := range map[string]struct {
		workload *workload.Workload
		others   objects
		pod      string
		want     bool
	}{
		"a pod that is gone":              {deployment, objects{revision}, "web-7d9-x2k9p", true},
		"another Deployment's":            {deployment, objects{revision}, "web-api-7d9-x2k9p", false},
		"from before the workload":        {recreated, objects{revision}, "web-7d9-x2k9p", false},
		"a name that was cut":             {deployment, objects{revisionOf(web, longName, 1)}, longName[:58] + "x2k9p", true},
		"a ReplicaSet that was deleted":   {deployment, objects{scaled}, "web-7d9-x2k9p", true},
		"a ReplicaSet that was not read":  {deployment, objects{named("web-7d9-bbbbb", revision.Ref)}, "web-7d9-x2k9p", true},
		"a pod of another controller":     {cloneSet, objects{named("web-x2k9p", api)}, "web-x2k9p", false},
		"a CloneSet's":                    {cloneSet, nil, "web-x2k9p", true},
		"an ordinal is not a CloneSet's":  {cloneSet, nil, "web-0", false},
		"a StatefulSet's":                 {statefulSet, nil, "web-12", true},
		"a suffix is not a StatefulSet's": {statefulSet, nil, "web-x2k9p", false},
		"an ordinal is not a DaemonSet's": {daemonSet, nil, "web-0", false},
		"a DaemonSet's":                   {daemonSet, nil, "web-x2k9p", true},
		"a Job's name that was cut":       {job, nil, longName[:58] + "x2k9p", true},
		"an operator's":                   {operated, objects{named("web-main-1", operated.Ref)}, "web-main-2", true},
	} {
		t.Run(name, func(t *testing.T) {
			event := &workload.Event{Meta: metaOf(workload.EventKind, "event"), Time: created.Add(time.Minute)}
			event.About = workload.PodKind.Ref("shop", test.pod)
			inv := inventoryOf(fromCluster, append(test.others, test.workload, event)...)
			wantEqual(t, len(inv.EventsOfPods(test.workload)) == 1, test.want)
		})
	}
}
