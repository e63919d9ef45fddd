package soak

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/history"
	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// glance is the pause between looks at the recording, which cost no request.
const glance = 20 * time.Millisecond

// trial is one schedule under way in a namespace of its own.
type trial struct {
	*soak
	*schedule
	t      *testing.T
	ns     *rig.Namespace
	actors []*actor
	// storm ends when the faults stop.
	storm context.Context

	mu       sync.Mutex
	commands []history.Command
	notes    []string
}

// run returns the violations, and an account of what led to them.
func (s *soak) run(t *testing.T, seed uint64) ([]history.Violation, string) {
	r := &trial{soak: s, schedule: newSchedule(seed), t: t}
	func() {
		s.serverUp.RLock()
		defer s.serverUp.RUnlock()
		r.ns = cluster.Namespace(t)
	}()
	storm, calm := context.WithCancel(t.Context())
	defer calm()
	r.storm = storm
	defer s.recorder.record(r.ns.Name, r.skew)()
	r.stage()

	controlling, stopController := context.WithCancel(t.Context())
	var background, scripts sync.WaitGroup
	defer background.Wait()
	defer stopController()
	controller := r.newActor()
	control := sync.OnceFunc(func() { background.Go(func() { controller.control(controlling) }) })
	if r.hasController {
		control()
		background.Go(controller.disturbWatches)
	}
	for _, script := range r.scripts {
		orchestrator := r.newActor()
		scripts.Go(func() {
			for _, step := range script {
				orchestrator.perform(step)
			}
		})
	}
	scripts.Go(r.meddle)
	scripts.Go(r.runNeighbours)
	scripts.Go(r.runPeople)
	scripts.Wait()
	// Most drift that is planted earlier is wiped by the next scale.
	if r.faults[plantedDrift] && r.plantDrift(web) {
		r.fired.add(plantedDrift, 1)
	}
	calm()
	for _, failback := range r.failbacks {
		r.newActor().perform(failback)
	}
	if r.hasIdleLease {
		r.insist("give up the Lease", r.deleteLeases)
	}
	control()
	r.finish()

	h := r.settle()
	if len(h.Unsettled()) == 0 && r.scaleAtRest() {
		h = r.settle()
	}
	stopController()
	background.Wait()
	r.count(h)
	return h.Check(), r.account(h)
}

// stage leaves the targets ready and adopted. Those with a stated steady are not yet reconciled.
func (r *trial) stage() {
	names := r.adopted()
	for _, name := range names {
		if !r.isRecorded[name] {
			r.createScale(name)
		}
	}
	if r.hasLegacy {
		names = append(names, legacy)
	}
	for _, name := range names {
		r.createTarget(name, firstCount)
	}
	if r.hasAPI {
		r.applyHPA(history.Bounds{Min: 1, Max: 4}, "created")
	}
	r.admit()
	for _, name := range names {
		rig.Eventually(r.t, func() error {
			if !slices.ContainsFunc(r.objects(), func(o history.Object) bool { return o.ReadyReplicas > 0 && o.Name == name }) {
				return fmt.Errorf("%s has no ready pod", name)
			}
			return nil
		})
		if r.isRecorded[name] {
			r.adopt(name)
		}
	}
	if r.hasIdleLease {
		r.holdLease()
	}
	if r.hasLegacy {
		r.plantDrift(legacy)
		r.rollOut(legacy, rig.NextImage)
	}
	r.ns.SetKubelet(kubelet.Policy{ReadyAfter: r.readyAfter})
}

// settle returns the history once nothing more is to come, or when patience runs out.
func (r *trial) settle() *history.History {
	deadline := time.Now().Add(rig.Timeout)
	for calmSince := time.Now(); ; time.Sleep(10 * glance) {
		r.promote()
		r.wakeStatefulSet()
		h := &history.History{Commands: r.commands, End: time.Now().Add(r.skew), Load: r.load}
		if r.faults[countChanged] {
			h.Admitted = map[int32]int32{r.disliked: r.disliked - 1}
		}
		var err error
		h.Objects, err = r.recorder.all(r.t.Context(), r.ns.Name)
		rig.Check(r.t, err)
		lastWrite := calmSince
		for _, a := range r.actors {
			for _, write := range a.proxy.Log(faultproxy.Writes) {
				if write.Resource != "leases" && write.Start.After(lastWrite) {
					lastWrite = write.Start
				}
			}
		}
		h.LastWrite = lastWrite.Add(r.skew)
		if len(h.Unsettled()) == 0 || time.Now().After(deadline) {
			return h
		}
	}
}

func (r *trial) objects() []history.Object { return r.recorder.soFar(r.ns.Name) }

func (r *trial) moment() history.Moment {
	revision, err := r.recorder.now(r.t.Context())
	if err != nil {
		r.t.Error(err)
	}
	return history.Moment{Revision: revision, Time: time.Now().Add(r.skew)}
}

func (r *trial) note(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notes = append(r.notes, strings.TrimSpace(fmt.Sprintf(format, args...)))
}

// What the invariants speak of. A run with none of one has not tested its invariant.
const (
	seenEdits        = "acknowledged edits"
	seenWrites       = "writes of a target"
	seenStatuses     = "statuses that say Succeeded"
	seenSuccesses    = "commands' reports of Succeeded"
	seenRepairs      = "repairs"
	seenBounds       = "writes of an HPA"
	seenClaims       = "deleted claims"
	seenReports      = "reported counts"
	seenOverlaps     = "versions with two failovers"
	seenScalesAtRest = "owners' scales at rest"
)

func (r *trial) count(h *history.History) {
	for c, n := range h.Cases() {
		r.seen.add(string(c), n)
	}
	for _, c := range h.Commands {
		r.seen.add(seenSuccesses, len(c.Successes))
		r.seen.add(seenReports, len(c.Reports))
		for _, edit := range c.Edits {
			if edit.Acknowledged {
				r.seen.add(seenEdits, 1)
			}
		}
	}
	deletedClaims := map[string]bool{}
	for _, o := range h.Objects {
		_, west := o.Spec.Intents["failover-west"]
		if _, east := o.Spec.Intents["failover-east"]; west && east {
			r.seen.add(seenOverlaps, 1)
		}
		switch {
		case o.Kind == history.Claim && o.Deleted:
			deletedClaims[o.UID] = true
		case o.ByProduct && o.Kind == history.HPA:
			r.seen.add(seenBounds, 1)
		case o.ByProduct && o.Kind == history.ReplicaSet:
			r.seen.add(seenRepairs, 1)
		case o.ByProduct:
			r.seen.add(seenWrites, 1)
		case o.Status.WorkflowStatus == v1alpha1.WorkflowSucceeded && o.Status.ObservedGeneration == o.Generation && !o.Deleted:
			r.seen.add(seenStatuses, 1)
		}
	}
	r.seen.add(seenClaims, len(deletedClaims))
}

func (r *trial) account(h *history.History) string {
	return strings.Join(r.notes, "\n") + "\n" + h.Transcript()
}

// sleep reports whether ctx is still live.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
