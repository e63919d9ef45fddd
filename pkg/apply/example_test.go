package apply_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

const dump = `
apiVersion: apps/v1
kind: StatefulSet
metadata: {namespace: shop, name: cache}
spec: {replicas: 10}
---
apiVersion: servicescale.dev/v1alpha1
kind: ServiceScale
metadata: {namespace: shop, name: cache}
spec:
  targetRef: {apiVersion: apps/v1, kind: StatefulSet, name: cache}
  intents:
    steady: {replicas: 10}
    budget: {atMost: 16}
`

// This tries an intent on a dump. To write it, pass a cluster from
// snapshot.NewCluster and a snapshot from snapshot.Load, and leave DryRun out.
func Example() {
	ctx := context.Background()
	snap, err := snapshot.LoadFiles(ctx, []string{"-"}, strings.NewReader(dump), snapshot.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	failover := v1alpha1.Intent{Percent: new(int32(200)), Reason: "west is down"}
	change := apply.Set(ctx, nil, snap, snap.Workloads()[0], "failover", failover, apply.Options{DryRun: apply.DryRunClient})
	if change.Err != nil {
		fmt.Println(change.Err)
		return
	}
	fmt.Println(change.Outcome, "from", *change.From, "to", *change.To)
	for _, in := range change.Intents {
		fmt.Println(in.Name, in.State)
	}
	// Output:
	// Planned from 10 to 16
	// steady Active
	// failover Limited
	// budget Active
}
