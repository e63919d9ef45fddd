package tools

import "github.com/servicescale/kubectl-servicescale/internal/model/workload"

// WhenSecretIsMade continues a sentence on an object that names a Secret with when it makes that, if that is known for its kind.
func WhenSecretIsMade(g *workload.Generic) string {
	if g.Kind != "SecretProviderClass" {
		return ""
	}
	return ", and makes it only while a pod mounts the class as a CSI volume"
}
