# Run by "make lint-alerts". A check without exp_alerts expects silence.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
- name: a change of leader is quiet, and none at all is not
  interval: 1m
  input_series:
  - {series: 'servicescale_leader{pod="a"}', values: 1 1 0+0x30}
  - {series: 'servicescale_leader{pod="b"}', values: 0 0 0 1+0x9 0+0x20}
  alert_rule_test:
  - {eval_time: 9m, alertname: ServiceScaleNoLeader}
  - eval_time: 20m
    alertname: ServiceScaleNoLeader
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations:
        summary: No controller holds the Lease, so autoscalers' intents and expiries have no effect.
        action: kubectl logs deployment/servicescale-controller -n servicescale-system
- name: no controller is scraped
  interval: 1m
  input_series:
  - {series: 'servicescale_leader{pod="a"}', values: 1 1 stale}
  alert_rule_test:
  - {eval_time: 4m, alertname: ServiceScaleNoLeader}
  - eval_time: 10m
    alertname: ServiceScaleNoLeader
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations:
        summary: No controller holds the Lease, so autoscalers' intents and expiries have no effect.
        action: kubectl logs deployment/servicescale-controller -n servicescale-system
- name: a kind stays unread
  interval: 1m
  input_series:
  - {series: 'servicescale_unread{resource="clonesets"}', values: 1+0x15 0+0x5}
  - {series: 'servicescale_unread{resource="deployments"}', values: 0+0x20}
  alert_rule_test:
  - {eval_time: 9m, alertname: ServiceScaleCannotRead}
  - eval_time: 12m
    alertname: ServiceScaleCannotRead
    exp_alerts:
    - exp_labels: {severity: warning, resource: clonesets}
      exp_annotations:
        summary: The controller cannot read clonesets.
        action: kubectl logs deployment/servicescale-controller -n servicescale-system
  - {eval_time: 18m, alertname: ServiceScaleCannotRead}
- name: stuck rollouts count once, and latent drift not at all
  interval: 1m
  input_series:
  - {series: 'servicescale_drift_deployments{pod="a",verdict="Stuck",adopted="false"}', values: 2+0x20}
  - {series: 'servicescale_drift_deployments{pod="b",verdict="Stuck",adopted="false"}', values: 2+0x20}
  - {series: 'servicescale_drift_deployments{pod="a",verdict="Latent",adopted="true"}', values: 7+0x20}
  alert_rule_test:
  - {eval_time: 9m, alertname: ServiceScaleRolloutStuck}
  - eval_time: 12m
    alertname: ServiceScaleRolloutStuck
    exp_alerts:
    - exp_labels: {severity: warning, adopted: "false"}
      exp_annotations:
        summary: ReplicaSet drift blocks the rollout of 2 Deployment(s) or Argo Rollout(s).
        action: kubectl servicescale heal --dry-run -A
- name: a shadow's workloads are not out of sync
  interval: 1m
  input_series:
  - {series: 'servicescale_leader{pod="a"}', values: 1+0x20}
  - {series: 'servicescale_out_of_sync_workloads{pod="a"}', values: 3+0x20}
  - {series: 'servicescale_leader{pod="shadow"}', values: 0+0x20}
  - {series: 'servicescale_out_of_sync_workloads{pod="shadow"}', values: 40+0x20}
  alert_rule_test:
  - {eval_time: 9m, alertname: ServiceScaleOutOfSync}
  - eval_time: 12m
    alertname: ServiceScaleOutOfSync
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations:
        summary: 3 workload(s) lack the count that their intents give.
        action: kubectl servicescale get --problems -A
- name: failed is not suspended
  interval: 1m
  input_series:
  - {series: 'servicescale_servicescales{status="Failed",cluster="east"}', values: 1+0x20}
  - {series: 'servicescale_servicescales{status="Suspended",cluster="west"}', values: 5+0x20}
  alert_rule_test:
  - {eval_time: 14m, alertname: ServiceScaleFailed}
  - eval_time: 16m
    alertname: ServiceScaleFailed
    exp_alerts:
    - exp_labels: {severity: warning, cluster: east}
      exp_annotations:
        summary: 1 ServiceScale(s) report something that waiting will not fix.
        action: kubectl servicescale get --problems -A
- name: a fight goes on
  interval: 1m
  input_series:
  - {series: 'servicescale_fighting_workloads', values: 1+0x8 0+0x5}
  alert_rule_test:
  - {eval_time: 4m, alertname: ServiceScaleWritersFighting}
  - eval_time: 7m
    alertname: ServiceScaleWritersFighting
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations:
        summary: Another writer keeps changing the count of 1 adopted workload(s).
        action: kubectl get events -A --field-selector reason=WritersFighting
  - {eval_time: 11m, alertname: ServiceScaleWritersFighting}
- name: one burst of errors is quiet, and a steady stream is not
  interval: 1m
  input_series:
  - {series: 'servicescale_reconciles_total{outcome="Failed"}', values: 0 50+0x20 52+2x30}
  alert_rule_test:
  - {eval_time: 20m, alertname: ServiceScaleReconcileErrors}
  - eval_time: 45m
    alertname: ServiceScaleReconcileErrors
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations:
        summary: Reconciles keep failing.
        action: kubectl logs deployment/servicescale-controller -n servicescale-system
- name: pods that stay unready alert, and those that recover do not
  interval: 1m
  input_series:
  - {series: 'servicescale_pods_not_ready_workloads{ready="none"}', values: 2+0x10}
  - {series: 'servicescale_pods_not_ready_workloads{ready="some"}', values: 1 1 1 0+0x8}
  alert_rule_test:
  - {eval_time: 4m, alertname: ServiceScalePodsNotReady}
  - eval_time: 6m
    alertname: ServiceScalePodsNotReady
    exp_alerts:
    - exp_labels: {severity: warning, ready: none}
      exp_annotations:
        summary: 2 workload(s) lack pods, with none ready.
        action: kubectl servicescale get --problems -A
- name: a deploy's reset alerts, and a person's scale does not
  interval: 1m
  input_series:
  - {series: 'servicescale_dropped_workloads{pod="a",severity="Warning"}', values: 0 0 0 1+0x4 0+0x5}
  - {series: 'servicescale_dropped_workloads{pod="b",severity="Warning"}', values: 0 0 0 1+0x4 0+0x5}
  - {series: 'servicescale_dropped_workloads{pod="a",severity="Info"}', values: 3+0x13}
  alert_rule_test:
  - {eval_time: 2m, alertname: ServiceScaleReplicasDropped}
  - eval_time: 5m
    alertname: ServiceScaleReplicasDropped
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations:
        summary: A deploy reset 1 workload(s) to half their count or less. The command lists drops last.
        action: kubectl servicescale get -A --sort-by .drop.time
  - {eval_time: 10m, alertname: ServiceScaleReplicasDropped}
