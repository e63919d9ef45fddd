package guard

import (
	"bufio"
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// serviceScales is how many ServiceScales share the namespace.
const serviceScales = 1000

// BenchmarkCost reports the API server's CPU time for writes that the guard and the hold let through.
func BenchmarkCost(b *testing.B) {
	own := (&rig.Cluster{NoCRDs: true, Options: controlplane.Options{NoControllers: true, Setup: rig.InstallCRD}}).Start(b)
	ns := own.Namespace(b)
	ns.Create(largeDeployment("web"), largeDeployment("other"))
	ns.Do("set web --adopt --pin 3").WantExit(0)
	stored := ns.Kubectl("get", web, "--show-managed-fields", "-o", "jsonpath={@}").WantExit(0).Stdout
	b.Logf("the Deployment has %d bytes of JSON", len(stored))
	copies := copyServiceScale(ns, "web", serviceScales-1)
	measure(b, ns, "nothing")

	ns.Do("install --guard deny --hold=false").WantExit(0)
	waitGuarded(b, ns, web)
	measure(b, ns, "guard/1-active")
	for i, name := range copies {
		markGuarded(ns, name)
		if active := i + 2; active == serviceScales/10 || active == serviceScales {
			measure(b, ns, fmt.Sprintf("guard/%d-active", active))
		}
	}

	ns.Do("install --guard off --hold").WantExit(0)
	waitOpen(b, ns, web)
	ns.Do("apply web").WantExit(0)
	measure(b, ns, "hold")
}

func largeDeployment(name string) *appsv1.Deployment {
	deployment := rig.Deployment(name, 2)
	container := &deployment.Spec.Template.Spec.Containers[0]
	for i := range 60 {
		container.Env = append(container.Env, corev1.EnvVar{Name: fmt.Sprint("SETTING_", i), Value: strings.Repeat("x", 20)})
	}
	return deployment
}

// copyServiceScale makes idle ServiceScales as large as a reconciled one, and returns their names.
func copyServiceScale(ns *rig.Namespace, name string, count int) (names []string) {
	intents := ns.ServiceScale(name).Spec.Intents
	status := ns.Kubectl("get", "servicescale/"+name, "-o", "jsonpath={.status}").WantExit(0).Stdout
	for i := range count {
		idle := idleServiceScale(fmt.Sprint("idle-", i))
		idle.Spec.Intents = intents
		ns.Create(idle)
		ns.Patch("servicescale/"+idle.Name, `{"status":`+status+`}`, "status")
		names = append(names, idle.Name)
	}
	return names
}

// write is a patch of a Deployment.
type write struct {
	name, deployment, manager, patch string
	subresource                      []string
}

func measure(b *testing.B, ns *rig.Namespace, name string) {
	const label = `{"metadata":{"labels":{"changed":"true"}}}`
	writes := []write{
		{"unmarked", "other", "helm", replicas(4), nil},
		{"same-count", "web", "helm", label, nil},
		{"reconciler", "web", "servicescale", replicas(4), nil},
		{"scale", "other", "kubectl", replicas(4), []string{"scale"}},
	}
	if !strings.HasPrefix(name, "guard") {
		writes = append(writes, write{"other-count", "web", "helm", replicas(4), nil})
	}
	for _, w := range writes {
		b.Run(name+"/"+w.name, func(b *testing.B) {
			options := metav1.PatchOptions{FieldManager: w.manager, DryRun: []string{metav1.DryRunAll}}
			before := serverCPU(b, ns)
			for b.Loop() {
				_, err := ns.Resource("deployment").Patch(b.Context(), w.deployment, types.MergePatchType, []byte(w.patch), options, w.subresource...)
				rig.Check(b, err)
			}
			b.ReportMetric(1000*(serverCPU(b, ns)-before)/float64(b.N), "server-cpu-ms/op")
		})
	}
}

// serverCPU is in seconds.
func serverCPU(b *testing.B, ns *rig.Namespace) float64 {
	metrics, err := ns.Client.Discovery().RESTClient().Get().AbsPath("/metrics").DoRaw(b.Context())
	rig.Check(b, err)
	for lines := bufio.NewScanner(bytes.NewReader(metrics)); lines.Scan(); {
		if value, ok := strings.CutPrefix(lines.Text(), "process_cpu_seconds_total "); ok {
			seconds, err := strconv.ParseFloat(value, 64)
			rig.Check(b, err)
			return seconds
		}
	}
	b.Fatal("the API server reports no CPU time")
	return 0
}
