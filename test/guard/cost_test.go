package guard

import (
	"bufio"
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// BenchmarkCost reports the API server's CPU time for a write that the guard lets through.
func BenchmarkCost(b *testing.B) {
	ns := cluster.Namespace(b)
	large := rig.Deployment("web", 2)
	for i := range 60 {
		container := &large.Spec.Template.Spec.Containers[0]
		container.Env = append(container.Env, corev1.EnvVar{Name: fmt.Sprint("SETTING_", i), Value: strings.Repeat("x", 20)})
	}
	ns.Create(large)
	ns.WaitRollout("web")
	putIntentInForce(ns, web)
	stored, err := ns.Client.AppsV1().RESTClient().Get().Namespace(ns.Name).Resource("deployments").Name("web").SetHeader("Accept", "application/json").DoRaw(b.Context())
	rig.Check(b, err)
	b.Logf("the Deployment has %d bytes of JSON", len(stored))

	// The others are copies of a reconciled one, since the server pays for their size too.
	created := 1
	model := ns.ServiceScale("web")
	status := ns.Kubectl("get", "servicescale/web", "-o", "jsonpath={.status}").WantExit(0).Stdout
	for _, size := range []int{10, 100, 1000} {
		for ; created < size; created++ {
			s := idleServiceScale(fmt.Sprint("idle-", created))
			s.Spec.Intents = model.Spec.Intents
			ns.Create(s)
			ns.Patch("servicescale/"+s.Name, `{"status":`+status+`}`, "status")
		}
		ns.Do("install --guard off").WantExit(0)
		waitOpen(b, ns, web)
		measure(b, ns, fmt.Sprint(size, "/off"))
		ns.Do("install --guard deny").WantExit(0)
		waitGuarded(b, ns, web)
		measure(b, ns, fmt.Sprint(size, "/deny"))
	}
	ns.Kubectl("label", "namespace", ns.Name, "servicescale.dev/guard=scale").WantExit(0)
	rig.Eventually(b, func() error { return tryResize(b, ns, web) })
	measure(b, ns, "1000/labelled-scale")
}

func measure(b *testing.B, ns *rig.Namespace, name string) {
	const label = `{"metadata":{"labels":{"changed":"true"}}}`
	for _, write := range []struct {
		name, kind, object, patch string
		subresource               []string
	}{
		{"scale", "deployment", "web", replicas(3), []string{"scale"}},
		{"deployment", "deployment", "web", label, nil},
		{"replicaset", "replicaset", ns.ReplicaSets("web")[0].Name, label, nil},
	} {
		b.Run(name+"/"+write.name, func(b *testing.B) {
			options := metav1.PatchOptions{FieldManager: "servicescale", DryRun: []string{metav1.DryRunAll}}
			before := serverCPU(b)
			for b.Loop() {
				_, err := ns.Resource(write.kind).Patch(b.Context(), write.object, types.MergePatchType, []byte(write.patch), options, write.subresource...)
				rig.Check(b, err)
			}
			b.ReportMetric(1000*(serverCPU(b)-before)/float64(b.N), "server-cpu-ms/op")
		})
	}
}

// serverCPU is in seconds.
func serverCPU(b *testing.B) float64 {
	metrics, err := cluster.Client.Discovery().RESTClient().Get().AbsPath("/metrics").DoRaw(b.Context())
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
