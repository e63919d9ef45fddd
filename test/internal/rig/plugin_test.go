package rig_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

const scriptedPlugin = `#!/bin/sh
trap 'echo interrupted >&2; exit 7' INT
if [ "$1" = block ]; then
  echo waiting
  while :; do /bin/sleep 0.1; done
fi
read -r line
echo "got $1 and $line"
echo "secret=$SECRET." >&2
exit 3
`

func TestRunningThePlugin(t *testing.T) {
	script := filepath.Join(t.TempDir(), "plugin")
	rig.Check(t, os.WriteFile(script, []byte(scriptedPlugin), 0o700))
	t.Setenv("SERVICESCALE_BINARY", script)
	t.Setenv("SECRET", "leaked")
	ns := (&rig.Cluster{Plane: cluster.Plane}).Namespace(t)

	user := ns.WithStdin("input\n")
	for _, result := range []rig.Result{user.Run("get"), user.Kubectl("servicescale", "get")} {
		result.WantExit(3).WantStdout("got get and input").WantStderr("secret=.")
	}

	blocked := ns.Start("block")
	blocked.WaitOutput("waiting")
	blocked.Signal(os.Interrupt)
	blocked.Wait().WantExit(7).WantStderr("interrupted")
	ns.Start("block").Kill().WantExit(-1)
}
