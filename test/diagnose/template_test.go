package diagnose

import (
	"bytes"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/servicescale/kubectl-servicescale/internal/protofield"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// withField appends field 900 to each message that a path of field numbers leads to.
func withField(message []byte, path []int) (edited []byte) {
	if len(path) == 0 {
		return protowire.AppendString(protowire.AppendTag(bytes.Clone(message), 900, protowire.BytesType), "Isolated")
	}
	_ = protofield.Each(message, func(field protofield.Field) error {
		if field.Number == path[0] {
			edited = protowire.AppendBytes(protowire.AppendTag(edited, protowire.Number(field.Number), protowire.BytesType), withField(field.Value, path[1:]))
		} else {
			edited = append(edited, message[field.Start:field.End]...)
		}
		return nil
	})
	return edited
}

// addToTemplates makes the server seem a later one, with a field at this path of a resource's pod templates.
func addToTemplates(t *testing.T, proxy *faultproxy.Proxy, resource string, path []int) {
	const magic, raw, items, spec, template = "k8s\x00", 2, 2, 2, 3
	for verb, object := range map[string][]int{"get": {raw}, "list": {raw, items}} {
		proxy.Hook(faultproxy.On(verb, resource), faultproxy.RewriteReply(func(body []byte) []byte {
			envelope, isProtobuf := bytes.CutPrefix(body, []byte(magic))
			if !isProtobuf {
				t.Errorf("the reply to %s %s is not protobuf", verb, resource)
			}
			return append([]byte(magic), withField(envelope, slices.Concat(object, []int{spec, template}, path))...)
		}))
	}
}

func TestAPodFieldOfALaterKubernetesIsAWaitingChange(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Latent("web")
	ns.Patch("deployment/web", `{"spec":{"strategy":{"type":"Recreate","rollingUpdate":null}}}`)
	ns.WaitObserved("web")

	for name, path := range map[string][]int{"#900": {}, "metadata.#900": {1}, "spec.#900": {2}, "spec.containers.resources.#900": {2, 2, 8}} {
		user, proxy := ns.Proxied()
		addToTemplates(t, proxy, "deployments", path)
		repair := wantRepair(t, user.Run("heal", "web", "-o", "json").WantExit(1), inspect.DriftStuck, heal.Skipped)
		rig.WantEqual(t, "waiting change", repair.Releases, "a change to "+name+" (unknown to this plugin)")
		rig.WantNoWrites(t, proxy)

		// When the pods have the field too, nothing waits.
		addToTemplates(t, proxy, "replicasets", path)
		wantRepair(t, user.Run("heal", "web", "--dry-run", "-o", "json").WantExit(0), inspect.DriftLatent, heal.Planned)
	}
}
