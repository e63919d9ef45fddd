package owners

import (
	"context"
	"fmt"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestExpiryIsRefusedWithNoController(t *testing.T) {
	f := newFixture(t)
	f.Create(rig.Deployment("web", 2))
	wantRefusals := func() {
		t.Helper()
		f.wantSkipped("set web --adopt --pin 0 --for 1h", noController, 2)
		f.Do(f.failoverTo("west", 0) + " --for 1h").WantExit(2)
		f.WantReplicas(web, 2)
		f.wantNoServiceScale()
	}
	wantRefusals()

	// One that has stopped, and one that owns other workloads, would not end it either.
	f.startController()
	f.stopController()
	f.Start("controller", "-n", f.Name, "-l", "app=other").WaitOutput("Leading")
	wantRefusals()

	f.startController()
	f.must("set web --adopt --pin 0 --for 1h")
	f.wantHeld(0)
}

func TestDeferredFailoverIsRefusedWithNoController(t *testing.T) {
	f := newFixture(t)
	f.Create(rig.Deployment("web", 1))
	f.must("adopt web")
	failover := f.failoverTo("west", 200)
	asPipeline := f.asIntentWriter()
	for _, flags := range []string{" --reconcile=false", asPipeline} {
		f.Do(failover + flags).WantExit(2)
		f.wantIntents("steady")
	}

	f.startController()
	f.must(failover + asPipeline)
	f.wantHeld(2)

	f.stopController()
	f.wantSkipped(f.failback("west")+asPipeline, noController, 2)
}

func TestExplicitDeferralGoesAheadWithAWarning(t *testing.T) {
	f := newFixture(t)
	f.Create(rig.Deployment("web", 1))
	f.must("adopt web")
	f.Do("set web --pin 2 --reconcile=false").WantExit(0).WantStdout(string(apply.Deferred)).WantStderr("Warning", "no controller")
	f.WantReplicas(web, 1)
	f.startController()
	f.wantHeld(2)
}

// asIntentWriter returns the flag for a user who may read everything, and write only ServiceScales.
func (f *fixture) asIntentWriter() string {
	f.t.Helper()
	ctx := f.t.Context()
	rbac := f.Client.RbacV1()
	named := metav1.ObjectMeta{Name: f.Name}
	role := &rbacv1.ClusterRole{ObjectMeta: named, Rules: []rbacv1.PolicyRule{rig.Allow("get,list,watch", "*"), rig.Allow("patch", "servicescales")}}
	_, err := rbac.ClusterRoles().Create(ctx, role, metav1.CreateOptions{})
	rig.Check(f.t, err)
	binding := &rbacv1.ClusterRoleBinding{
		ObjectMeta: named,
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: f.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: f.Name}},
	}
	_, err = rbac.ClusterRoleBindings().Create(ctx, binding, metav1.CreateOptions{})
	rig.Check(f.t, err)
	rig.Eventually(f.t, func() error { return f.checkMayListPods(ctx, f.Name) })
	return " --as " + f.Name
}

func (f *fixture) checkMayListPods(ctx context.Context, user string) error {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User:               user,
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "list", Resource: "pods"},
	}}
	review, err := f.Client.AuthorizationV1().SubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
	if err == nil && !review.Status.Allowed {
		return fmt.Errorf("%s may not list pods yet", user)
	}
	return err
}

const (
	asAna = " --as ana --as-group system:masters"
	asBen = " --as ben --as-group system:masters"
)

// withAuthors returns a fixture with deployment/web of 1, on a server that tells a caller who they are.
func withAuthors(t *testing.T) *fixture {
	t.Helper()
	needsKubernetes(t, 27)
	f := newFixture(t)
	f.Create(rig.Deployment("web", 1))
	return f
}

func (f *fixture) wantAuthor(intent, author string) {
	f.t.Helper()
	rig.WantEqual(f.t, "the author of "+intent, f.ServiceScale("web").Spec.Intents[intent].Author, author)
}

func TestReplacingAnotherAuthorsIntentTakesOverwrite(t *testing.T) {
	f := withAuthors(t)
	f.startController()
	f.must("set web --adopt --pin 2" + asAna)
	f.must("set web --pin 3" + asAna)
	for _, flags := range []string{"--pin 2", "--pin 4", "--pin 3 --for 1h"} {
		f.wantSkipped("set web "+flags+asBen, overwriteWithheld, 3)
		f.wantAuthor("pin", "ana")
	}

	f.must("set web --pin 4 --overwrite" + asBen)
	f.wantAuthor("pin", "ben")
	f.wantHeld(4)
}

func TestSecondAuthorsOwnIntentEndsBackAtTheFirst(t *testing.T) {
	f := withAuthors(t)
	f.startController()
	f.must("set web --adopt --pin 2" + asAna)
	f.must("set web --intent load-test --replicas 3 --priority 1001 --for 1h" + asBen)
	f.wantHeld(3)
	f.expire()
	f.wantHeld(2)
}

func TestReplacingAnotherAuthorsFailoverTakesOverwrite(t *testing.T) {
	f := withAuthors(t)
	f.must(f.failoverTo("west", 300) + asAna)
	f.wantSkipped(f.failoverTo("west", 200)+asBen, overwriteWithheld, 3)
	f.must(f.failoverTo("west", 300) + asBen)
	f.wantHeld(3)
}

func TestAuthorWhoLosesARaceReplacesNothing(t *testing.T) {
	t.Parallel()
	for name, isAdopted := range map[string]bool{"adopted": true, "both adopting": false} {
		t.Run(name, func(t *testing.T) {
			f := withAuthors(t)
			if isAdopted {
				f.must("adopt web")
			}
			user, proxy := f.Proxied()
			gate := faultproxy.NewGate()
			proxy.Hook(faultproxy.On("patch", "servicescales"), gate.HoldRequest)
			proxy.Hook(faultproxy.On("create", "servicescales"), gate.HoldRequest)
			slower := user.Begin("set web --adopt --pin 2" + asBen)
			rig.Receive(t, gate.Arrived())
			f.must("set web --adopt --pin 3" + asAna)
			gate.Release()

			slower.Wait().WantExit(1)
			f.wantAuthor("pin", "ana")
			f.wantHeld(3)
		})
	}
}

func TestManifestWithAnExpiryIsRefusedWithNoController(t *testing.T) {
	manifest := serviceScaleWith(`steady: {replicas: 2}, shed: {atMost: 0, expiresAt: "2100-01-01T00:00:00Z"}`)
	f := newFixture(t)
	f.Create(rig.Deployment("web", 2))
	f.WithStdin(manifest).Do("apply -f -").WantExit(1)
	f.WantReplicas(web, 2)
	f.wantNoServiceScale()

	f.startController()
	f.WithStdin(manifest).Do("apply -f -").WantExit(0)
	f.wantHeld(0)
}
