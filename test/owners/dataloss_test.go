package owners

import (
	"fmt"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// withClaims creates statefulset/db, whose claims go with its pods, and returns a fixture about that.
func (f *fixture) withClaims(count int32) *fixture {
	f.t.Helper()
	needsKubernetes(f.t, 27)
	set := rig.WithClaims(rig.StatefulSet("db", count))
	set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
	f.Create(set)
	db := f.about("statefulset/db")
	db.waitClaims(count)
	return db
}

// pinnedAboveItsAutoscaler returns a fixture about statefulset/db, which a pin has taken to 3, past its HPA of 1 to 2.
func (f *fixture) pinnedAboveItsAutoscaler(flags string) *fixture {
	f.t.Helper()
	db := f.withClaims(2)
	hpa := rig.HPA("db", 1, 2)
	hpa.Spec.ScaleTargetRef.Kind = "StatefulSet"
	f.Create(hpa)
	db.must("set db --adopt --pin 3 " + flags)
	db.waitClaims(3)
	return db
}

// waitClaims waits for this many ready pods, and as many claims that are not being deleted.
func (f *fixture) waitClaims(count int32) {
	f.t.Helper()
	f.WaitReady(f.target, count)
	rig.Eventually(f.t, func() error {
		list, err := f.Client.CoreV1().PersistentVolumeClaims(f.Name).List(f.t.Context(), metav1.ListOptions{})
		if err != nil {
			return err
		}
		kept := slices.DeleteFunc(list.Items, func(claim corev1.PersistentVolumeClaim) bool { return claim.DeletionTimestamp != nil })
		if len(kept) != int(count) {
			return fmt.Errorf("there are %d claims, want %d", len(kept), count)
		}
		return nil
	})
}

func TestSetDeletesClaimsOnlyWithConsent(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		db := f.withClaims(2)
		db.must("adopt db")
		db.wantSkipped("set db --pin 1", dataLossWithheld, 2)
		db.wantSkipped("set db --pin 1 --overwrite --reconcile=false", dataLossWithheld, 2)
		db.wantSkipped(db.failoverTo("west", 50), dataLossWithheld, 2)
		db.wantIntents("steady")
		db.waitClaims(2)

		db.must("set db --pin 1 --allow-data-loss --reconcile=false")
		db.wantHeld(1)
		db.waitClaims(1)
	})
}

func TestUnsetDeletesClaimsOnlyWithConsentOfItsOwn(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		db := f.withClaims(1)
		db.must("set db --adopt --pin 2 --allow-data-loss")
		db.wantSkipped("unset db --intent pin", dataLossWithheld, 2)
		db.wantSkipped("unset db --intent pin --reconcile=false", dataLossWithheld, 2)
		db.wantIntents("pin", "steady")
		db.waitClaims(2)

		db.must("unset db --intent pin --reconcile=false --allow-data-loss")
		db.wantAtRest(1)
		db.waitClaims(1)
	})
}

func TestFailbackDeletesClaimsOnlyWithConsentOfItsOwn(t *testing.T) {
	db := newFixture(t).withClaims(1)
	db.must(db.failoverTo("west", 200) + " --allow-data-loss")
	db.wantSkipped(db.failback("west"), dataLossWithheld, 2)
	db.must(db.failback("west") + " --allow-data-loss")
	db.wantAtRest(1)
}

func TestExpiryDeletesClaimsOnlyWithConsent(t *testing.T) {
	f := newFixture(t)
	f.startController()
	db := f.withClaims(1)
	db.must("adopt db")
	db.wantSkipped("set db --intent sale --at-least 2 --for 1h", dataLossWithheld, 1)
	db.wantIntents("steady")

	db.must("set db --intent sale --at-least 2 --for 1h --allow-data-loss")
	db.waitClaims(2)
	db.expire()
	db.wantAtRest(1)
	db.waitClaims(1)
}

func TestConsentOfAnExpiredIntentDoesNotCoverAnother(t *testing.T) {
	f := newFixture(t)
	f.startController()
	db := f.withClaims(1)
	db.must("set db --adopt --intent sale --at-least 2 --for 1h --allow-data-loss")
	db.must("set db --intent launch --at-least 3")
	db.expire()
	db.Patch("servicescale/db", `{"spec":{"intents":{"launch":null}}}`)
	db.wantWithheld(dataLossWithheld, 3)
}

func TestHandEditedIntentDeletesClaimsOnlyWithConsent(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		db := f.withClaims(2)
		db.must("set db --adopt --intent sale --at-least 3")
		for _, intents := range []string{
			`{"sale":{"expiresAt":"2020-01-01T00:00:00Z"}}`,
			`{"sale":null}`,
			`{"shed":{"atMost":1}}`,
		} {
			db.Patch("servicescale/db", `{"spec":{"intents":`+intents+`}}`)
			db.wantWithheld(dataLossWithheld, 3)
		}
		db.waitClaims(3)

		db.Patch("servicescale/db", `{"spec":{"intents":{"shed":{"allowDataLoss":true}}}}`)
		db.wantHeld(1)
		db.waitClaims(1)
	})
}

func TestConsentOfOneEditDoesNotCoverTheNext(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		db := f.withClaims(1)
		db.must("set db --adopt --intent sale --at-least 2")
		db.must("set db --pin 3")
		db.must("unset db --intent pin --allow-data-loss")
		db.wantHeld(2)
		db.Patch("servicescale/db", `{"spec":{"intents":{"sale":null}}}`)
		db.wantWithheld(dataLossWithheld, 2)
	})
}

func TestReleaseDeletesClaimsOnlyWithConsent(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		db := f.pinnedAboveItsAutoscaler("")
		db.wantSkipped("unset db --intent pin", dataLossWithheld, 3)
		db.wantSkipped("release db", dataLossWithheld, 3)
		db.wantHeld(3)
		db.waitBounds(3, 3)

		db.must("release db --allow-data-loss")
		db.waitBounds(1, 2)
		db.waitClaims(2)
	})
}

func TestHandRemovedIntentLeavesTheBoundsThatKeepClaims(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		db := f.pinnedAboveItsAutoscaler("")
		db.Patch("servicescale/db", `{"spec":{"intents":{"pin":null}}}`)
		db.wantWithheld(dataLossWithheld, 3)
		rig.WantEqual(f.t, "the HPA's maximum", db.hpa().Spec.MaxReplicas, 3)
	})
}

func TestDeletedServiceScaleDeletesNoClaims(t *testing.T) {
	f := newFixture(t)
	f.startController()
	db := f.pinnedAboveItsAutoscaler("")
	db.remove("servicescale/db")
	db.controller.WaitOutput(dataLossWithheld)
	db.waitBounds(3, 3)
	db.wantSkipped("release db", dataLossWithheld, 3)

	db.must("release db --allow-data-loss")
	db.waitBounds(1, 2)
	db.wantNoMarks()
}

func TestConsentOfAnEditIsSpentByItsShrink(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		db := f.withClaims(1)
		db.must("set db --adopt --intent steady --replicas 1")
		db.must("set db --pin 2")
		db.must("unset db --intent pin --allow-data-loss")
		db.waitClaims(1)

		f.Kubectl("patch", db.target, "--field-manager=helm", "-p", `{"spec":{"replicas":3}}`).WantExit(0)
		db.wantWithheld(dataLossWithheld, 3)
		db.waitClaims(3)
	})
}

func TestIntentThatExpiredLongAgoHoldsUpNoLaterExpiry(t *testing.T) {
	f := newFixture(t)
	f.startController()
	db := f.withClaims(1)
	db.must("adopt db")
	f.Patch("servicescale/db", `{"spec":{"intents":{"old":{"atLeast":3,"expiresAt":"2020-01-01T00:00:00Z"}}}}`)
	db.must("set db --intent sale --at-least 2 --for 1h --allow-data-loss")
	db.waitClaims(2)
	db.expire()
	db.wantAtRest(1)
}
