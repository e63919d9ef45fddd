package past

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func second(n int) time.Time { return start.Add(time.Duration(n) * time.Second) }

// write describes one version of a Deployment that was created at the start.
type write struct {
	event           watch.EventType
	name            string
	replicas, ready int32
	// updated is the newest time in managedFields, in seconds.
	updated int
	// unobserved is set until the controller has observed the spec.
	unobserved bool
	// manager, if set, owns the count since updated.
	manager string
}

// versionsOf numbers some writes in order. By default each modifies web.
func versionsOf(writes ...write) []mirror.Version {
	var versions []mirror.Version
	for i, written := range writes {
		w := &workload.Workload{Replicas: written.replicas, Observed: !written.unobserved}
		w.Ref = workload.Deployment.Ref("shop", cmp.Or(written.name, "web"))
		w.APIVersion = "apps/v1"
		w.ResourceVersion = strconv.Itoa(i + 1)
		w.Created = start
		w.Updated = second(written.updated)
		w.Ready = written.ready
		w.HasManagedFields = true
		if written.manager != "" {
			w.FieldOwners = []workload.FieldOwner{{Manager: written.manager, Time: w.Updated}}
		}
		versions = append(versions, mirror.Version{Object: w, Type: cmp.Or(written.event, watch.Modified)})
	}
	return versions
}

func TestWhenAVersionWasWritten(t *testing.T) {
	const now = 3600
	settled := write{replicas: 3, ready: 3, updated: 10}
	anonymousScale := write{replicas: 5, ready: 3, updated: 10, unobserved: true}
	// want is the time of each version in seconds, or "EARLIEST-LATEST".
	for name, test := range map[string]struct {
		writes []write
		want   string
	}{
		"a creation":                    {[]write{{event: watch.Added, replicas: 3, updated: 5}}, "0"},
		"a write with a time":           {[]write{settled, {replicas: 5, updated: 60, unobserved: true, manager: "ci"}}, "10 60"},
		"a write in the same second":    {[]write{settled, {replicas: 5, updated: 10, unobserved: true, manager: "ci"}}, "10 10"},
		"a status in the same second":   {[]write{{replicas: 3, ready: 2, updated: 10}, settled}, "10 10"},
		"a scale that was answered":     {[]write{settled, anonymousScale, {replicas: 5, ready: 3, updated: 60}}, "10 60 60"},
		"a scale that nothing answered": {[]write{settled, anonymousScale}, "10 10-3600"},
		"a deletion before another's write": {
			[]write{settled, {name: "cart", updated: 20}, {event: watch.Deleted, updated: 10}, {name: "cart", updated: 90}},
			"10 20 20-90 90",
		},
		"a time from before the write before": {
			[]write{settled, {name: "cart", updated: 100}, {replicas: 3, updated: 20}},
			"10 100 100-3600",
		},
	} {
		var times []string
		for _, v := range dateVersions(versionsOf(test.writes...), second(now)) {
			at := fmt.Sprint(v.at.Sub(start).Seconds())
			if !v.earliest.IsZero() {
				at = fmt.Sprint(v.earliest.Sub(start).Seconds(), "-", at)
			}
			times = append(times, at)
		}
		if got := strings.Join(times, " "); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
