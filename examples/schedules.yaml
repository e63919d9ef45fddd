# A nightly scale-down and a dated scale-up. Each job sets an intent that expires, so no
# second job has to undo it. Adopt the workload and run the controller first.
apiVersion: v1
kind: ServiceAccount
metadata: {namespace: shop, name: schedules}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {namespace: shop, name: schedules}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: servicescale-orchestrator}
subjects:
- {kind: ServiceAccount, namespace: shop, name: schedules}
---
# This lets a job see that the controller is running.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {namespace: servicescale-system, name: shop-schedules}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: servicescale-lease-reader}
subjects:
- {kind: ServiceAccount, namespace: shop, name: schedules}
---
apiVersion: batch/v1
kind: CronJob
metadata: {namespace: shop, name: search-nightly}
spec:
  schedule: "0 22 * * *"
  timeZone: Europe/Berlin
  # A job that starts late would also end its intent late.
  startingDeadlineSeconds: 600
  concurrencyPolicy: Replace
  jobTemplate:
    spec:
      activeDeadlineSeconds: 900
      template:
        spec:
          serviceAccountName: schedules
          restartPolicy: OnFailure
          containers:
          - name: set
            # The controller's image: see "make image".
            image: kubectl-servicescale:dev
            # A cap beats a floor of the same priority, a failover's too.
            args: [set, deployment/search, --intent, night, --at-most, "2", --for, 8h, --reason, quiet hours, --wait]
---
apiVersion: batch/v1
kind: CronJob
metadata: {namespace: shop, name: search-sale}
spec:
  # 27 November at 05:00. Cron has no year, so delete this afterwards.
  schedule: "0 5 27 11 *"
  timeZone: Europe/Berlin
  startingDeadlineSeconds: 3600
  jobTemplate:
    spec:
      activeDeadlineSeconds: 900
      template:
        spec:
          serviceAccountName: schedules
          restartPolicy: OnFailure
          containers:
          - name: set
            image: kubectl-servicescale:dev
            # The priority makes this floor beat the nightly cap.
            args: [set, deployment/search, --intent, sale, --at-least, "5", --priority, "1", --for, 96h, --reason, sale, --wait]
