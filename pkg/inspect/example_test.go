package inspect_test

import (
	"context"
	"fmt"
	"log"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

func ExampleWorkloads() {
	s, err := snapshot.LoadFiles(context.Background(), []string{"../../examples/incident.yaml"}, nil, snapshot.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, report := range inspect.Workloads(s) {
		if report.HasProblem() {
			fmt.Println(report.Ref(), report.Findings[0].Severity, report.Findings[0].Code)
		}
	}
	// Output:
	// deployment/cart Warning ReplicaSetAnnotationDrift
	// deployment/checkout Error ReplicaSetAnnotationDrift
	// deployment/search Warning ManifestFightsAutoscaler
}

func ExampleExplain() {
	s, err := snapshot.LoadFiles(context.Background(), []string{"../../examples/incident.yaml"}, nil,
		snapshot.Options{Names: []snapshot.Name{{Name: "orders-db"}}, Depth: snapshot.DepthDetail})
	if err != nil {
		log.Fatal(err)
	}
	report := inspect.Explain(s, s.Workloads()[0], inspect.ExplainOptions{ScaleTo: new(int32(1))})
	fmt.Println(report.Summary)
	fmt.Println("a scale to 1 removes", report.Removals[0].Pod)
	// Output:
	// statefulset/orders-db is set to 2 replicas by kubectl apply.
	// a scale to 1 removes orders-db-1
}
