# Every field of version 1. Later releases must read this file: never edit it.
apiVersion: servicescale.dev/v1alpha1
kind: FailoverPlan
metadata:
  name: west-down
  labels: {team: traffic}
  annotations: {example.com/runbook: regional-failover}
spec:
  tiers:
  - {selector: "tier=4", percent: 0, kinds: [Deployment, StatefulSet]}
  - {selector: "tier=3,!exempt", percent: 25}
  - selector: tier in (0,1)
    percent: 200
    kinds: [deploy, clonesets.apps.kruise.io, Rollout, rs, rc]
