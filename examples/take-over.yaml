apiVersion: servicescale.dev/v1alpha1
kind: FailoverPlan
metadata: {name: west-lost}
spec:
  tiers:
  - {selector: "tier=0", takeOver: true}
  - {selector: "tier=1", takeOver: true}
  - {selector: "tier=3", percent: 0}
