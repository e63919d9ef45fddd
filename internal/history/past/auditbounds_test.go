package past

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// loggedAt returns the line of a write at the level Request. object is GROUP/RESOURCE/NAME/SUBRESOURCE.
func loggedAt(second int, user, verb, object, body string) string {
	part := strings.Split(object, "/")
	return fmt.Sprintf(`{"kind":"Event","auditID":"%d","stage":"ResponseComplete","verb":%q,"user":{"username":%q},`+
		`"objectRef":{"resource":%q,"namespace":"shop","name":%q,"apiGroup":%q,"subresource":%q},"responseStatus":{"code":200},`+
		`"requestObject":%s,"stageTimestamp":"2030-01-01T00:00:%02[1]dZ"}`+"\n", second, verb, user, part[1], part[2], part[0], part[3], body)
}

func TestBoundsInAnAuditLog(t *testing.T) {
	const (
		scaledObject = "keda.sh/scaledobjects/queue/"
		hpa          = "autoscaling/horizontalpodautoscalers/sizer/"
		controller   = "system:serviceaccount:kube-system:horizontal-pod-autoscaler"
		ofWeb        = `"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"web"}`
	)
	whole := func(spec string) string { return `{"kind":"Any","metadata":{"name":"any"},"spec":{` + spec + `}}` }
	created := loggedAt(1, "ci", "create", "apps/deployments/web/", whole(`"replicas":8`))
	fall := loggedAt(30, controller, "update", "apps/deployments/web/scale", whole(`"replicas":3`))
	status := loggedAt(2, controller, "update", hpa+"status", whole(ofWeb+`,"maxReplicas":10`))
	for name, test := range map[string]struct {
		log  string
		want []string
	}{
		"a ScaledObject, and KEDA's copy": {
			loggedAt(2, "ci", "create", scaledObject, whole(`"scaleTargetRef":{"name":"web"}`)) +
				loggedAt(20, "ana", "patch", scaledObject, `[{"op":"add","path":"/spec/maxReplicaCount","value":3}]`) +
				loggedAt(21, "system:serviceaccount:keda:keda-operator", "update", hpa, whole(ofWeb+`,"maxReplicas":3`)),
			[]string{"KEDA ScaledObject queue maximum 100 -> 3 by ana", "8 -> 3 by ana, through KEDA ScaledObject queue (maximum 100 -> 3)"},
		},
		"only a status has the earlier bounds": {
			status + loggedAt(20, "ana", "patch", hpa, `{"spec":{"maxReplicas":3}}`),
			[]string{"HPA sizer maximum 10 -> 3 by ana", "8 -> 3 by ana, through HPA sizer (maximum 10 -> 3)"},
		},
		"writes that move nothing": {
			status + loggedAt(19, "ana", "patch", hpa, `{"metadata":{"labels":{"a":"b"}}}`) +
				loggedAt(20, "ci", "patch", hpa, whole(ofWeb+`,"maxReplicas":10`)),
			[]string{"8 -> 3 by an HPA"},
		},
		"a new HPA below the count": {
			loggedAt(20, "ana", "create", hpa, whole(ofWeb+`,"maxReplicas":3`)),
			[]string{
				"HPA sizer minimum set to 1 and maximum set to 3 by ana",
				"8 -> 3 by ana, through HPA sizer (minimum set to 1 and maximum set to 3)",
			},
		},
		"a namesake of another workload": {
			loggedAt(20, "ana", "update", "autoscaling/horizontalpodautoscalers/web/",
				whole(`"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"api"},"maxReplicas":3`)),
			[]string{"8 -> 3 by an HPA"},
		},
	} {
		got := described(readLog(t, created+test.log+fall, Query{Names: []snapshot.Name{{Name: "web"}}}))
		if diff := cmp.Diff(test.want, got[1:]); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAnAuditLogShowsAnExpiryThatCameSecondsAfterItsSet(t *testing.T) {
	const floor = `{"spec":{"intents":{"oncall":{"atLeast":6,"expiresAt":"2030-01-01T00:00:18Z"}}}}`
	resize := func(second, count int) string {
		line := loggedAt(second, "controller", "patch", "apps/deployments/web/", fmt.Sprintf(`{"spec":{"replicas":%d}}`, count))
		return strings.Replace(line, `"verb"`, `"requestURI":"/?fieldManager=servicescale","verb"`, 1)
	}
	log := resize(1, 6) + loggedAt(10, "ana", "patch", "servicescale.dev/servicescales/web/", floor) + resize(18, 2)
	got := described(readLog(t, log, Query{}))
	if last := got[len(got)-1]; last != "6 -> 2 by controller, for the expiry of intent oncall" {
		t.Errorf("got %q", got)
	}
}
