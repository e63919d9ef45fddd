package snapshot_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

func ExampleLoadFiles() {
	manifests := strings.NewReader(`
apiVersion: v1
kind: List
items:
- {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {tier: "1"}}}
- {apiVersion: apps/v1, kind: Deployment, metadata: {name: reports, labels: {tier: "4"}}}
`)
	s, err := snapshot.LoadFiles(context.Background(), []string{"-"}, manifests, snapshot.Options{Selector: "tier=1"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.Workloads())
	for _, gap := range s.Unread() {
		fmt.Println("unread:", gap.Resource)
	}
	// Output:
	// [deployment/web]
	// unread: managedFields
	// unread: replicasets
}
