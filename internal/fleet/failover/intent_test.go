package failover

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

type intents = map[string]v1alpha1.Intent

func scaleWith(all intents) *workload.ServiceScale {
	return &workload.ServiceScale{Spec: v1alpha1.ServiceScaleSpec{
		TargetRef: v1alpha1.TargetRef{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}, Intents: all,
	}}
}

func replicas(n int32) v1alpha1.Intent { return v1alpha1.Intent{Replicas: &n} }

func TestIntentFor(t *testing.T) {
	now := time.Unix(1e9, 0)
	stored := intent.FailoverLimit(200, 8)
	expired := stored
	expired.ExpiresAt = new(metav1.NewTime(now))
	doubled := v1alpha1.Intent{Percent: new(int32(200))}
	for name, c := range map[string]struct {
		intents intents
		percent int32
		want    string
		warns   bool
	}{
		"steady":                       {intents{"steady": replicas(10)}, 200, "200%", false},
		"autoscaled growth":            {intents{"autoscaler": replicas(8)}, 200, "at least 16", false},
		"autoscaled shrink rounds up":  {intents{"autoscaler": replicas(5)}, 25, "at most 2", false},
		"autoscaled above a baseline":  {intents{"steady": replicas(10), "autoscaler": replicas(14)}, 50, "at most 7", false},
		"an idle one can still start":  {intents{"autoscaler": replicas(0)}, 50, "at most 1", false},
		"second run":                   {intents{"autoscaler": replicas(16), "f": stored}, 200, "at least 16", false},
		"another failover has ended":   {intents{"autoscaler": replicas(32), "f": stored}, 200, "at least 16", false},
		"another failover is in force": {intents{"autoscaler": replicas(16), "g": stored}, 50, "at most 4", false},
		"percent edited":               {intents{"autoscaler": replicas(16), "f": stored}, 300, "at least 24", false},
		"percent edited into a shrink": {intents{"autoscaler": replicas(16), "f": stored}, 50, "at most 4", false},
		"set by someone else":          {intents{"autoscaler": replicas(16), "f": {AtLeast: new(int32(30))}}, 200, "at least 30", true},
		"an earlier one has expired":   {intents{"autoscaler": replicas(3), "f": expired}, 200, "at least 6", false},
		"autoscaled since":             {intents{"steady": replicas(4), "autoscaler": replicas(8), "f": doubled}, 200, "200%", false},
		"a percent with no baseline":   {intents{"autoscaler": replicas(8), "f": doubled}, 200, "at least 16", false},
		"no longer autoscaled":         {intents{"steady": replicas(8), "f": stored}, 200, "200%", false},
	} {
		t.Run(name, func(t *testing.T) {
			in, warning := intentFor(inventory.New(inventory.Origin{}, now), scaleWith(c.intents), "f", c.percent)
			if got := intent.Describe(in); got != c.want || (warning != "") != c.warns {
				t.Errorf("got %s and warning %q, want %s", got, warning, c.want)
			}
		})
	}
}

// movedHPA returns HPA web with bounds that intents have moved from its own of 2 to 40.
// more is further fields of its record.
func movedHPA(minimum, maximum int, more string) string {
	return fmt.Sprintf(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler,
 metadata: {name: web, annotations: {servicescale.dev/bounds: '{"own":{"min":2,"max":40},"written":{"min":%d,"max":%d}%s}'}},
 spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: %[1]d, maxReplicas: %[2]d}}`, minimum, maximum, more)
}

func TestAnExpiredFailoverWhoseBoundsRemainIsNotCompounded(t *testing.T) {
	const expired = "expiresAt: '2001-01-01T00:00:00Z'"
	const doubled = "{atLeast: 16, reason: 200% of 8 at failover, " + expired + "}"
	for name, c := range map[string]struct {
		hpa, intents string
		live         int
		percent      int32
		want         string
	}{
		"a floor":              {movedHPA(16, 40, ""), "failover-f: " + doubled, 16, 200, "at least 16"},
		"another failover's":   {movedHPA(16, 40, ""), "failover-g: " + doubled, 16, 300, "at least 24"},
		"a cap":                {movedHPA(2, 4, ""), "failover-f: {atMost: 4, reason: 50% of 8 at failover, " + expired + "}", 4, 50, "at most 4"},
		"a stop":               {movedHPA(2, 40, `,"stoppedFrom":8`), "failover-f: {atMost: 0, reason: 0% of 8 at failover, " + expired + "}", 0, 50, "at most 4"},
		"restored since":       {movedHPA(2, 40, ""), "failover-f: " + doubled, 3, 200, "at least 6"},
		"moved by another":     {movedHPA(5, 40, ""), "sale: {atLeast: 5}, failover-f: " + doubled, 5, 200, "at least 10"},
		"another has ended so": {movedHPA(5, 40, ""), "sale: {atLeast: 5, expiresAt: '2002-01-01T00:00:00Z'}, failover-f: " + doubled, 5, 200, "at least 10"},
	} {
		t.Run(name, func(t *testing.T) {
			view := load(t, deployment("web", "0", c.live), c.hpa, serviceScale("web", "intents: {"+c.intents+"}", 2, 2))
			view.SetNow(time.Unix(2e9, 0))
			in, _ := intentFor(view, view.ServiceScale(workload.Deployment.Ref("default", "web")), "failover-f", c.percent)
			if got := intent.Describe(in); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestRunsNeverCompound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		counts := rapid.Int32Range(0, 500)
		percents := rapid.Int32Range(0, 1000)
		original := counts.Draw(t, "count")
		serviceScale := scaleWith(intents{"autoscaler": replicas(original)})
		for _, percent := range rapid.SliceOfN(percents, 1, 5).Draw(t, "runs") {
			in, _ := intentFor(inventory.New(inventory.Origin{}, time.Time{}), serviceScale, "f", percent)
			want := fmt.Sprint("at least ", (original*percent+99)/100)
			if percent < 100 {
				want = fmt.Sprint("at most ", max((original*percent+99)/100, min(percent, 1)))
			}
			if got := intent.Describe(in); got != want {
				t.Fatalf("%d%% of %d gave %s", percent, original, got)
			}
			serviceScale = scaleWith(intents{"autoscaler": replicas(counts.Draw(t, "autoscaled to")), "f": in})
		}
	})
}
