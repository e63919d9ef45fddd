package inspect_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/disruption"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

func TestWhoDisruptedThePods(t *testing.T) {
	for name, test := range map[string]struct {
		capture, workload string
		options           inspect.ExplainOptions
		want              string
	}{
		"pods that are gone": {capture: "karpenter-keeps-evicting", workload: "api",
			want: "3 pods were evicted by karpenter, most recently pod api-7946dfcb8-2vn7d (Evicted pod: Underutilized). With one replica"},
		"a stored report has no message": {capture: "karpenter-keeps-evicting", workload: "api",
			options: inspect.ExplainOptions{OmitContainerOutput: true}, want: "most recently pod api-7946dfcb8-2vn7d. With one replica"},
		"VPA": {capture: "hpa-with-vpa-on-cpu", workload: "api", want: "2 pods were evicted by vpa-updater"},
		"an Event and a condition are one": {capture: "statefulset-node-lost", workload: "ledger",
			want: "pod ledger-0 on node worker-4 was evicted by taint-eviction-controller"},
	} {
		t.Run(name, func(t *testing.T) {
			path := "../../testdata/cases/evidence/" + test.capture + "/objects.yaml"
			options := snapshot.Options{Names: []snapshot.Name{{Name: test.workload}}, Depth: details.DepthHistory}
			s, err := snapshot.LoadFiles(t.Context(), []string{path}, nil, options)
			if err != nil {
				t.Fatal(err)
			}
			found := inspect.Explain(s, s.Workloads()[0], test.options).Findings
			saysIt := func(f inspect.Finding) bool {
				return f.Code == inspect.CodePodsDisrupted && strings.Contains(f.Message, test.want)
			}
			if !slices.ContainsFunc(found, saysIt) {
				t.Errorf("no %q in %+v", test.want, found)
			}
		})
	}
}

func TestNoMessageShowsAPassword(t *testing.T) {
	const message = "Evicted pod, as db://u:s3cret@h asked"
	condition := "conditions: [{type: DisruptionTarget, status: 'True', reason: EvictedByTool, message: '" + message + "'}]"
	dump := settled(1, "") + clock +
		event("ReplicaSet", "web", "Warning", "FailedCreate", message, 0) +
		event("Pod", "web-aaaaa", "Normal", "Evicted", message, 0) +
		podOf("ReplicaSet", "web-bbbbb", time.Minute, "", "", "phase: Failed, "+condition)
	options := snapshot.Options{Depth: snapshot.DepthDetail, Now: timeOfClock}
	s, err := snapshot.LoadFiles(t.Context(), []string{"-"}, strings.NewReader(dump), options)
	if err != nil {
		t.Fatal(err)
	}
	ref := s.Workloads()[0]
	report := inspect.Explain(s, ref, inspect.ExplainOptions{})
	disruptions := disruption.Of(s, s.Workload(ref))
	if len(report.Events) != 1 || len(disruptions) < 2 {
		t.Fatalf("not every message is there: %+v and %+v", report.Events, disruptions)
	}
	if all := fmt.Sprintf("%+v %+v", report, disruptions); strings.Contains(all, "s3cret") {
		t.Errorf("the password is in %s", all)
	}
}

func TestDisruptionsOfAnObjectThatHasNoSelector(t *testing.T) {
	pod := func(name, owner, status string) string {
		reference := "ownerReferences: [{apiVersion: example.test/v1, kind: Database, name: " + owner + ", controller: true}]"
		return object("v1", "Pod", "name: "+name+", "+reference, "status: {"+status+"}")
	}
	const ready = "phase: Running, conditions: [{type: Ready, status: 'True'}]"
	database := object("example.test/v1", "Database", "name: web, namespace: default", "spec: {instances: 1}") + pod("web-main-1", "web", ready) + clock
	evicted := func(name string) string { return event("Pod", name, "Normal", "Evicted", "", 0) }
	const drained = "phase: Failed, conditions: [{type: DisruptionTarget, status: 'True', reason: EvictionByEvictionAPI, lastTransitionTime: %s}]"

	wantFindings(t, database+evicted("web-main-2"), "Info PodsDisrupted", "web-main-2 was evicted")
	wantFindings(t, database+pod("web-main-2", "web", fmt.Sprintf(drained, ago(0))), "Info PodsDisrupted", "as in a drain")
	wantFindings(t, database+evicted("web-main-2")+pod("web-main-2", "other", ready), "")
	wantFindings(t, database+pod("web0", "web", ready)+evicted("debug"), "")
	wantFindings(t, database+pod("postgres-aaaaa", "web", ready)+evicted("postgres-bbbbb"), "")
}
