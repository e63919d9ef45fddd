package tui_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
	"github.com/servicescale/kubectl-servicescale/pkg/tui"
)

// Watch one namespace of a cluster on the process's own terminal.
func Example() {
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err != nil {
		log.Fatal(err)
	}
	cluster, err := snapshot.NewCluster(config, snapshot.ClusterOptions{Context: "prod-east"})
	if err != nil {
		log.Fatal(err)
	}
	err = tui.Run(context.Background(), tui.Options{
		Clusters: map[*snapshot.Cluster]snapshot.Options{cluster: {Namespace: "shop"}},
		ReadOnly: true,
	})
	if err != nil {
		log.Fatal(err)
	}
}

// Show a dump and record it. The keys here only quit; leave In and Out unset to use the terminal.
func ExampleRun() {
	ctx := context.Background()
	dump, err := snapshot.LoadFiles(ctx, []string{"../../examples/incident.yaml"}, nil, snapshot.Options{})
	if err != nil {
		log.Fatal(err)
	}
	var screen, recording bytes.Buffer
	err = tui.Run(ctx, tui.Options{Snapshot: dump, Record: &recording, In: strings.NewReader("q"), Out: &screen})
	fmt.Println(err, strings.Count(recording.String(), `"type":"State"`), "workloads")
	// Output: <nil> 5 workloads
}
