package history

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
)

func TestASecondStatusInOneSecondIsNotDatedNow(t *testing.T) {
	version := func(sequence string, replicas, ready int32) mirror.Version {
		w := &workload.Workload{}
		w.ResourceVersion, w.Updated, w.Replicas, w.Ready, w.Observed, w.HasManagedFields = sequence, start, replicas, ready, true, true
		return mirror.Version{Object: w, Type: watch.Modified}
	}
	now := start.Add(time.Hour)
	all := date([]mirror.Version{version("1", 3, 2), version("2", 3, 3), version("3", 5, 3)}, now)
	if status := all[1]; !status.at.Equal(start) {
		t.Errorf("the last pod was ready at %s, want %s", status.at, start)
	}
	if scale := all[2]; !scale.at.Equal(now) || !scale.earliest.Equal(start) {
		t.Errorf("a scale that nothing answered was between %s and %s", scale.earliest, scale.at)
	}
}
