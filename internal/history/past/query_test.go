package past

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// answer returns the workloads that a past has changes of, then "by name" for a guess, or "unmatched".
func answer(p *Past) string {
	words := sets.New[string]()
	for _, e := range p.Changes() {
		words.Insert(e.Target.Name)
	}
	got := sets.List(words)
	if slices.ContainsFunc(p.Assumptions, func(sentence string) bool { return strings.HasPrefix(sentence, "By its name") }) {
		got = append(got, "by name")
	}
	if len(p.Unmatched) > 0 {
		got = append(got, "unmatched")
	}
	return strings.Join(got, " ")
}

func queryFor(arg string) Query {
	if kind, name, hasType := strings.Cut(arg, "/"); hasType {
		return Query{Names: []snapshot.Name{{Type: kind, Name: name}}}
	}
	return Query{Names: []snapshot.Name{{Name: arg}}}
}

func TestADependentStandsForItsWorkloadInARecording(t *testing.T) {
	// Each workload is scaled before the State that shows its dependents.
	recorded := func(kind, name, report string) string {
		about := fmt.Sprintf(`{"time":"2030-01-01T00:00:01.000Z","namespace":"shop","target":{"apiVersion":"apps/v1","kind":%q,"name":%q},`, kind, name)
		return about + `"type":"Scaled","from":1,"to":2,"writer":{"basis":"Unknown"}}` + "\n" + about + `"type":"State","report":{` + report + "}}\n"
	}
	recording := header +
		recorded("Deployment", "web", `"parties":[{"name":"HPA front","role":"Autoscaler"}],"replicaSets":[{"name":"web-old"}],`+
			`"unreadyPods":[{"names":["crashing"]}]`) +
		recorded("Deployment", "worker", `"parties":[{"name":"KEDA ScaledObject queue","role":"Autoscaler"},{"name":"HPA web","role":"Autoscaler"}]`) +
		recorded("StatefulSet", "ledger", `"serviceScale":{"name":"sizing"}`)
	for arg, want := range map[string]string{
		"hpa/front":                   "web",
		"front":                       "web",
		"hpa/web":                     "worker",
		"web":                         "web",
		"scaledobject/queue":          "worker",
		"hpa/keda-hpa-queue":          "worker",
		"servicescale/sizing":         "ledger",
		"servicescales/":              "ledger",
		"deployments/":                "web worker",
		"rs/web-old":                  "web",
		"pod/crashing":                "web",
		"pod/worker-5c4c95c958-x2k9p": "worker by name",
		"ledger-0":                    "ledger by name",
		"hpa/ledger":                  "unmatched",
		"sizing":                      "unmatched",
		"pod/web-0":                   "unmatched",
		"deployment/front":            "unmatched",
	} {
		p, err := OfRecording(t.Context(), strings.NewReader(recording), queryFor(arg))
		if err != nil {
			t.Fatal(err)
		}
		if got := answer(p); got != want {
			t.Errorf("%s: got %q, want %q", arg, got, want)
		}
	}

	elsewhere := queryFor("hpa/front")
	elsewhere.Namespace = "bank"
	if p, err := OfRecording(t.Context(), strings.NewReader(recording), elsewhere); err != nil || answer(p) != "unmatched" {
		t.Errorf("in another namespace: got %+v, %v", p, err)
	}
}

func TestADependentStandsForItsWorkloadInAnAuditLog(t *testing.T) {
	const created = `{"kind":"ServiceScale","metadata":{"name":"web"},"spec":{"targetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"TARGET"}}}`
	asServiceScale := strings.NewReplacer(`"deployments"`, `"servicescales"`, `"apps"`, `"servicescale.dev"`, "web", "sizing", "TARGET", "web")
	log := asServiceScale.Replace(logged(1, "ci", "create", "", sent(created))) +
		scale(2, "a", 5) + strings.ReplaceAll(scale(3, "a", 5), "web", "cart")
	for arg, want := range map[string]string{
		"servicescale/sizing":   "web",
		"servicescales/":        "web",
		"servicescale/cart":     "cart by name",
		"hpa/cart":              "cart by name",
		"so/cart":               "cart by name",
		"keda-hpa-cart":         "cart by name",
		"rs/web-5c4c95c958":     "web by name",
		"web-5c4c95c958-x2k9p":  "web by name",
		"hpa/front":             "unmatched",
		"sizing":                "unmatched",
		"web-canary":            "unmatched",
		"deploy/web-5c4c95c958": "unmatched",
	} {
		if got := answer(readLog(t, log, queryFor(arg))); got != want {
			t.Errorf("%s: got %q, want %q", arg, got, want)
		}
	}
}

func TestARecordedAutoscalerIsKnownByItsTitle(t *testing.T) {
	plain := &workload.Autoscaler{Meta: workload.Meta{Ref: workload.HPAKind.Ref("shop", "front")}}
	ofKEDA := &workload.Autoscaler{ScaledObject: "queue"}
	report := &inspect.Report{Parties: []inspect.Party{
		{Name: plain.Title(), Role: inspect.RoleAutoscaler},
		{Name: ofKEDA.Title(), Role: inspect.RoleAutoscaler},
	}}
	want := []workload.Ref{plain.Ref, workload.ScaledObjectKind.Ref("shop", "queue"), workload.HPAKind.Ref("shop", "keda-hpa-queue")}
	if got := dependentsIn(report, "shop"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
