//go:build released

// Package released runs an earlier release beside this checkout's build, on one
// cluster, as on two laptops. Run it with "make test-released".
package released

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

var released = flag.String("released", "", "the release's binary")

const web, api = "deployment/web", "deployment/api"

// stage has web, with 4 pods, and api, with 3 under an HPA of 2 to 10.
type stage struct {
	*rig.Namespace
	t          *testing.T
	old, today *rig.User
}

func newStage(t *testing.T, cluster *rig.Cluster) *stage {
	t.Helper()
	ns := cluster.Parallel(t)
	ns.Create(rig.Deployment("web", 4), rig.Deployment("api", 3), rig.HPA("api", 2, 10))
	ns.WaitRollout("web")
	ns.WaitRollout("api")
	return &stage{Namespace: ns, t: t, old: ns.WithPlugin(*released), today: ns.User}
}

func (s *stage) must(user *rig.User, lines ...string) {
	s.t.Helper()
	for _, line := range lines {
		user.Do(line + " -n " + s.Name).WantExit(0)
	}
}

func (s *stage) plan(name string, percent int) string {
	s.t.Helper()
	path := filepath.Join(s.t.TempDir(), "plan.yaml")
	plan := fmt.Appendf(nil, "{apiVersion: %s, kind: FailoverPlan, metadata: {name: %s}, spec: {tiers: [{selector: app, percent: %d}]}}", v1alpha1.APIVersion, name, percent)
	rig.Check(s.t, os.WriteFile(path, plan, 0o600))
	return path
}

func (s *stage) hpa() autoscalingv2.HorizontalPodAutoscalerSpec {
	return rig.Get[autoscalingv2.HorizontalPodAutoscaler](s.Namespace, "hpa/api").Spec
}

// state is all that one release must not change under the other.
type state struct {
	Counts      []int32
	HPA         autoscalingv2.HorizontalPodAutoscalerSpec
	Annotations []map[string]string
	Specs       []v1alpha1.ServiceScaleSpec
}

func (s *stage) state() state {
	now := state{Counts: []int32{s.Replicas(web), s.Replicas(api)}, HPA: s.hpa()}
	for _, ref := range []string{web, "hpa/api", "servicescale/web", "servicescale/api"} {
		now.Annotations = append(now.Annotations, rig.Get[metav1.PartialObjectMetadata](s.Namespace, ref).Annotations)
	}
	now.Specs = append(now.Specs, s.ServiceScale("web").Spec, s.ServiceScale("api").Spec)
	return now
}

// wantUnharmedBy runs every command that is not meant to change anything, and then the controller.
func (s *stage) wantUnharmedBy(user *rig.User) {
	s.t.Helper()
	before := s.state()
	s.must(user, "get", "explain web", "explain api", "heal", "apply web", "wait web")
	// The release finds no baseline for steered bounds, and says so.
	if result := user.Do("apply api"); result.ExitCode > 1 {
		s.t.Error(result)
	}
	controller := user.Start("controller", "-n", s.Name, "--heal=all")
	controller.WaitOutput("Leading")
	rig.Consistently(s.t, 3*time.Second, func() error { rig.WantEqual(s.t, "the objects", s.state(), before); return nil })
	controller.Signal(os.Interrupt)
	controller.Wait().WantExit(0)
}

func TestSideBySide(t *testing.T) {
	if *released == "" {
		t.Fatal(`run this with "make test-released"`)
	}
	for _, crd := range []string{"released", "today's", "today's, with the guard"} {
		t.Run(crd, func(t *testing.T) {
			cluster := (&rig.Cluster{NoCRDs: true}).Start(t)
			ns := cluster.Namespace(t)
			ns.WithPlugin(*released).Do("install").WantExit(0)
			if crd == "today's" {
				ns.Do("install").WantExit(0)
			} else if crd != "released" {
				ns.Do("install --guard deny").WantExit(0)
			}
			for name, test := range map[string]func(*stage){
				"today's build leaves the release's objects": todayAfterRelease, "the release leaves today's objects": releaseAfterToday,
				"each ends the other's failover": crossedFailovers, "the release's controller": releasedController, "recordings": recordings,
			} {
				t.Run(name, func(t *testing.T) { test(newStage(t, cluster)) })
			}
		})
	}
}

func todayAfterRelease(s *stage) {
	s.must(s.old, "adopt web", "adopt api --autoscaler --yes", "set web --intent sale --add 1 --for 1h", "failover --wait "+s.plan("west", 200))
	s.wantUnharmedBy(s.today)
	s.must(s.today, "history", "failback west", "unset web --intent sale --wait", "release web", "release api")
	s.WantReplicas(web, 4)
	rig.WantEqual(s.t, "the HPA's target", s.hpa().ScaleTargetRef.Kind, "Deployment")
}

func releaseAfterToday(s *stage) {
	s.must(s.today, "set web --intent sale --at-least 5 --adopt --wait", "set api --intent sale --at-least 4 --adopt --wait", "failover --reason drill --for 1h --wait "+s.plan("west", 200))
	rig.WantEqual(s.t, "the minimum", *s.hpa().MinReplicas, 8)
	s.wantUnharmedBy(s.old)

	sale := s.ServiceScale("web").Spec.Intents["sale"]
	s.old.WantChange(0, "set web --pin 6", apply.Scaled, 8, 6)
	rig.WantEqual(s.t, "today's intent, after an edit of another", s.ServiceScale("web").Spec.Intents["sale"], sale)

	s.must(s.today, "failback west", "unset api --intent sale")
	rig.WantEqual(s.t, "the minimum", *s.hpa().MinReplicas, 2)
}

func crossedFailovers(s *stage) {
	s.must(s.today, "failover --adopt --wait "+s.plan("west", 200))
	// It removes both intents, and cannot restore bounds.
	if result := s.old.Do("failback west -n " + s.Name); result.ExitCode > 1 {
		s.t.Fatal(result)
	}
	s.WantReplicas(web, 4)
	s.WantReplicas(api, 6)
	s.must(s.today, "failback west")
	rig.WantEqual(s.t, "the minimum", *s.hpa().MinReplicas, 2)

	s.must(s.old, "failover -l app=web "+s.plan("east", 50))
	s.must(s.today, "failover -l app=web "+s.plan("east", 50))
	s.WantReplicas(web, 2)
	s.must(s.today, "failback east")
	s.WantReplicas(web, 4)
}

func releasedController(s *stage) {
	s.old.Start("controller", "-n", s.Name).WaitOutput("Leading")
	s.must(s.today, "adopt web", "set web --pin 6 --reconcile=false --wait")
	s.today.Do("set api --intent sale --at-least 5 --adopt").WantExit(0).WantStderr("controller")
	rig.Consistently(s.t, 3*time.Second, func() error {
		if counts, least := s.state().Counts, *s.hpa().MinReplicas; counts[0] != 6 || counts[1] != 5 || least != 5 {
			return fmt.Errorf("the counts are %v, and the minimum is %d", counts, least)
		}
		return nil
	})
}

func recordings(s *stage) {
	for i, users := range [][2]*rig.User{{s.old, s.today}, {s.today, s.old}} {
		path, count := filepath.Join(s.t.TempDir(), "recording.jsonl"), 7+i
		watch := users[0].Start("watch", "-o", "json", "--record", path)
		rig.Eventually(s.t, func() error {
			if recorded, err := os.ReadFile(path); len(recorded) == 0 {
				return errors.Join(errors.New("nothing is recorded"), err)
			}
			return nil
		})
		s.must(s.today, "adopt web", fmt.Sprint("set web --pin ", count))
		watch.WaitOutput(fmt.Sprintf(`"to":%d`, count))
		watch.Signal(os.Interrupt)
		watch.Wait()
		users[1].Run("watch", "--replay", path, "-o", "json").WantExit(0).WantStdout(fmt.Sprintf(`"to":%d`, count))
	}
}
