package heal_test

import (
	"context"
	"fmt"
	"log"

	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/pkg/heal"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

func ExamplePlan() {
	s, err := snapshot.LoadFiles(context.Background(), []string{"../../examples/incident.yaml"}, nil, snapshot.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, repair := range heal.Plan(s, heal.Options{}) {
		fmt.Printf("%s is %s and releases %q\n", repair.Ref(), repair.Drift, repair.Releases)
	}
	// Output:
	// deployment/cart is Latent and releases ""
	// deployment/checkout is Stuck and releases "image shop/checkout:2.3.0 -> shop/checkout:2.3.1"
}

// This heals a namespace from a pod.
func ExampleApply() {
	ctx := context.Background()
	config, err := rest.InClusterConfig()
	if err != nil {
		log.Fatal(err)
	}
	cluster, err := snapshot.NewCluster(config, snapshot.ClusterOptions{})
	if err != nil {
		log.Fatal(err)
	}
	s, err := snapshot.Load(ctx, cluster, snapshot.Options{Namespace: "shop", Depth: snapshot.DepthDrift})
	if err != nil {
		log.Fatal(err)
	}
	for _, repair := range heal.Plan(s, heal.Options{}) {
		if repair.Outcome == heal.Planned {
			repair = heal.Apply(ctx, cluster, repair.Ref(), heal.Options{})
		}
		fmt.Println(repair.Ref(), repair.Outcome, repair.Message)
	}
}
