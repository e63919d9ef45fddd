// Package failover tests failover, failback and --contexts on two real clusters.
package failover

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

var (
	east    = rig.Cluster{Options: controlplane.Options{Setup: rig.InstallCRD}}
	central = rig.Cluster{Options: controlplane.Options{Setup: rig.InstallCRD}}
)

func TestMain(m *testing.M) {
	rig.UseRaceBuild()
	rig.Main(m, &east, &central)
}

// plan is the shipped example: tier 4 to 0%, tier 3 to 25%, tiers 0 and 1 to 200%.
func plan(t *testing.T) string {
	t.Helper()
	path, err := filepath.Abs("../../examples/west-down.yaml")
	rig.Check(t, err)
	return path
}

// editedPlan is the example with one text replaced.
func editedPlan(t *testing.T, old, replacement string) string {
	t.Helper()
	data, err := os.ReadFile(plan(t))
	rig.Check(t, err)
	path := filepath.Join(t.TempDir(), "plan.yaml")
	rig.Check(t, os.WriteFile(path, []byte(strings.Replace(string(data), old, replacement, 1)), 0o600))
	return path
}

// service is a Deployment in a tier, whose pods each request 500m and 1Gi.
func service(name, tier string, replicas int32) *appsv1.Deployment {
	d := rig.Deployment(name, replicas)
	d.Labels["tier"] = tier
	d.Spec.Template.Spec.Containers[0].Resources.Requests = corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("500m"), corev1.ResourceMemory: resource.MustParse("1Gi"),
	}
	return d
}

func cloneSet(name, tier string, replicas int32) *unstructured.Unstructured {
	c := rig.CloneSet("v1alpha1", name, replicas)
	c.SetLabels(map[string]string{"app": name, "tier": tier})
	return c
}

// sizes are replica counts by TYPE/NAME.
type sizes map[string]int32

func (s sizes) with(ref string, n int32) sizes {
	changed := maps.Clone(s)
	changed[ref] = n
	return changed
}

func (s sizes) await(ns *rig.Namespace) {
	for ref, n := range s {
		ns.WaitReady(ref, n)
	}
}

func (s sizes) check(t *testing.T, ns *rig.Namespace) {
	t.Helper()
	got := sizes{}
	for ref := range s {
		got[ref] = ns.Replicas(ref)
	}
	if diff := cmp.Diff(s, got); diff != "" {
		t.Fatalf("sizes (-want +got):\n%s", diff)
	}
}

// pair stages the smallest failover, adopted: batch from 2 to 0, and web from 1 to 2.
func pair(ns *rig.Namespace) (before, after sizes) {
	ns.Create(service("batch", "4", 2), service("web", "0", 1))
	before = sizes{"deployment/batch": 2, "deployment/web": 1}
	before.await(ns)
	ns.Run("adopt", "--all").WantExit(0)
	return before, sizes{"deployment/batch": 0, "deployment/web": 2}
}

// outcomes reads -o json as "name: outcome from->to".
func outcomes(t *testing.T, result rig.Result) []string {
	t.Helper()
	var list struct {
		Kind  string
		Items []apply.Change
	}
	result.Decode(&list)
	var lines []string
	for _, c := range list.Items {
		if list.Kind != "List" || c.Kind != "ScaleChange" {
			t.Fatalf("got a %s of %s", list.Kind, c.Kind)
		}
		lines = append(lines, fmt.Sprintf("%s: %s %d->%d", c.Metadata.Name, c.Outcome, *c.From, *c.To))
	}
	return lines
}

func wantOutcomes(t *testing.T, result rig.Result, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, outcomes(t, result)); diff != "" {
		t.Fatalf("outcomes (-want +got):\n%s\n%s", diff, result.Stderr)
	}
}

// witness watches the counts in a namespace, apart from the plugin.
type witness []*rig.Recorder[sized]

type sized struct {
	Metadata struct {
		Name            string `json:"name"`
		ResourceVersion string `json:"resourceVersion"`
	} `json:"metadata"`
	Spec struct {
		Replicas int32 `json:"replicas"`
	} `json:"spec"`
}

func watchSizes(ns *rig.Namespace) witness {
	return witness{rig.Record[sized](ns, "deployment"), rig.Record[sized](ns, "cloneset")}
}

// checkOrder wants each workload resized at most once, and every shrink before
// every growth. One etcd holds all kinds, so their resourceVersions compare.
func (w witness) checkOrder(t *testing.T, wantResizes int) {
	t.Helper()
	var shrinks, grows []int
	for _, recorder := range w {
		size := map[string]int32{}
		resized := map[string]bool{}
		for _, version := range recorder.Versions() {
			name, now := version.Object.Metadata.Name, version.Object.Spec.Replicas
			was, known := size[name]
			size[name] = now
			if !known || was == now {
				continue
			}
			if resized[name] {
				t.Errorf("%s was resized again, from %d to %d", name, was, now)
			}
			resized[name] = true
			revision, err := strconv.Atoi(version.Object.Metadata.ResourceVersion)
			rig.Check(t, err)
			if now < was {
				shrinks = append(shrinks, revision)
			} else {
				grows = append(grows, revision)
			}
		}
	}
	if len(shrinks)+len(grows) != wantResizes || len(shrinks) == 0 || len(grows) == 0 {
		t.Fatalf("saw %d shrinks and %d growths, want %d resizes of both sorts", len(shrinks), len(grows), wantResizes)
	}
	if slices.Max(shrinks) > slices.Min(grows) {
		t.Errorf("growth at revisions %v did not follow shrinking at %v", grows, shrinks)
	}
}
