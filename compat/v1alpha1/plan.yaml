apiVersion: servicescale.dev/v1alpha1
kind: FailoverPlan
metadata:
  name: east-down
  labels: {team: sre}
  annotations: {note: every field of the format is here}
spec:
  tiers:
  - {selector: "app in (checkout)", percent: 150, kinds: [Deployment, StatefulSet]}
  - {selector: "app=search", percent: 300}
