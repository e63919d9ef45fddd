package writer

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

var (
	now      = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	byHPA    = workload.FieldOwner{Manager: "kube-controller-manager", ViaScale: true}
	byScale  = workload.FieldOwner{Manager: "kubectl", ViaScale: true}
	byHelm4  = workload.FieldOwner{Manager: "helm", ServerSide: true, Time: now.Add(-time.Hour)}
	byEditor = workload.FieldOwner{Manager: "kubectl-edit", Time: now.Add(-time.Hour)}
)

func web(replicas int32, owners ...workload.FieldOwner) *workload.Workload {
	return &workload.Workload{
		Meta: workload.Meta{Ref: workload.Deployment.Ref(metav1.NamespaceDefault, "web")}, Replicas: replicas,
		Ownership: workload.Ownership{HasManagedFields: true, FieldOwners: owners},
	}
}

func annotated(w *workload.Workload, key, value string) *workload.Workload {
	w.Annotations = map[string]string{key: value}
	return w
}

func hpa(name string, desired int32) *workload.Autoscaler {
	return &workload.Autoscaler{
		Meta: workload.Meta{Ref: workload.HPAKind.Ref(metav1.NamespaceDefault, name)}, Target: web(0).Ref, Min: 2, Max: 9, Desired: desired, LastScale: now,
	}
}

func view(objects ...workload.Object) *inventory.Inventory {
	inv := inventory.New(inventory.Origin{Live: true}, now)
	inv.Put(objects...)
	return inv
}

func TestLast(t *testing.T) {
	idle := hpa("keda-hpa-web", 0)
	idle.ScaledObject = "web"
	idle.Min = 0
	idle.KEDA.Active = new(false)
	for name, test := range map[string]struct {
		workload    *workload.Workload
		autoscalers []workload.Object
		want, why   string
	}{
		"kubectl scale":                    {web(3, byScale), nil, "kubectl scale", ""},
		"an update beats a co-applier":     {web(3, byHelm4, byEditor), nil, "kubectl edit", ""},
		"an applier beats the placeholder": {web(3, workload.FieldOwner{Manager: "before-first-apply"}, byHelm4), nil, "Helm", ""},
		"a Helm release":                   {annotated(web(3, byHelm4), "meta.helm.sh/release-name", "shop"), nil, "Helm release shop", ""},
		"an Argo CD application": {
			annotated(web(3, workload.FieldOwner{Manager: "argocd-controller"}), "argocd.argoproj.io/tracking-id", "shop:apps/Deployment:shop/web"), nil, "Argo CD application shop", "",
		},
		"an unknown manager":         {web(3, workload.FieldOwner{Manager: "deploy-bot"}), nil, "deploy-bot", ""},
		"the only HPA":               {web(3, byHPA), []workload.Object{hpa("web", 3)}, "HPA web", ""},
		"one of two HPAs":            {web(3, byHPA), []workload.Object{hpa("a", 3), hpa("b", 5)}, "one of 2 HPAs", "probably HPA a"},
		"no owner, an HPA agrees":    {web(3), []workload.Object{hpa("web", 3)}, "HPA web (inferred)", "asks for 3"},
		"no owner, an HPA disagrees": {web(3), []workload.Object{hpa("web", 5)}, "an unknown writer", "nobody owns"},
		"an HPA that is off at 0":    {web(0), []workload.Object{hpa("web", 0)}, "an unknown writer", "erases the record"},
		"KEDA at 0":                  {web(0), []workload.Object{idle}, "KEDA ScaledObject web (inferred)", "idles at 0"},
		"a downscaler":               {annotated(web(0), "downscaler/original-replicas", "4"), nil, "a downscaler (inferred)", "annotation"},
	} {
		if got := Last(view(test.autoscalers...), test.workload); got.Describe() != test.want || !strings.Contains(got.Why, test.why) {
			t.Errorf("%s: got %s (%s), want %s (%s)", name, got.Describe(), got.Why, test.want, test.why)
		}
	}
}

func TestOfChange(t *testing.T) {
	for name, test := range map[string]struct {
		before, after *workload.Workload
		want          string
	}{
		"a new owner":                            {web(3, byHelm4), web(5, byScale), "kubectl scale"},
		"a repeat through the scale subresource": {web(3, byScale), web(5, byScale), "kubectl scale"},
		"an owner whose entry did not move":      {web(3, byEditor), web(5, byEditor), "an unknown writer"},
		"the owner vanishes at 0":                {web(3, byScale), web(0), "an unknown writer"},
	} {
		if got := OfChange(view(), test.before, test.after).Describe(); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestOnlyAWorkloadsOneAutoscalerIsSole(t *testing.T) {
	one := view(hpa("web", 5))
	two := view(hpa("a", 5), hpa("b", 3))
	for name, test := range map[string]struct {
		view  *inventory.Inventory
		after *workload.Workload
		want  bool
	}{
		"its HPA":                      {one, web(5, byHPA), true},
		"one of two":                   {two, web(5, byHPA), false},
		"a person":                     {one, web(5, byScale), false},
		"anonymous, within its bounds": {one, web(6), true},
		"anonymous, outside them":      {one, web(20), false},
	} {
		if got := IsSole(test.view, OfChange(test.view, web(3), test.after), web(3), test.after); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
