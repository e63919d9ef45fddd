package owners

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// A ReplicaSet keeps the annotations that its Deployment had, and "kubectl rollout undo" copies them back.

// createForRollouts creates deployment/web of 1, with a surge that lets any rollout here end in one step.
func (f *fixture) createForRollouts() {
	f.t.Helper()
	deployment := rig.Deployment("web", 1)
	deployment.Spec.Strategy = rig.RollingUpdate(4, 0)
	f.Create(deployment)
}

// rollOut leaves the present annotations on an old ReplicaSet.
func (f *fixture) rollOut() {
	f.t.Helper()
	f.WaitRollout("web")
	f.SetImage(web, rig.NextImage)
	f.WaitRollout("web")
}

func (f *fixture) undo() {
	f.t.Helper()
	f.Kubectl("rollout", "undo", web).WantExit(0)
	f.WaitRollout("web")
}

func TestUndoAtRestBringsNoIntentBack(t *testing.T) {
	t.Parallel()
	// At 3, the old annotations claim the very count that a person has set.
	for name, count := range map[string]int32{"as it was left": 1, "scaled to the old count": 3} {
		t.Run(name, func(t *testing.T) {
			withAndWithoutController(t, func(f *fixture) {
				f.createForRollouts()
				f.must("set web --adopt --pin 3")
				f.rollOut()
				f.must("unset web --intent pin")
				f.Scale(web, count)
				f.undo()
				f.wantAtRest(count)
				f.wantSteady(count)
			})
		})
	}
}

func TestUndoDoesNotMakeAPersonsStopOurs(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.createForRollouts()
		f.must("set web --adopt --pin 0")
		f.rollOut()
		f.must("unset web --intent pin")
		f.Scale(web, 0)
		f.undo()
		f.wantAtRest(0)
	})
}

func TestUndoUnderAnIntentKeepsTheWayBack(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]string{"no annotations": "adopt web", "old annotations": "set web --adopt --pin 2"} {
		t.Run(name, func(t *testing.T) {
			withAndWithoutController(t, func(f *fixture) {
				f.createForRollouts()
				f.must(before)
				f.rollOut()
				f.must("set web --pin 3")
				f.undo()
				f.must("unset web --intent pin")
				f.wantAtRest(1)
			})
		})
	}
}

func TestUndoDoesNotMakeAPersonsCountOurs(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.createForRollouts()
		f.must("set web --adopt --pin 3")
		f.rollOut()
		f.must("set web --pin 2")
		f.Scale(web, 3)
		f.undo()
		f.wantWithheld(overwriteWithheld, 3)
		if cluster.HasHold() {
			// The hold kept the annotations through the undo, so the 3 is still known to be over the pin's count.
			f.wantSkipped("unset web --intent pin", overwriteWithheld, 3)
			return
		}
		f.must("unset web --intent pin")
		f.wantAtRest(3)
	})
}

func TestUndoDoesNotLoseARaisedCount(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.createForRollouts()
		f.must("set web --adopt --pin 2")
		f.rollOut()
		f.Scale(web, 3)
		f.must("set web --pin 4")
		f.undo()
		f.Do("unset web --intent pin").WantExit(1)
		f.WantReplicas(web, 3)
	})
}

func TestUndoDoesNotBringBackARaisedCountThatWasOverwritten(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.createForRollouts()
		f.must("set web --adopt --pin 2")
		f.Scale(web, 3)
		f.must("set web --pin 4")
		f.rollOut()
		f.must("set web --pin 2 --overwrite")
		f.undo()
		f.wantHeld(2)
		f.must("unset web --intent pin")
		f.wantAtRest(1)
	})
}
