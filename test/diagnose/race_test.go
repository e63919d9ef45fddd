package diagnose

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// One writer scales and another rolls out. With maxSurge 0 a rollout passes
// through the states in which a scale leaves an annotation behind.
func TestHealKeepsUpWithRacingWriters(t *testing.T) {
	const fleet, writes = 20, 60
	ns := cluster.Parallel(t)
	name := func(i int) string { return fmt.Sprintf("web-%d", i) }
	// The race leaves drift only by luck, so one starts with it.
	ns.Latent(name(0))
	for i := 1; i < fleet; i++ {
		ns.Create(withStrategy(rig.Deployment(name(i), 2), 0, 1))
	}
	user, proxy := ns.Proxied()
	healing := user.Start("heal", "--every", "1s")
	healing.WaitOutput("Healed")

	var writers errgroup.Group
	write := func(seed uint64, patch func(*rand.Rand, int) string) {
		writers.Go(func() error {
			random := rand.New(rand.NewPCG(seed, 0))
			pace := time.Tick(40 * time.Millisecond)
			for i := range writes {
				<-pace
				// Both writers work through the fleet in step, so that they meet.
				_, err := ns.Client.AppsV1().Deployments(ns.Name).Patch(t.Context(), name(i%fleet),
					types.StrategicMergePatchType, []byte(patch(random, i)), metav1.PatchOptions{})
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	write(1, func(random *rand.Rand, _ int) string {
		return fmt.Sprintf(`{"spec":{"replicas":%d}}`, 1+random.IntN(3))
	})
	write(2, func(_ *rand.Rand, i int) string {
		return fmt.Sprintf(`{"spec":{"template":{"spec":{"containers":[{"name":"app","image":"app:r%d"}]}}}}`, i)
	})
	rig.Check(t, writers.Wait())

	for i := range fleet {
		ns.WaitRollout(name(i))
		d := ns.Deployment(name(i))
		want := map[string]int{d.Spec.Template.Spec.Containers[0].Image: int(*d.Spec.Replicas)}
		rig.Eventually(t, func() error {
			if got := images(ns, name(i)); fmt.Sprint(got) != fmt.Sprint(want) {
				return fmt.Errorf("%s runs %v, want %v", name(i), got, want)
			}
			return nil
		})
	}
	awaitRounds(t, proxy, 2)
	ns.Run("heal", "--dry-run", "--exit-code").WantExit(0)
	proxy.ResetLog()
	awaitRounds(t, proxy, 2)
	rig.WantNoWrites(t, proxy)
	healing.Signal(os.Interrupt)
	result := healing.Wait().WantExit(0)
	rig.WantEqual(t, "stderr", result.Stderr, "")
	t.Logf("%d repairs", strings.Count(result.Stdout, "Healed"))
}
