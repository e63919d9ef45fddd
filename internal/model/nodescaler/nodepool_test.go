package nodescaler

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

const (
	v1Pool      = "apiVersion: karpenter.sh/v1\nmetadata: {name: general}\n"
	v1beta1Pool = "apiVersion: karpenter.sh/v1beta1\nmetadata: {name: general}\n"
)

func poolFromYAML(t *testing.T, manifest string) *NodePool {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(manifest))
	if err != nil {
		t.Fatal(err)
	}
	pool, err := DecodeNodePool(data)
	if err != nil {
		t.Fatal(err)
	}
	return pool
}

func TestLimits(t *testing.T) {
	tests := []struct {
		name, limits, used string
		headroom           map[corev1.ResourceName]string
		whyNot             string
	}{
		{"no limits", "", "cpu: 64", map[corev1.ResourceName]string{}, ""},
		{"room left", "cpu: 100, memory: 400Gi", "cpu: '36', memory: 144Gi, pods: '330'", map[corev1.ResourceName]string{"cpu": "64", "memory": "256Gi"}, ""},
		{"no nodes yet", "cpu: 1k", "", map[corev1.ResourceName]string{"cpu": "1k"}, ""},
		{"met", "cpu: 8, memory: 64Gi", "cpu: 8, memory: 32Gi", map[corev1.ResourceName]string{"cpu": "0", "memory": "32Gi"}, "has reached its limit of 8 cpu"},
		{"exceeded", "memory: 64Gi", "memory: 70Gi", map[corev1.ResourceName]string{"memory": "0"}, "has reached its limit of 64Gi memory"},
		{"switched off", "cpu: 0", "", map[corev1.ResourceName]string{"cpu": "0"}, "has reached its limit of 0 cpu"},
		{"nodes", "nodes: 3", "nodes: 3", map[corev1.ResourceName]string{"nodes": "0"}, "has reached its limit of 3 nodes"},
		{"GPUs met", "nvidia.com/gpu: 0", "cpu: 8", map[corev1.ResourceName]string{"nvidia.com/gpu": "0"}, ""},
		{"GPUs exceeded", "nvidia.com/gpu: 2", "nvidia.com/gpu: 4", map[corev1.ResourceName]string{"nvidia.com/gpu": "0"}, "has reached its limit of 2 nvidia.com/gpu"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			const body = "spec: {limits: {%s}}\nstatus: {resources: {%s}, conditions: [{type: Ready, status: 'True'}]}"
			pool := poolFromYAML(t, v1Pool+fmt.Sprintf(body, test.limits, test.used))
			headroom := map[corev1.ResourceName]string{}
			for name, amount := range pool.Headroom {
				headroom[name] = amount.String()
			}
			if diff := cmp.Diff(test.headroom, headroom); diff != "" {
				t.Error(diff)
			}
			if pool.WhyNot != test.whyNot {
				t.Errorf("WhyNot is %q, want %q", pool.WhyNot, test.whyNot)
			}
		})
	}
}

func TestStateOfAPool(t *testing.T) {
	const ready = "status: {conditions: [{type: Ready, status: 'True'}]}\n"
	tests := []struct{ name, manifest, whyNot, doubt string }{
		{"ready", v1Pool + ready, "", ""},
		{"not ready", v1Pool + "status: {conditions: [{type: Ready, status: 'False'}]}", "is not ready", ""},
		{"readiness unknown", v1Pool + "status: {conditions: [{type: Ready, status: Unknown}]}", "is not ready", ""},
		{"never reconciled", v1Pool, "is not ready", ""},
		{"v1beta1 without conditions", v1beta1Pool, "", ""},
		{"v1beta1 not ready", v1beta1Pool + "status: {conditions: [{type: Ready, status: 'False'}]}", "is not ready", ""},
		{"static", v1Pool + ready + "spec: {replicas: 0}", "is static, with its size set by spec.replicas", ""},
		{"deleted", ready + "apiVersion: karpenter.sh/v1\nmetadata: {name: general, deletionTimestamp: '2030-01-31T18:00:00Z'}", "is being deleted", ""},
		{"registration fails", v1Pool + "status: {conditions: [{type: NodeRegistrationHealthy, status: 'False'}, {type: Ready, status: 'True'}]}", "", "has had nodes fail to launch or register"},
		{"registration untried", v1Pool + "status: {conditions: [{type: NodeRegistrationHealthy, status: Unknown}, {type: Ready, status: 'True'}]}", "", ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			pool := poolFromYAML(t, test.manifest)
			want := []string{"general", test.whyNot, test.doubt}
			if diff := cmp.Diff(want, []string{pool.Name, pool.WhyNot, pool.Doubt}); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestUnreadablePoolNamesTheCause(t *testing.T) {
	tests := []struct{ data, want string }{
		{`{"apiVersion":`, "not a JSON object"},
		{`[]`, "not a JSON object"},
		{`{"apiVersion":"karpenter.sh/v2","metadata":{"name":"a"}}`, "apiVersion is neither"},
		{`{"apiVersion":"karpenter.sh/v1"}`, "has no name"},
		{`{"spec":{"limits":{"cpu":"plenty"}}}`, "invalid value at /spec/limits/cpu"},
	}
	for _, test := range tests {
		_, err := DecodeNodePool([]byte(test.data))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got error %v, want one with %q", test.data, err, test.want)
		}
	}
}

func FuzzDecodeNodePool(f *testing.F) {
	f.Add([]byte(`{"apiVersion":"karpenter.sh/v1beta1","metadata":{"name":"a"},"spec":{"limits":{"cpu":8}},"status":{"resources":{"cpu":"12"}}}`))
	f.Add([]byte(`{"apiVersion":"karpenter.sh/v1","metadata":{"name":"a"},"spec":{"template":{"metadata":{"labels":{"team":"x"}},"spec":{
		"requirements":[{"key":"size","operator":"Gt","values":["2"]}],"taints":[{"key":"a","value":"1","effect":"NoSchedule"}]}}}}`))
	notOfSizeThree := corev1.NodeSelectorRequirement{Key: "size", Operator: corev1.NodeSelectorOpNotIn, Values: []string{"3"}}
	f.Fuzz(func(t *testing.T, data []byte) {
		pool, err := DecodeNodePool(data)
		if err != nil {
			return
		}
		for name, amount := range pool.Headroom {
			if amount.Sign() < 0 {
				t.Errorf("the headroom of %s is negative", name)
			}
		}
		pool.template.canMeet([]corev1.NodeSelectorRequirement{notOfSizeThree})
		elsewhere := &corev1.PodSpec{NodeSelector: map[string]string{PoolLabel: pool.Name + "-other"}}
		if pool.Accepts(elsewhere) {
			t.Error("it accepts a pod that selects another pool")
		}
	})
}
