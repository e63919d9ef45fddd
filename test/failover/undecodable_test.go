package failover_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestAnUndecodableServiceScaleHoldsUpOnlyItsWorkload(t *testing.T) {
	t.Parallel()
	ns := (&rig.Cluster{Options: controlplane.Options{Setup: rig.InstallCRD}, NoCRDs: true}).Start(t).Namespace(t)
	for _, name := range []string{"garbled", "sound", "unadopted"} {
		ns.Deploy(name, 1)
	}
	ns.Do("adopt garbled sound").WantExit(0)
	// A later release's schema may allow what this one cannot decode.
	const anything = `[{"op":"replace","path":"/spec/versions/0/schema/openAPIV3Schema","value":{"type":"object","x-kubernetes-preserve-unknown-fields":true}}]`
	ns.Kubectl("patch", "crd", v1alpha1.Resource+"."+v1alpha1.Group, "--type=json", "-p", anything).WantExit(0)
	rig.Eventually(t, func() error {
		if result := ns.Kubectl("patch", "servicescale", "garbled", "--type=merge", "-p", `{"spec":{"maxReplicas":"50%"}}`); result.Stderr != "" {
			return errors.New(result.Stderr)
		}
		return nil
	})
	const cause = "cannot decode servicescale/garbled"

	ns.Do("get").WantExit(0).WantStderr("partial", cause)
	for _, line := range []string{"adopt garbled", "release garbled", "set garbled --intent load --replicas 3"} {
		ns.Do(line).WantExit(2).WantStderr(cause)
	}

	planFile := filepath.Join(t.TempDir(), "plan.yaml")
	const double = "{apiVersion: " + v1alpha1.APIVersion + ", kind: FailoverPlan, metadata: {name: drill}, spec: {tiers: [{selector: app, percent: 200}]}}"
	rig.Check(t, os.WriteFile(planFile, []byte(double), 0o600))
	ns.Run("failover", planFile, "-n", ns.Name, "--adopt", "--yes").WantExit(2).WantStderr(cause)
	ns.WantReplicas("deployment/garbled", 1)
	ns.WantReplicas("deployment/sound", 2)
	ns.WantReplicas("deployment/unadopted", 2)
	ns.Run("failback", "drill", "-n", ns.Name, "--yes").WantExit(2).WantStderr(cause)
	ns.WantReplicas("deployment/sound", 1)

	ns.Do("release sound unadopted").WantExit(0)
	ns.Do("uninstall").WantExit(2).WantStderr(ns.Name + "/garbled")
	ns.Kubectl("get", "servicescales", "-o", "name").WantExit(0).WantStdout("/garbled")
}
