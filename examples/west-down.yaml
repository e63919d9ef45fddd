# kubectl servicescale failover examples/west-down.yaml -A --dry-run
apiVersion: servicescale.dev/v1alpha1
kind: FailoverPlan
metadata:
  name: west-down
spec:
  tiers: # a workload takes the first that matches
  - selector: tier=4
    percent: 0
  - selector: tier=3
    percent: 25
  - selector: tier in (0,1)
    percent: 200
