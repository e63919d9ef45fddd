package fit

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestQuotasOnLimits(t *testing.T) {
	const (
		limited  = "containers: [{name: main, resources: {requests: {cpu: 1}, limits: {cpu: 1}}}]"
		injected = "containers: [{name: main, resources: {requests: {cpu: 1}, limits: {cpu: 1}}}, {name: proxy, resources: {requests: {cpu: 1}, limits: {cpu: 2}}}]"
		defaults = object("apiVersion: v1, kind: LimitRange, metadata: {namespace: shop, name: small}, spec: {limits: [{type: Container, default: {cpu: 1}}]}")
	)
	under := func(more ...part) parts {
		return append(parts{nodes{8, "a1"}, quota("limits.cpu: 9", "limits.cpu: 0")}, more...)
	}
	checkExamples(t, map[string]example{
		"refuse a pod that states none": {
			parts: under(webOn("a1")), to: 2, verdict: DoesNotFit, fits: 1, says: []string{"team, which needs each container to state limits.cpu"},
		},
		"unless a LimitRange gives one":  {parts: under(webOn("a1"), defaults), to: 2, verdict: Fits, fits: 2},
		"or may do so":                   {parts: under(webOn("a1")), edit: mayNotRead(workload.LimitRangeKind), to: 2, verdict: Unknown, fits: 2},
		"or a webhook does":              {parts: under(app{name: "web", spec: cpu("1"), liveSpec: limited, on: "a1"}), to: 2, verdict: Fits, fits: 2},
		"or the pod has its own":         {parts: under(webOn("a1", "resources: {limits: {cpu: 1}}")), to: 2, verdict: Fits, fits: 2},
		"a template alone does not tell": {parts: under(web()), to: 2, verdict: Unknown, fits: 2, overallSays: []string{"whether admission makes the pod meet"}},
		"an injected container is not charged": {
			parts: under(app{name: "web", spec: limited, liveSpec: injected, on: "a1"}), to: 2, verdict: Fits, fits: 2, notChecked: []string{"the limits of injected containers"},
		},
	})
}
