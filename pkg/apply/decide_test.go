package apply

import (
	"fmt"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// markedDeployment returns web as a reconcile leaves it, with raisedTo as a person's count
// on record. The field manager owns both the count and the annotations.
func markedDeployment(uid, manager string, replicas, raisedTo int) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, spec: {replicas: %[3]d}, metadata: {name: web, uid: %[1]s,
 annotations: {servicescale.dev/generation: web/3, servicescale.dev/replicas: "%[3]d",
  servicescale.dev/count: '{"uid":"%[1]s","replicas":"%[3]d","raisedTo":%[4]d}'},
 managedFields: [{manager: %[2]s, operation: Update, fieldsType: FieldsV1, fieldsV1: {"f:spec": {"f:replicas": {}},
  "f:metadata": {"f:annotations": {"f:servicescale.dev/replicas": {}, "f:servicescale.dev/count": {}}}}}]}}`,
		uid, manager, replicas, raisedTo)
}

func TestOverwriteCoversOnlyARaiseFromBeforeThePreview(t *testing.T) {
	previewed := markedDeployment("a", "servicescale", 10, 3)
	floorOf10 := serviceScale("intents: {steady: {replicas: 2}, sale: {atLeast: 10}}")
	for name, tc := range map[string]struct {
		live string
		want bool
	}{
		"a return to the previewed raise":   {live: markedDeployment("a", "servicescale", 3, 3), want: true},
		"a return to a later raise":         {live: markedDeployment("a", "servicescale", 7, 7)},
		"an intent above a later raise":     {live: markedDeployment("a", "servicescale", 8, 7)},
		"a person's write of that count":    {live: markedDeployment("a", "kubectl", 3, 3)},
		"a restored workload of that count": {live: markedDeployment("b", "servicescale", 3, 3)},
	} {
		t.Run(name, func(t *testing.T) {
			opts := Options{Overwrite: true, Internal: commandOptions{OverwriteOnlySnapshot: true}}
			op := begin(nil, load(t, previewed, floorOf10), web, opts)
			op.planFrom(load(t, tc.live), cluster.ServiceScaleReply{Object: op.serviceScale})
			if op.opts.Overwrite != tc.want {
				t.Errorf("Overwrite is %t, want %t", op.opts.Overwrite, tc.want)
			}
		})
	}
}
