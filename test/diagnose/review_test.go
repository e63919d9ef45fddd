package diagnose

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// The review of a real dump is held to what the real kubectl then does.
func TestAReviewWarnsWhenTheApplyWouldChangeTheCount(t *testing.T) {
	rendered := func(replicas string) string {
		return fmt.Sprintf("apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  %s\n  selector: {matchLabels: {app: web}}\n"+
			"  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: %q}]}}\n", replicas, rig.Image)
	}
	const hpa = "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {name: web}\n" +
		"spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 9}\n"
	clientSide := []string{}
	serverSide := []string{"--server-side", "--force-conflicts"}
	for name, test := range map[string]struct {
		flags          []string
		previous, next string
		scaled         bool
		warning        string
		after          int32
	}{
		"gains replicas":                 {clientSide, "", "replicas: 2", true, "has replicas: 2. Applying it sets the count to 2", 2},
		"changes replicas":               {clientSide, "replicas: 3", "replicas: 2", false, "has replicas: 2. The next apply sets it back to 2", 2},
		"never has replicas":             {clientSide, "", "", true, "", 3},
		"loses replicas":                 {clientSide, "replicas: 2", "", true, "which has no replicas, drops it to 1", 1},
		"loses them server-side":         {serverSide, "replicas: 3", "", false, "which has no replicas, drops it to 1", 1},
		"loses them after another wrote": {serverSide, "replicas: 2", "", true, "", 3},
	} {
		t.Run(name, func(t *testing.T) {
			ns := cluster.Parallel(t)
			ns.Apply(rendered(test.previous), test.flags...)
			if test.scaled {
				ns.Scale("deployment/web", 3)
			}
			ns.WaitRollout("web")
			dump := ns.Kubectl("get", "deployments,replicasets", "-o", "yaml", "--show-managed-fields").WantExit(0).Stdout
			file := filepath.Join(t.TempDir(), "rendered.yaml")
			rig.Check(t, os.WriteFile(file, []byte(rendered(test.next)+"---\n"+hpa), 0o600))

			report := ns.WithStdin(dump).Explain("web", "--local", "-n", ns.Name, "-f", file, "-f", "-")
			rig.WantEqual(t, "count", report.Replicas.Spec, 3)
			rig.WantEqual(t, "drift", report.Drift, inspect.DriftClean)
			warned := slices.Equal(rig.Codes(&report), []inspect.Code{inspect.CodeManifestFightsAutoscaler}) && strings.Contains(report.Findings[0].Message, test.warning)
			isFalseAlarm := test.warning == "" && len(report.Findings) > 0
			isMissed := test.warning != "" && !warned
			if isFalseAlarm || isMissed {
				t.Errorf("want the warning %q, got %+v", test.warning, report.Findings)
			}
			ns.Apply(rendered(test.next), test.flags...)
			rig.WantEqual(t, "count after the apply", ns.Replicas("deployment/web"), test.after)
		})
	}
}
