package inventory

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestPutAndDeleteKeepTheIndexesInStep(t *testing.T) {
	inv := inventoryOf(fromCluster, hpaOf(web, "hpa"))
	retargeted := hpaOf(api, "hpa")

	inv.Put(retargeted)
	wantNames(t, inv.Autoscalers(web))
	wantNames(t, inv.Autoscalers(api), "hpa")
	wantNames(t, inv.AutoscalersOfName(workload.StatefulSet.Ref("shop", "api")), "hpa")

	inv.Put(undecodable(retargeted.Ref, workload.Ref{}))
	wantNames(t, inv.Autoscalers(api))
	wantEqual(t, inv.Refs(workload.HPAKind.Matches), []workload.Ref{retargeted.Ref})

	inv.Delete(retargeted.Ref)
	wantEqual(t, inv.Refs(workload.HPAKind.Matches), nil)
	wantEqual(t, len(inv.attached)+len(inv.byTargetName), 0)
}

func TestReplicaSetsAreTheOwnersOwnOldestFirst(t *testing.T) {
	deployment := deploymentAt(1)
	deployment.UID = "now"
	revision := func(name string, ownerUID types.UID, created int64) *workload.Workload {
		rs := revisionOf(web, name, 0)
		rs.Controller.UID = ownerUID
		rs.Created = time.Unix(created, 0)
		return rs
	}
	inv := inventoryOf(fromCluster,
		revision("new", "now", 3),
		revision("old", "now", 1),
		revision("without-uid", "", 2),
		revision("of-a-namesake", "before", 1),
		revisionOf(api, "of-another", 0),
	)
	wantNames(t, inv.ReplicaSets(deployment), "old", "without-uid", "new")
}

func TestTheOldestStoredServiceScaleActs(t *testing.T) {
	older := serviceScaleOf(web, "older")
	older.Created = time.Unix(1, 0)
	newer := serviceScaleOf(web, "newer")
	newer.Created = time.Unix(2, 0)
	inv := inventoryOf(fromFiles, serviceScaleOf(web, "manifest"), newer, older)

	wantNames(t, inv.ServiceScales(web), "older", "newer", "manifest")
	wantEqual(t, inv.ServiceScale(web).Name, "older")
	wantEqual(t, inv.ServiceScale(newer.Ref).Name, "newer")
}

func TestASubsetHasAllThatIsAttachedToItsWorkload(t *testing.T) {
	serviceScale := serviceScaleOf(web, "intents")
	inv := inventoryOf(fromCluster,
		deploymentAt(1), revisionOf(web, "web-1", 1), serviceScale,
		hpaOf(web, "direct"), hpaOf(serviceScale.Ref, "through"), hpaOf(api, "unrelated"),
	)
	subset := inv.Subset(web)

	wantNames(t, All[workload.Object](subset), "direct", "intents", "through", "web", "web-1")
	wantNames(t, subset.AutoscalersOf(web), "direct", "through")
	wantEqual(t, subset.Workloads(), []workload.Ref{web})
}

func TestEventsAreInOrderAndLeaveOutThoseOfANamesake(t *testing.T) {
	event := func(name string, aboutUID types.UID, second int64) *workload.Event {
		return &workload.Event{Meta: metaOf(workload.EventKind, name), About: web, AboutUID: aboutUID, Time: time.Unix(second, 0)}
	}
	inv := inventoryOf(fromCluster,
		event("a.0000000000000002", "now", 1),
		event("b.0000000000000001", "now", 1),
		event("c.0000000000000000", "", 2),
		event("d.0000000000000003", "before", 1),
	)
	events := inv.Events(&workload.Meta{Ref: web, UID: "now"})
	wantNames(t, events, "b.0000000000000001", "a.0000000000000002", "c.0000000000000000")
}

func TestGitOps(t *testing.T) {
	for name, test := range map[string]struct {
		askedNamespace string
		manages        map[workload.Ref]workload.SyncStatus
		isFound        bool
	}{
		"in its namespace":          {askedNamespace: "shop", isFound: true},
		"in any namespace":          {isFound: true},
		"in another namespace":      {askedNamespace: "other"},
		"it lists the workload":     {manages: map[workload.Ref]workload.SyncStatus{api: "", web: ""}, isFound: true},
		"it lists another workload": {manages: map[workload.Ref]workload.SyncStatus{api: ""}},
	} {
		t.Run(name, func(t *testing.T) {
			inv := inventoryOf(fromCluster, &workload.GitOps{Meta: metaOf(workload.ApplicationKind, "app"), Resources: test.manages})
			found := inv.GitOps(workload.ApplicationKind.Ref(test.askedNamespace, "app"), web)
			wantEqual(t, found != nil, test.isFound)
		})
	}
}
