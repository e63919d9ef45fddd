package fit

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

const dumpedResources = "namespaces,priorityclasses,runtimeclasses,limitranges,nodes,pv,pvc," +
	"deployments,statefulsets,replicasets,daemonsets,pods"

// dump returns the whole cluster as a List in JSON, for --local -f.
func dump(user *rig.User) string {
	return user.Kubectl("get", dumpedResources, "-A", "-o", "json").WantExit(0).Stdout
}

// keepDump dumps the cluster now, and saves it as keep does.
func keepDump(t *testing.T, name string, user *rig.User) {
	t.Helper()
	if *keepDir != "" {
		keep(t, name, dump(user))
	}
}

// keep saves a file in the folder of -keep, if that is set and the test ends in failure.
func keep(t *testing.T, name, content string) {
	t.Helper()
	t.Cleanup(func() {
		if *keepDir == "" || !t.Failed() {
			return
		}
		path, err := filepath.Abs(filepath.Join(*keepDir, name))
		rig.Check(t, err)
		rig.Check(t, os.MkdirAll(*keepDir, 0o750))
		rig.Check(t, os.WriteFile(path, []byte(content), 0o600))
		t.Log("kept", path)
	})
}
