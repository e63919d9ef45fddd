package history

import (
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

func TestWhichOfTwoRevisionsWithOneCountMadeAChange(t *testing.T) {
	for apart, want := range map[time.Duration]int32{300 * time.Millisecond: 1, time.Minute: 2} {
		r := release{Workload: &workload.Workload{}}
		for i := range int32(2) {
			r.revisions = append(r.revisions, &workload.HelmRevision{
				Number: i + 1, Time: start.Add(time.Duration(i) * apart), Workloads: map[workload.Ref]workload.Rendered{{}: {Replicas: new(int32(20))}},
			})
		}
		e := &Entry{Time: Time{r.revisions[1].Time.Truncate(time.Second)}, To: new(int32(20)), Writer: &Writer{Basis: inspect.BasisRecorded, Manager: "helm"}}
		if r.name([]*Entry{e}); e.Writer.Revision != want {
			t.Errorf("%s apart: got revision %d, want %d", apart, e.Writer.Revision, want)
		}
	}
}
