# Prometheus rules for the controller. Every replica reports the gauges, hence max.
# The label cluster may be absent; where one Prometheus holds several, it parts them.
groups:
- name: servicescale
  rules:
  - alert: ServiceScaleNoLeader
    expr: max by (cluster) (servicescale_leader) == 0 or absent(servicescale_leader)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No controller holds the Lease, so autoscalers' intents and expiries have no effect.
      action: kubectl logs deployment/servicescale-controller -n servicescale-system
  - alert: ServiceScaleCannotRead
    expr: max by (cluster, resource) (servicescale_unread) == 1
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: The controller cannot read {{ $labels.resource }}.
      action: kubectl logs deployment/servicescale-controller -n servicescale-system
  - alert: ServiceScaleRolloutStuck
    expr: max by (cluster, adopted) (servicescale_drift_deployments{verdict="Stuck"}) > 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: ReplicaSet drift blocks the rollout of {{ $value }} Deployment(s) or Argo Rollout(s).
      action: kubectl servicescale heal --dry-run -A
  - alert: ServiceScalePodsNotReady
    expr: max by (cluster, ready) (servicescale_pods_not_ready_workloads) > 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: "{{ $value }} workload(s) lack pods, with {{ $labels.ready }} ready."
      action: kubectl servicescale get --problems -A
  - alert: ServiceScaleReplicasDropped
    expr: max by (cluster) (servicescale_dropped_workloads{severity="Warning"}) > 0
    for: 1m
    labels: {severity: warning}
    annotations:
      summary: A deploy reset {{ $value }} workload(s) to half their count or less. The command lists drops last.
      action: kubectl servicescale get -A --sort-by .drop.time
  - alert: ServiceScaleOutOfSync
    expr: max by (cluster) (servicescale_out_of_sync_workloads and servicescale_leader == 1) > 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: "{{ $value }} workload(s) lack the count that their intents give."
      action: kubectl servicescale get --problems -A
  - alert: ServiceScaleFailed
    expr: max by (cluster) (servicescale_servicescales{status="Failed"}) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "{{ $value }} ServiceScale(s) report something that waiting will not fix."
      action: kubectl servicescale get --problems -A
  - alert: ServiceScaleWritersFighting
    expr: max by (cluster) (servicescale_fighting_workloads) > 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: Another writer keeps changing the count of {{ $value }} adopted workload(s).
      action: kubectl get events -A --field-selector reason=WritersFighting
  - alert: ServiceScaleReconcileErrors
    expr: sum by (cluster) (rate(servicescale_reconciles_total{outcome="Failed"}[5m])) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Reconciles keep failing.
      action: kubectl logs deployment/servicescale-controller -n servicescale-system
