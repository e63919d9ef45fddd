package nextapply

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestTheRevisionThatWasLastApplied(t *testing.T) {
	type revisions = []*workload.HelmRevision
	ref := web(3).Ref
	// Revision N is stored in minute N.
	revision := func(number int32, status string) *workload.HelmRevision {
		r := &workload.HelmRevision{Release: "shop", Number: number, Status: status, Workloads: map[workload.Ref]workload.Rendered{ref: {}}}
		r.Ref = workload.HelmRevisionKind.Ref("shop", strconv.Itoa(int(number)))
		r.Created = time.Unix(int64(number)*60, 0)
		return r
	}
	rendering := func(workloads map[workload.Ref]workload.Rendered, r *workload.HelmRevision) *workload.HelmRevision {
		r.Workloads = workloads
		return r
	}
	inConflict := map[workload.Ref]workload.Rendered{ref: {Conflict: "kubectl"}}
	nothing := map[workload.Ref]workload.Rendered{}
	for name, test := range map[string]struct {
		revisions revisions
		// writtenAt is the second of Helm's last write.
		writtenAt int64
		// want is nil for an error.
		want []int32
	}{
		"deployed":                    {revisions{revision(2, "failed"), revision(3, "deployed")}, 0, []int32{3}},
		"failed, and may have run":    {revisions{revision(2, "deployed"), revision(3, "failed")}, 121, []int32{3, 2}},
		"failed after its write":      {revisions{revision(2, "deployed"), revision(3, "failed")}, 181, []int32{3}},
		"failed with a conflict":      {revisions{revision(2, "deployed"), rendering(inConflict, revision(3, "failed"))}, 0, []int32{2}},
		"failed, without the object":  {revisions{revision(2, "deployed"), rendering(nothing, revision(3, "failed"))}, 0, []int32{2}},
		"pending":                     {revisions{revision(2, "deployed"), revision(3, "failed"), revision(4, "pending-upgrade")}, 0, []int32{4, 3, 2}},
		"an install that failed":      {revisions{revision(1, "failed")}, 0, []int32{1}},
		"a rollback that failed":      {revisions{revision(2, "superseded"), revision(3, "failed")}, 0, []int32{3, 2}},
		"both upgrade and rollback":   {revisions{revision(2, "deployed"), revision(3, "superseded"), revision(4, "failed")}, 0, []int32{4, 3, 2}},
		"none was read":               {nil, 0, nil},
		"the one before was not read": {revisions{revision(3, "failed")}, 0, nil},
		"one between was not read":    {revisions{revision(2, "deployed"), revision(4, "failed")}, 0, nil},
		"the newest is unreadable":    {revisions{revision(2, "deployed"), rendering(nil, revision(3, "failed"))}, 0, nil},
		"no longer in the chart":      {revisions{rendering(nothing, revision(2, "deployed"))}, 0, nil},
	} {
		w := web(3, owner{Manager: "helm", Time: time.Unix(test.writtenAt, 0)})
		w.Annotations = map[string]string{"meta.helm.sh/release-name": "shop"}
		inv := emptyInventory()
		inv.Put(w)
		for _, r := range test.revisions {
			inv.Put(r)
		}
		applied, err := LastAppliedRevision(inv.Subset(ref), w)
		var got []int32
		if err == nil {
			for _, r := range slices.Concat(revisions{applied.Revision}, applied.OrEarlier) {
				got = append(got, r.Number)
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v and the error %v, want %v", name, got, err, test.want)
		}
	}

	if applied, err := LastAppliedRevision(emptyInventory(), web(3, byKubectl)); applied.Revision != nil || err != nil {
		t.Errorf("in no release: got %v and the error %v", applied, err)
	}
}

func TestARecordThatIsOlderThanHelmsWriteIsNotBelieved(t *testing.T) {
	for writtenAt, want := range map[int64]int32{60: 2, 61: 7} {
		w := web(7, owner{Manager: "helm", Time: time.Unix(writtenAt, 0)})
		w.Annotations = map[string]string{"meta.helm.sh/release-name": "shop"}
		revision := &workload.HelmRevision{Release: "shop", Number: 1, Status: "deployed"}
		revision.Workloads = map[workload.Ref]workload.Rendered{w.Ref: {Replicas: new(int32(2))}}
		revision.Ref = workload.HelmRevisionKind.Ref("shop", "shop.v1")
		revision.Updated = time.Unix(60, 0)
		inv := inventory.New(inventory.Origin{Live: true}, time.Time{})
		inv.Put(w, revision)
		if got := Manifests(inv, w)[0].Replicas; got != want {
			t.Errorf("written at %d: the chart has %d, want %d", writtenAt, got, want)
		}
	}
}
