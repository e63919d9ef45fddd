package drift

import (
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestCollisions(t *testing.T) {
	// injected returns ReplicaSets of the given age that have the Deployment's template, each with a variable added.
	injected := func(age time.Duration, values ...string) (replicaSets []*workload.Workload) {
		for _, value := range values {
			made := rs("new", 1, "4", "5")
			made.Created = now.Add(-age)
			made.Template = template(`{"spec":{"containers":[{"name":"app","image":"new","env":[{"name":"X","value":"` + value + `"}]}]}}`)
			replicaSets = append(replicaSets, made)
		}
		return replicaSets
	}
	collided := func(d *workload.Workload) { d.Collisions = 2 }
	for name, test := range map[string]struct {
		deployment  *workload.Workload
		replicaSets []*workload.Workload
		want        bool
	}{
		"alike, however old":    {deployment(4, collided), injected(time.Hour, "a", "a", "a"), true},
		"unlike and recent":     {deployment(4, collided), injected(time.Minute, "a", "b", "c"), true},
		"unlike and old":        {deployment(4, collided), injected(time.Hour, "a", "b", "c"), false},
		"too few":               {deployment(4, collided), injected(0, "a", "a"), false},
		"no collision counted":  {deployment(4), injected(0, "a", "a", "a"), false},
		"paused":                {deployment(4, collided, paused), injected(0, "a", "a", "a"), false},
		"one has been accepted": {deployment(4, collided), append(injected(0, "a", "a", "a"), rs("new", 4, "4", "5")), false},
	} {
		difference, isColliding := NewFamily(test.deployment, test.replicaSets).Collisions(now)
		if isColliding != test.want {
			t.Errorf("%s: got %t", name, isColliding)
		}
		if isColliding && difference != "the variable X" {
			t.Errorf("%s: the difference is %q", name, difference)
		}
	}
}
