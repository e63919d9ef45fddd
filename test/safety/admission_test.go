package safety

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// rejectAbove returns the switch that lifts the policy.
func rejectAbove(ns *rig.Namespace, limit, code int32) (lifted *atomic.Bool) {
	lifted = &atomic.Bool{}
	var requests atomic.Int64
	rig.Admit(ns, "deployments", func(d *appsv1.Deployment) *admissionv1.AdmissionResponse {
		if *d.Spec.Replicas > limit && !lifted.Load() {
			// It imitates RBAC's wording, and is never the same twice.
			return rig.Denied(code, fmt.Sprintf("too many replicas: cannot patch resource (request %d)", requests.Add(1)))
		}
		return rig.Allowed()
	})
	return lifted
}

func TestACountThatAdmissionChangesIsFailed(t *testing.T) {
	ns := adopted(t, 3)
	ns.Deploy("batch", 3)
	rig.Admit(ns, "deployments", func(d *appsv1.Deployment) *admissionv1.AdmissionResponse {
		return rig.Replaced("/spec/replicas", min(max(*d.Spec.Replicas, 2), 4))
	})
	ns.WantChange(2, "set web --pin 9 --dry-run=server", apply.Failed, 3, 4)
	shed := failover(t, ns, "shed", "app=batch:0") + " --adopt"
	ns.WantChange(2, shed+" --dry-run=server", apply.Failed, 3, 2)
	ns.WantReplicas(web, 3)
	ns.WantReplicas("deployment/batch", 3)

	rig.WantIn(t, ns.WantChange(2, "set web --pin 9", apply.Failed, 3, 4).Message, "from the 9 that was sent to 4")
	ns.WantChange(2, "apply web", apply.Failed, 4, 4)
	ns.WantChange(2, shed, apply.Failed, 3, 2)
	rig.WantIn(t, ns.WantChange(1, "wait web", apply.Failed, 4, 4).Message, "from the 9 that was sent to 4")
	ns.AwaitFindings(inspect.CodeWriteRefused)
	end := "unset web --intent pin --wait"
	if cluster.HasHold() {
		// Nobody owns a held count, so the 4 could be a person's.
		ns.WantChange(1, end, apply.Skipped, 4, 3)
		end += " --overwrite"
	}
	ns.WantChange(0, end, apply.Scaled, 4, 3)
	ns.AwaitFindings()
}

func TestAnIntentThatAdmissionChangesIsFailed(t *testing.T) {
	ns := adopted(t, 1)
	rig.Admit(ns, "servicescales", func(s *v1alpha1.ServiceScale) *admissionv1.AdmissionResponse {
		if s.Spec.Intents["floor"].Priority > 1 {
			return rig.Replaced("/spec/intents/floor/priority", 1)
		}
		if _, pinned := s.Spec.Intents["pin"]; pinned {
			return rig.Replaced("/spec/intents/pin/replicas", 2)
		}
		return rig.Allowed()
	})
	ns.Do("set web --pin 9").WantExit(2).WantStderr("admission changed intent pin", "from 9 to 2")
	ns.Do("set web --intent floor --at-least 2 --priority 5").WantExit(2).WantStderr("priority")
	ns.WantReplicas(web, 1)
}

func TestARejectionOfTheControllersWriteIsQuotedEverywhere(t *testing.T) {
	for _, code := range []int32{http.StatusBadRequest, http.StatusForbidden, http.StatusConflict, http.StatusInternalServerError} {
		t.Run(fmt.Sprint(code), func(t *testing.T) {
			ns := adopted(t, 1)
			lifted := rejectAbove(ns, 2, code)
			startController(ns)
			ns.Do("set web --pin 3 --reconcile=false --wait").WantExit(1).WantStdout("too many replicas")
			ns.Do("wait web").WantExit(1).WantStdout("too many replicas")
			scale := ns.ServiceScale("web")
			ready := meta.FindStatusCondition(scale.Status.Conditions, v1alpha1.ConditionReady)
			rig.WantEqual(t, "status", []string{string(scale.Status.WorkflowStatus), ready.Reason}, []string{"Failed", "WriteRefused"})
			rig.WantIn(t, ready.Message, "too many replicas")
			rig.WantIn(t, ns.WaitEvent("ServiceScale", "WriteRefused").Message, "too many replicas")
			rig.WantIn(t, ns.AwaitFindings(inspect.CodeWriteRefused).Findings[0].Message, "too many replicas")
			// Admission's Forbidden must not pass for a user who leaves the write to the controller.
			ns.Do("apply web").WantExit(2).WantStderr("too many replicas")
			rig.WantEqual(t, "the version after more tries", ns.ServiceScale("web").ResourceVersion, scale.ResourceVersion)

			lifted.Store(true)
			ns.WaitReady(web, 3)
			ns.AwaitFindings()
		})
	}
}

func TestAWriteThatIsAlwaysRevertedIsNotSentForEver(t *testing.T) {
	wantToGiveUpOnRevertedWrites(t, 0)
}

// The second write ends after the five seconds for which the first is waited on.
func TestASlowWriteThatIsAlwaysRevertedIsNotTakenForDone(t *testing.T) {
	wantToGiveUpOnRevertedWrites(t, 6*time.Second)
}

func wantToGiveUpOnRevertedWrites(t *testing.T, delayOfSecondWrite time.Duration) {
	t.Helper()
	ns := adopted(t, 1)
	user, proxy := ns.Proxied()
	var writes atomic.Int32
	proxy.Hook(faultproxy.On("patch", "deployments"), func(request *faultproxy.Request, next faultproxy.Next) (*http.Response, error) {
		response, err := next()
		if err == nil && response.StatusCode == http.StatusOK {
			if writes.Add(1) == 2 {
				time.Sleep(delayOfSecondWrite)
			}
			// The hold would stop any other manager.
			byHand := metav1.PatchOptions{FieldManager: "kubectl-patch"}
			_, err = ns.Resource("deployment").Patch(request.Context(), "web", types.MergePatchType, []byte(`{"spec":{"replicas":1}}`), byHand)
		}
		return response, err
	})
	user.Do("set web --pin 2").WantExit(2).WantStderr("reverted each of 3 writes")
}
