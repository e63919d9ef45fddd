package forecast

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// decode returns an object of the namespace shop. members is YAML for all but its type and metadata.
func decode(t *testing.T, apiVersion, kind, name, members string) workload.Object {
	t.Helper()
	data, err := yaml.YAMLToJSON(fmt.Appendf(nil, "{metadata: {namespace: shop, name: %s}, %s}", name, members))
	if err != nil {
		t.Fatal(err)
	}
	object, err := workload.Decode(workload.Encoded{APIVersion: apiVersion, Kind: kind, Data: data})
	if err != nil {
		t.Fatal(err)
	}
	return object
}

// shop returns an inventory with these workloads, whose pods all have the label tier=front:
//
//   - web has 4 pods, which request 1 CPU each and have the priority class "high".
//   - cart has 4 pods, which have a limit of 2 CPUs each and a GPU, and no requests.
//   - idle wants 4 pods and has 2, which have no resources.
func shop(t *testing.T, policies ...workload.Object) *inventory.Inventory {
	t.Helper()
	deployment := func(name string, pods int, podSpec string) workload.Object {
		template := fmt.Sprintf("{metadata: {labels: {app: %s, tier: front}}, spec: {%s}}", name, podSpec)
		return decode(t, "apps/v1", "Deployment", name, fmt.Sprintf("spec: {replicas: 4, template: %s}, status: {replicas: %d}", template, pods))
	}
	inv := inventory.New(inventory.Origin{Live: true}, time.Time{})
	inv.MarkRead(workload.QuotaKind)
	inv.MarkRead(workload.BudgetKind)
	inv.Put(
		deployment("web", 4, "priorityClassName: high, containers: [{name: a, resources: {requests: {cpu: 1}}}]"),
		deployment("cart", 4, "containers: [{name: a, resources: {limits: {cpu: 2, nvidia.com/gpu: 1}}}]"),
		deployment("idle", 2, "containers: [{name: a}]"),
	)
	inv.Put(policies...)
	return inv
}

// to returns the resize of a Deployment from 4.
func to(name string, count int32) Resize {
	return Resize{Ref: workload.Deployment.Ref("shop", name), From: 4, To: count}
}

// blamed returns, for each obstacle, the sorted names of its workloads.
func blamed(obstacles []Obstacle) []string {
	var all []string
	for _, obstacle := range obstacles {
		var names []string
		for _, ref := range obstacle.Workloads {
			names = append(names, ref.Name)
		}
		slices.Sort(names)
		all = append(all, strings.Join(names, " "))
	}
	return all
}

func TestQuotas(t *testing.T) {
	for name, test := range map[string]struct {
		resource string
		resizes  []Resize
		want     []string
	}{
		"growth that just fits":          {"cpu", []Resize{to("web", 6)}, nil},
		"one pod too many":               {"cpu", []Resize{to("web", 7)}, []string{"web"}},
		"under the resource's long name": {"requests.cpu", []Resize{to("web", 7)}, []string{"web"}},
		"two that fit only alone":        {"cpu", []Resize{to("web", 5), to("cart", 5)}, []string{"cart web"}},
		"a shrink makes room":            {"cpu", []Resize{to("web", 8), to("cart", 3)}, nil},
		"a shrink makes too little":      {"cpu", []Resize{to("web", 9), to("cart", 3)}, []string{"web"}},
		"a limit is a request too":       {"requests.cpu", []Resize{to("cart", 6)}, []string{"cart"}},
		"a request is no limit":          {"limits.cpu", []Resize{to("web", 99), to("cart", 6)}, []string{"cart"}},
		"an extended resource":           {"requests.nvidia.com/gpu", []Resize{to("cart", 7)}, []string{"cart"}},
		"pods that request nothing":      {"cpu", []Resize{to("idle", 99)}, nil},
		"missing pods have yet to count": {"pods", []Resize{to("idle", 5)}, []string{"idle"}},
		"a workload that was not read":   {"count/pods", []Resize{to("other", 99)}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			// The quota has room for 2 more.
			members := fmt.Sprintf("spec: {hard: {%[1]s: 14}}, status: {used: {%[1]s: 12}}", test.resource)
			inv := shop(t, decode(t, "v1", "ResourceQuota", "q", members))
			if got := Obstacles(inv, inv, test.resizes); !slices.Equal(blamed(got), test.want) {
				t.Errorf("got %+v, want %q", got, test.want)
			}
		})
	}
}

func TestAQuotaCountsOnlyThePodsInItsScopes(t *testing.T) {
	priority := func(requirement string) string {
		return "scopeSelector: {matchExpressions: [{scopeName: PriorityClass, " + requirement + "}]}"
	}
	for scopes, want := range map[string][]string{
		"scopes: [BestEffort]":                      {"idle"},
		"scopes: [NotBestEffort]":                   {"cart web"},
		"scopes: [Terminating]":                     nil,
		"scopes: [NotTerminating]":                  {"cart idle web"},
		"scopes: [NotTerminating, BestEffort]":      {"idle"},
		"scopes: [CrossNamespacePodAffinity]":       nil,
		priority("operator: In, values: [high]"):    {"web"},
		priority("operator: NotIn, values: [high]"): {"cart idle"},
		priority("operator: Exists"):                {"web"},
		priority("operator: DoesNotExist"):          {"cart idle"},
	} {
		inv := shop(t, decode(t, "v1", "ResourceQuota", "q", "spec: {hard: {pods: 0}, "+scopes+"}"))
		got := Obstacles(inv, inv, []Resize{to("web", 5), to("cart", 5), to("idle", 5)})
		if !slices.Equal(blamed(got), want) {
			t.Errorf("%s: got %+v, want %q", scopes, got, want)
		}
	}
}

func TestBudgets(t *testing.T) {
	for name, test := range map[string]struct {
		labels, rule string
		resizes      []Resize
		want         []string
	}{
		"just enough":                {"app: web", "minAvailable: 3", []Resize{to("web", 3)}, nil},
		"too few":                    {"app: web", "minAvailable: 3", []Resize{to("web", 2)}, []string{"web"}},
		"a percentage":               {"app: web", "minAvailable: 100%", []Resize{to("web", 1)}, nil},
		"maxUnavailable":             {"app: web", "maxUnavailable: 0", []Resize{to("web", 1)}, nil},
		"unmet, but another shrinks": {"app: web", "minAvailable: 9", []Resize{to("cart", 1)}, nil},
		"other workloads make it up": {"tier: front", "minAvailable: 8", []Resize{to("web", 0)}, nil},
		"only a shrink is blamed":    {"tier: front", "minAvailable: 10", []Resize{to("web", 0), to("cart", 5)}, []string{"web"}},
	} {
		t.Run(name, func(t *testing.T) {
			members := fmt.Sprintf("spec: {selector: {matchLabels: {%s}}, %s}", test.labels, test.rule)
			inv := shop(t, decode(t, "policy/v1", "PodDisruptionBudget", "b", members))
			if got := Obstacles(inv, inv, test.resizes); !slices.Equal(blamed(got), test.want) {
				t.Errorf("got %+v, want %q", got, test.want)
			}
		})
	}
}

func TestARolloutHasThePodsOfTheDeploymentThatItRefersTo(t *testing.T) {
	inv := shop(t,
		decode(t, "argoproj.io/v1alpha1", "Rollout", "canary", "spec: {replicas: 4, workloadRef: {kind: Deployment, name: web}}"),
		decode(t, "policy/v1", "PodDisruptionBudget", "b", "spec: {selector: {matchLabels: {app: web}}, minAvailable: 8}"),
	)
	rollout := workload.Rollout.Ref("shop", "canary")
	pod := WithDefaults(PodSetsAt(inv, inv.Workload(rollout), 4)[0].Template, &scheduling.Cluster{})
	if milliCPU := scheduling.NewSpec(pod).Request(corev1.ResourceCPU); milliCPU != 1000 {
		t.Errorf("its pod requests %v millicores", milliCPU)
	}
	got := Obstacles(inv, inv, []Resize{{Ref: rollout, From: 4, To: 3}})
	if !slices.Equal(blamed(got), []string{"canary"}) {
		t.Errorf("got %+v", got)
	}
}

func TestPoliciesThatWereNotReadAreNoAllClear(t *testing.T) {
	unread := inventory.New(inventory.Origin{}, time.Time{})
	for resize, want := range map[Resize]*workload.Kind{to("web", 5): workload.QuotaKind, to("web", 3): workload.BudgetKind} {
		got := Obstacles(shop(t), unread, []Resize{resize})
		if len(got) != 1 || !strings.HasPrefix(got[0].Warning, want.Resource) {
			t.Errorf("to %d: got %+v, want a warning about %s", resize.To, got, want.Resource)
		}
	}
	if got := Obstacles(shop(t), unread, []Resize{to("web", 4)}); len(got) > 0 {
		t.Errorf("with no change: got %+v", got)
	}
}
