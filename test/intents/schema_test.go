package intents

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// TestSchemaAgreesWithValidateSpec keeps a review of files and the cluster from
// judging one manifest differently.
func TestSchemaAgreesWithValidateSpec(t *testing.T) {
	ns := cluster.Parallel(t)
	intents := func(n int) string {
		var entries []string
		for i := range n {
			entries = append(entries, fmt.Sprintf("i%d: {add: 1}", i))
		}
		return "intents: {" + strings.Join(entries, ", ") + "}"
	}
	one := func(name, body string) string { return fmt.Sprintf("intents: {%q: {%s}}", name, body) }
	valid := []string{
		"", "intents: {}", "suspend: true", "minReplicas: 0, maxReplicas: 0", "minReplicas: 2", intents(32),
		one("a", "add: -2147483647, priority: -2147483647"), one("0-a", "replicas: 0"), one(strings.Repeat("a", 63), "atMost: 0"),
		one("autoscaler", "replicas: 3, priority: 5"), one("a", "add: 0, reason: "+strings.Repeat("é", 1024)),
		one("a", `add: 1, expiresAt: "2030-01-01T00:00:00.5+02:00"`),
	}
	invalid := []string{
		"minReplicas: 3, maxReplicas: 2", "minReplicas: -1", "maxReplicas: -1", intents(33),
		one("a", ""), one("a", "priority: 1"), one("a", "add: -2147483648"), one("a", "add: 1, priority: -2147483648"),
		one("autoscaler", "atLeast: 3"), one("a", "add: 0, reason: "+strings.Repeat("é", 1025)),
	}
	for _, name := range []string{"", "A", "-a", "a-", "a.b", "a/b", "a\n", strings.Repeat("a", 64)} {
		invalid = append(invalid, one(name, "add: 1"))
	}
	for _, at := range []string{"2030-01-01", "2030-01-01t00:00:00z", "2030-01-01T00:00:00+25:00", "2030-01-01T00:00:00ZTjunk", "2030-02-30T00:00:00Z"} {
		invalid = append(invalid, one("a", fmt.Sprintf("add: 1, expiresAt: %q", at)))
	}
	for _, verb := range []string{"replicas", "percent", "atLeast", "atMost"} {
		valid = append(valid, one("a", verb+": 0"), one("a", verb+": 2147483647"))
		invalid = append(invalid, one("a", verb+": -1"), one("a", verb+": 2147483648"), one("a", verb+": 1, add: 1"))
	}
	cases := map[string]bool{}
	for _, spec := range slices.Concat(valid, invalid) {
		cases[manifest("a", spec)] = slices.Contains(valid, spec)
	}
	for value, limit := range map[string]int{"apps/v1": 317, "Deployment": 63, "web": 253} {
		for length, ok := range map[int]bool{0: false, limit: true, limit + 1: false} {
			cases[strings.Replace(manifest("a", ""), value, strconv.Quote(strings.Repeat("x", length)), 1)] = ok
		}
	}
	for text, want := range cases {
		_, serverErr := ns.Resource("servicescale").Create(t.Context(), decodeManifest(t, text), metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		data, err := yaml.YAMLToJSON([]byte(text))
		rig.Check(t, err)
		decoded, ownErr := workload.DecodeManifest(v1alpha1.APIVersion, data)
		if ownErr == nil {
			ownErr = intent.ValidateSpec(decoded.Spec)
		}
		failedOtherwise := serverErr != nil && !apierrors.IsInvalid(serverErr)
		if failedOtherwise || (serverErr == nil) != want || (ownErr == nil) != want {
			t.Errorf("want valid=%t for %.400s\nserver: %v\nplugin: %v", want, text, serverErr, ownErr)
		}
	}
}

func TestSchemaProtectsOtherWriters(t *testing.T) {
	ns := cluster.Parallel(t)
	scales := ns.Resource("servicescale")
	applyAs := func(manager, spec string, force bool) error {
		_, err := scales.Apply(t.Context(), "web", decodeManifest(t, manifest("web", spec)), metav1.ApplyOptions{FieldManager: manager, Force: force})
		return err
	}
	rig.Check(t, applyAs("one", `intents: {a: {add: 1, expiresAt: "2040-01-01T00:00:00Z"}}`, false))
	rig.Check(t, applyAs("two", "intents: {b: {add: 1}}", false))
	wantIntents(t, ns, "a", "b")

	if err := applyAs("two", "intents: {a: {add: 1, reason: mine}}", false); !apierrors.IsConflict(err) {
		t.Errorf("two managers mixed their fields in one intent: %v", err)
	}
	rig.Check(t, applyAs("two", "intents: {a: {add: 1, reason: mine}}", true))
	if in := ns.ServiceScale("web").Spec.Intents["a"]; in.ExpiresAt != nil {
		t.Errorf("a forced write kept the other manager's expiry: %+v", in)
	}
	rig.Check(t, applyAs("two", "intents: {}", false))
	wantIntents(t, ns)

	_, err := scales.Patch(t.Context(), "web", types.MergePatchType, []byte(`{"spec":{"targetRef":{"name":"other"}}}`), metav1.PatchOptions{})
	if !apierrors.IsInvalid(err) {
		t.Errorf("targetRef could be changed: %v", err)
	}
}
