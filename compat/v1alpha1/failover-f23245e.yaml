apiVersion: v1
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"labels":{"tier":"1"},"name":"api","namespace":"shop"},"spec":{"replicas":2,"selector":{"matchLabels":{"app":"api"}},"template":{"metadata":{"labels":{"app":"api"}},"spec":{"containers":[{"image":"app:v1","name":"app"}]}}}}
      servicescale.dev/generation: 9515a2f4-2019-4ee3-82eb-4f45b5b8c7dc/3
      servicescale.dev/replicas: "6"
    creationTimestamp: "2026-12-31T15:14:04Z"
    generation: 4
    labels:
      tier: "1"
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
          f:labels:
            .: {}
            f:tier: {}
        f:spec:
          f:progressDeadlineSeconds: {}
          f:revisionHistoryLimit: {}
          f:selector: {}
          f:strategy:
            f:rollingUpdate:
              .: {}
              f:maxSurge: {}
              f:maxUnavailable: {}
            f:type: {}
          f:template:
            f:metadata:
              f:labels:
                .: {}
                f:app: {}
            f:spec:
              f:containers:
                k:{"name":"app"}:
                  .: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-31T15:14:04Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:servicescale.dev/generation: {}
            f:servicescale.dev/replicas: {}
        f:spec:
          f:replicas: {}
      manager: servicescale
      operation: Update
      time: "2026-12-31T15:14:15Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:deployment.kubernetes.io/revision: {}
        f:status:
          f:availableReplicas: {}
          f:conditions:
            .: {}
            k:{"type":"Available"}:
              .: {}
              f:lastTransitionTime: {}
              f:lastUpdateTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Progressing"}:
              .: {}
              f:lastTransitionTime: {}
              f:lastUpdateTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
          f:updatedReplicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-31T15:14:17Z"
    name: api
    namespace: shop
    resourceVersion: "5875"
    uid: 509ea7fd-e2ac-4645-8143-4d0d65544284
  spec:
    progressDeadlineSeconds: 600
    replicas: 6
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: api
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: api
      spec:
        containers:
        - image: app:v1
          imagePullPolicy: IfNotPresent
          name: app
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 6
    conditions:
    - lastTransitionTime: "2026-12-31T15:14:05Z"
      lastUpdateTime: "2026-12-31T15:14:05Z"
      message: ReplicaSet "api-79dc4db4f7" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-31T15:14:16Z"
      lastUpdateTime: "2026-12-31T15:14:16Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    observedGeneration: 4
    readyReplicas: 6
    replicas: 6
    updatedReplicas: 6
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"labels":{"tier":"4"},"name":"batch","namespace":"shop"},"spec":{"replicas":3,"selector":{"matchLabels":{"app":"batch"}},"template":{"metadata":{"labels":{"app":"batch"}},"spec":{"containers":[{"image":"app:v1","name":"app"}]}}}}
      servicescale.dev/generation: 9f924b83-67e4-46a6-aa3d-637ab200212f/3
      servicescale.dev/replicas: "0"
    creationTimestamp: "2026-12-31T15:14:04Z"
    generation: 4
    labels:
      tier: "4"
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
          f:labels:
            .: {}
            f:tier: {}
        f:spec:
          f:progressDeadlineSeconds: {}
          f:revisionHistoryLimit: {}
          f:selector: {}
          f:strategy:
            f:rollingUpdate:
              .: {}
              f:maxSurge: {}
              f:maxUnavailable: {}
            f:type: {}
          f:template:
            f:metadata:
              f:labels:
                .: {}
                f:app: {}
            f:spec:
              f:containers:
                k:{"name":"app"}:
                  .: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-31T15:14:04Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:servicescale.dev/generation: {}
            f:servicescale.dev/replicas: {}
        f:spec:
          f:replicas: {}
      manager: servicescale
      operation: Update
      time: "2026-12-31T15:14:15Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:deployment.kubernetes.io/revision: {}
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Available"}:
              .: {}
              f:lastTransitionTime: {}
              f:lastUpdateTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Progressing"}:
              .: {}
              f:lastTransitionTime: {}
              f:lastUpdateTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-31T15:14:16Z"
    name: batch
    namespace: shop
    resourceVersion: "5741"
    uid: 6f0de10c-b296-496f-9dcc-485a337ca90d
  spec:
    progressDeadlineSeconds: 600
    replicas: 0
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: batch
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: batch
      spec:
        containers:
        - image: app:v1
          imagePullPolicy: IfNotPresent
          name: app
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T15:14:05Z"
      lastUpdateTime: "2026-12-31T15:14:05Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-31T15:14:04Z"
      lastUpdateTime: "2026-12-31T15:14:05Z"
      message: ReplicaSet "batch-686c94998f" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 4
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"labels":{"tier":"1"},"name":"raised","namespace":"shop"},"spec":{"replicas":2,"selector":{"matchLabels":{"app":"raised"}},"template":{"metadata":{"labels":{"app":"raised"}},"spec":{"containers":[{"image":"app:v1","name":"app"}]}}}}
      servicescale.dev/generation: dcc53191-413f-40ec-84a2-9715dbbf36a7/3
      servicescale.dev/replicas: "6"
    creationTimestamp: "2026-12-31T15:14:04Z"
    generation: 5
    labels:
      tier: "1"
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:replicas: {}
      manager: kubectl
      operation: Update
      subresource: scale
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
          f:labels:
            .: {}
            f:tier: {}
        f:spec:
          f:progressDeadlineSeconds: {}
          f:revisionHistoryLimit: {}
          f:selector: {}
          f:strategy:
            f:rollingUpdate:
              .: {}
              f:maxSurge: {}
              f:maxUnavailable: {}
            f:type: {}
          f:template:
            f:metadata:
              f:labels:
                .: {}
                f:app: {}
            f:spec:
              f:containers:
                k:{"name":"app"}:
                  .: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-31T15:14:04Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:servicescale.dev/generation: {}
            f:servicescale.dev/replicas: {}
      manager: servicescale
      operation: Update
      time: "2026-12-31T15:14:15Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:deployment.kubernetes.io/revision: {}
        f:status:
          f:availableReplicas: {}
          f:conditions:
            .: {}
            k:{"type":"Available"}:
              .: {}
              f:lastTransitionTime: {}
              f:lastUpdateTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Progressing"}:
              .: {}
              f:lastTransitionTime: {}
              f:lastUpdateTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
          f:updatedReplicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-31T15:14:19Z"
    name: raised
    namespace: shop
    resourceVersion: "6070"
    uid: 3e48a366-4a6f-4e16-9218-fa7d4f2512e2
  spec:
    progressDeadlineSeconds: 600
    replicas: 9
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: raised
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: raised
      spec:
        containers:
        - image: app:v1
          imagePullPolicy: IfNotPresent
          name: app
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 9
    conditions:
    - lastTransitionTime: "2026-12-31T15:14:04Z"
      lastUpdateTime: "2026-12-31T15:14:05Z"
      message: ReplicaSet "raised-867d9c4cc" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-31T15:14:19Z"
      lastUpdateTime: "2026-12-31T15:14:19Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    observedGeneration: 5
    readyReplicas: 9
    replicas: 9
    updatedReplicas: 9
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"labels":{"tier":"3"},"name":"search","namespace":"shop"},"spec":{"replicas":8,"selector":{"matchLabels":{"app":"search"}},"template":{"metadata":{"labels":{"app":"search"}},"spec":{"containers":[{"image":"app:v1","name":"app"}]}}}}
      servicescale.dev/generation: 4d2feff9-633a-4d13-90d1-11320efc45c6/3
      servicescale.dev/replicas: "2"
    creationTimestamp: "2026-12-31T15:14:05Z"
    generation: 4
    labels:
      tier: "3"
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
          f:labels:
            .: {}
            f:tier: {}
        f:spec:
          f:progressDeadlineSeconds: {}
          f:revisionHistoryLimit: {}
          f:selector: {}
          f:strategy:
            f:rollingUpdate:
              .: {}
              f:maxSurge: {}
              f:maxUnavailable: {}
            f:type: {}
          f:template:
            f:metadata:
              f:labels:
                .: {}
                f:app: {}
            f:spec:
              f:containers:
                k:{"name":"app"}:
                  .: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-31T15:14:05Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:servicescale.dev/generation: {}
            f:servicescale.dev/replicas: {}
        f:spec:
          f:replicas: {}
      manager: servicescale
      operation: Update
      time: "2026-12-31T15:14:12Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:deployment.kubernetes.io/revision: {}
        f:status:
          f:availableReplicas: {}
          f:conditions:
            .: {}
            k:{"type":"Available"}:
              .: {}
              f:lastTransitionTime: {}
              f:lastUpdateTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Progressing"}:
              .: {}
              f:lastTransitionTime: {}
              f:lastUpdateTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
          f:updatedReplicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-31T15:14:14Z"
    name: search
    namespace: shop
    resourceVersion: "5496"
    uid: 50612936-a6b0-4c51-ac6d-da38c1b62b58
  spec:
    progressDeadlineSeconds: 600
    replicas: 2
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: search
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: search
      spec:
        containers:
        - image: app:v1
          imagePullPolicy: IfNotPresent
          name: app
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 2
    conditions:
    - lastTransitionTime: "2026-12-31T15:14:08Z"
      lastUpdateTime: "2026-12-31T15:14:08Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-31T15:14:05Z"
      lastUpdateTime: "2026-12-31T15:14:08Z"
      message: ReplicaSet "search-79b4d4fd8f" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 4
    readyReplicas: 2
    replicas: 2
    updatedReplicas: 2
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"labels":{"tier":"1"},"name":"web","namespace":"shop"},"spec":{"replicas":2,"selector":{"matchLabels":{"app":"web"}},"template":{"metadata":{"labels":{"app":"web"}},"spec":{"containers":[{"image":"app:v1","name":"app"}]}}}}
      servicescale.dev/generation: d4bcba9d-d9aa-4b8b-8d3d-e651f60dcfa4/3
      servicescale.dev/replicas: "6"
    creationTimestamp: "2026-12-31T15:14:04Z"
    generation: 4
    labels:
      tier: "1"
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
          f:labels:
            .: {}
            f:tier: {}
        f:spec:
          f:progressDeadlineSeconds: {}
          f:revisionHistoryLimit: {}
          f:selector: {}
          f:strategy:
            f:rollingUpdate:
              .: {}
              f:maxSurge: {}
              f:maxUnavailable: {}
            f:type: {}
          f:template:
            f:metadata:
              f:labels:
                .: {}
                f:app: {}
            f:spec:
              f:containers:
                k:{"name":"app"}:
                  .: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-31T15:14:04Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:servicescale.dev/generation: {}
            f:servicescale.dev/replicas: {}
        f:spec:
          f:replicas: {}
      manager: servicescale
      operation: Update
      time: "2026-12-31T15:14:15Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:deployment.kubernetes.io/revision: {}
        f:status:
          f:availableReplicas: {}
          f:conditions:
            .: {}
            k:{"type":"Available"}:
              .: {}
              f:lastTransitionTime: {}
              f:lastUpdateTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Progressing"}:
              .: {}
              f:lastTransitionTime: {}
              f:lastUpdateTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
          f:updatedReplicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-31T15:14:16Z"
    name: web
    namespace: shop
    resourceVersion: "5857"
    uid: 2af55036-45f4-40f9-a458-82f73c9b6837
  spec:
    progressDeadlineSeconds: 600
    replicas: 6
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: web
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - image: app:v1
          imagePullPolicy: IfNotPresent
          name: app
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 6
    conditions:
    - lastTransitionTime: "2026-12-31T15:14:04Z"
      lastUpdateTime: "2026-12-31T15:14:04Z"
      message: ReplicaSet "web-bffb5556c" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-31T15:14:16Z"
      lastUpdateTime: "2026-12-31T15:14:16Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    observedGeneration: 4
    readyReplicas: 6
    replicas: 6
    updatedReplicas: 6
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"labels":{"tier":"4"},"name":"worker","namespace":"shop"},"spec":{"replicas":2,"selector":{"matchLabels":{"app":"worker"}},"template":{"metadata":{"labels":{"app":"worker"}},"spec":{"containers":[{"image":"app:v1","name":"app"}]}}}}
      servicescale.dev/generation: 1e0c3ff6-9e81-480a-b9bd-facb2abba3e4/3
      servicescale.dev/replicas: "0"
    creationTimestamp: "2026-12-31T15:14:05Z"
    generation: 4
    labels:
      tier: "4"
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
          f:labels:
            .: {}
            f:tier: {}
        f:spec:
          f:progressDeadlineSeconds: {}
          f:revisionHistoryLimit: {}
          f:selector: {}
          f:strategy:
            f:rollingUpdate:
              .: {}
              f:maxSurge: {}
              f:maxUnavailable: {}
            f:type: {}
          f:template:
            f:metadata:
              f:labels:
                .: {}
                f:app: {}
            f:spec:
              f:containers:
                k:{"name":"app"}:
                  .: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-31T15:14:05Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:deployment.kubernetes.io/revision: {}
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Available"}:
              .: {}
              f:lastTransitionTime: {}
              f:lastUpdateTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Progressing"}:
              .: {}
              f:lastTransitionTime: {}
              f:lastUpdateTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-31T15:14:15Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:servicescale.dev/generation: {}
            f:servicescale.dev/replicas: {}
        f:spec:
          f:replicas: {}
      manager: servicescale
      operation: Update
      time: "2026-12-31T15:14:15Z"
    name: worker
    namespace: shop
    resourceVersion: "5726"
    uid: 1887f08b-204d-461d-a4d9-ef51589cec0a
  spec:
    progressDeadlineSeconds: 600
    replicas: 0
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: worker
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: worker
      spec:
        containers:
        - image: app:v1
          imagePullPolicy: IfNotPresent
          name: app
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T15:14:08Z"
      lastUpdateTime: "2026-12-31T15:14:08Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-31T15:14:05Z"
      lastUpdateTime: "2026-12-31T15:14:08Z"
      message: ReplicaSet "worker-c6f4cbf55" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 4
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"autoscaling/v2","kind":"HorizontalPodAutoscaler","metadata":{"annotations":{},"name":"api","namespace":"shop"},"spec":{"maxReplicas":4,"minReplicas":2,"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"api"}}}
    creationTimestamp: "2026-12-31T15:14:05Z"
    managedFields:
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec:
          f:maxReplicas: {}
          f:metrics: {}
          f:minReplicas: {}
          f:scaleTargetRef:
            f:name: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-31T15:14:05Z"
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"AbleToScale"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"ScalingActive"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:currentMetrics: {}
          f:currentReplicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-31T15:14:07Z"
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:scaleTargetRef:
            f:apiVersion: {}
            f:kind: {}
      manager: servicescale
      operation: Update
      time: "2026-12-31T15:14:09Z"
    name: api
    namespace: shop
    resourceVersion: "4729"
    uid: 50f2f5dd-a40d-4345-91a6-a8b76f1ec38c
  spec:
    maxReplicas: 4
    metrics:
    - resource:
        name: cpu
        target:
          averageUtilization: 80
          type: Utilization
      type: Resource
    minReplicas: 2
    scaleTargetRef:
      apiVersion: servicescale.dev/v1alpha1
      kind: ServiceScale
      name: api
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T15:14:07Z"
      message: the HPA controller was able to get the target's current scale
      reason: SucceededGetScale
      status: "True"
      type: AbleToScale
    - lastTransitionTime: "2026-12-31T15:14:07Z"
      message: 'the HPA was unable to compute the replica count: failed to get cpu
        utilization: unable to get metrics for resource cpu: unable to fetch metrics
        from resource metrics API: the server could not find the requested resource
        (get pods.metrics.k8s.io)'
      reason: FailedGetResourceMetric
      status: "False"
      type: ScalingActive
    currentMetrics:
    - type: ""
    currentReplicas: 2
    desiredReplicas: 0
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"autoscaling/v2","kind":"HorizontalPodAutoscaler","metadata":{"annotations":{},"name":"search","namespace":"shop"},"spec":{"maxReplicas":10,"minReplicas":4,"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"search"}}}
    creationTimestamp: "2026-12-31T15:14:05Z"
    managedFields:
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec:
          f:maxReplicas: {}
          f:metrics: {}
          f:minReplicas: {}
          f:scaleTargetRef:
            f:name: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-31T15:14:05Z"
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"AbleToScale"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"ScalingActive"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:currentMetrics: {}
          f:currentReplicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-31T15:14:07Z"
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:scaleTargetRef:
            f:apiVersion: {}
            f:kind: {}
      manager: servicescale
      operation: Update
      time: "2026-12-31T15:14:09Z"
    name: search
    namespace: shop
    resourceVersion: "4706"
    uid: c41bcce6-6eca-4533-a6cd-781fbabb992c
  spec:
    maxReplicas: 10
    metrics:
    - resource:
        name: cpu
        target:
          averageUtilization: 80
          type: Utilization
      type: Resource
    minReplicas: 4
    scaleTargetRef:
      apiVersion: servicescale.dev/v1alpha1
      kind: ServiceScale
      name: search
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T15:14:07Z"
      message: the HPA controller was able to get the target's current scale
      reason: SucceededGetScale
      status: "True"
      type: AbleToScale
    - lastTransitionTime: "2026-12-31T15:14:07Z"
      message: 'the HPA was unable to compute the replica count: failed to get cpu
        utilization: unable to get metrics for resource cpu: unable to fetch metrics
        from resource metrics API: the server could not find the requested resource
        (get pods.metrics.k8s.io)'
      reason: FailedGetResourceMetric
      status: "False"
      type: ScalingActive
    currentMetrics:
    - type: ""
    currentReplicas: 8
    desiredReplicas: 0
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"autoscaling/v2","kind":"HorizontalPodAutoscaler","metadata":{"annotations":{},"name":"worker","namespace":"shop"},"spec":{"maxReplicas":6,"minReplicas":2,"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"worker"}}}
    creationTimestamp: "2026-12-31T15:14:05Z"
    managedFields:
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec:
          f:maxReplicas: {}
          f:metrics: {}
          f:minReplicas: {}
          f:scaleTargetRef:
            f:name: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-31T15:14:05Z"
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"AbleToScale"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"ScalingActive"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:currentMetrics: {}
          f:currentReplicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-31T15:14:08Z"
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:scaleTargetRef:
            f:apiVersion: {}
            f:kind: {}
      manager: servicescale
      operation: Update
      time: "2026-12-31T15:14:09Z"
    name: worker
    namespace: shop
    resourceVersion: "4722"
    uid: bfeba8a3-1eef-4f68-beaf-3867d68e0710
  spec:
    maxReplicas: 6
    metrics:
    - resource:
        name: cpu
        target:
          averageUtilization: 80
          type: Utilization
      type: Resource
    minReplicas: 2
    scaleTargetRef:
      apiVersion: servicescale.dev/v1alpha1
      kind: ServiceScale
      name: worker
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T15:14:07Z"
      message: the HPA controller was able to get the target's current scale
      reason: SucceededGetScale
      status: "True"
      type: AbleToScale
    - lastTransitionTime: "2026-12-31T15:14:07Z"
      message: 'the HPA was unable to compute the replica count: failed to get cpu
        utilization: unable to get metrics for resource cpu: unable to fetch metrics
        from resource metrics API: the server could not find the requested resource
        (get pods.metrics.k8s.io)'
      reason: FailedGetResourceMetric
      status: "False"
      type: ScalingActive
    currentMetrics:
    - type: ""
    currentReplicas: 2
    desiredReplicas: 0
- apiVersion: servicescale.dev/v1alpha1
  kind: ServiceScale
  metadata:
    creationTimestamp: "2026-12-31T15:14:06Z"
    generation: 3
    managedFields:
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:intents:
            .: {}
            f:autoscaler: {}
          f:targetRef: {}
      manager: servicescale-autoscaler
      operation: Update
      time: "2026-12-31T15:14:06Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-west: {}
      manager: servicescale-failover-west
      operation: Update
      time: "2026-12-31T15:14:11Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-peak: {}
      manager: servicescale-failover-peak
      operation: Update
      time: "2026-12-31T15:14:14Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Reconciling"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Stalled"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:desiredReplicas: {}
          f:observedGeneration: {}
          f:replicas: {}
          f:selector: {}
          f:workflowStatus: {}
      manager: servicescale
      operation: Update
      subresource: status
      time: "2026-12-31T15:14:18Z"
    name: api
    namespace: shop
    resourceVersion: "5953"
    uid: 9515a2f4-2019-4ee3-82eb-4f45b5b8c7dc
  spec:
    intents:
      autoscaler:
        replicas: 2
      failover-peak:
        atLeast: 6
        reason: 150% of 4 at failover
      failover-west:
        atLeast: 4
        reason: 200% of 2 at failover
    targetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: api
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T15:14:09Z"
      message: 6 pods ready
      observedGeneration: 3
      reason: Ready
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T15:14:09Z"
      message: 6 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Reconciling
    - lastTransitionTime: "2026-12-31T15:14:09Z"
      message: 6 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Stalled
    desiredReplicas: 6
    observedGeneration: 3
    replicas: 6
    selector: app=api
    workflowStatus: Succeeded
- apiVersion: servicescale.dev/v1alpha1
  kind: ServiceScale
  metadata:
    creationTimestamp: "2026-12-31T15:14:10Z"
    generation: 3
    managedFields:
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-west: {}
      manager: servicescale-failover-west
      operation: Update
      time: "2026-12-31T15:14:10Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:intents:
            .: {}
            f:steady: {}
          f:targetRef: {}
      manager: servicescale-steady
      operation: Update
      time: "2026-12-31T15:14:10Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-peak: {}
      manager: servicescale-failover-peak
      operation: Update
      time: "2026-12-31T15:14:15Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Reconciling"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Stalled"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:desiredReplicas: {}
          f:observedGeneration: {}
          f:replicas: {}
          f:selector: {}
          f:workflowStatus: {}
      manager: servicescale
      operation: Update
      subresource: status
      time: "2026-12-31T15:14:16Z"
    name: batch
    namespace: shop
    resourceVersion: "5850"
    uid: 9f924b83-67e4-46a6-aa3d-637ab200212f
  spec:
    intents:
      failover-peak:
        percent: 50
      failover-west:
        percent: 0
      steady:
        replicas: 3
    targetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: batch
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T15:14:12Z"
      message: 0 pods ready
      observedGeneration: 3
      reason: Ready
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T15:14:12Z"
      message: 0 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Reconciling
    - lastTransitionTime: "2026-12-31T15:14:12Z"
      message: 0 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Stalled
    desiredReplicas: 0
    observedGeneration: 3
    replicas: 0
    selector: app=batch
    workflowStatus: Succeeded
- apiVersion: servicescale.dev/v1alpha1
  kind: ServiceScale
  metadata:
    creationTimestamp: "2026-12-31T15:14:10Z"
    generation: 3
    managedFields:
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:intents:
            .: {}
            f:steady: {}
          f:targetRef: {}
      manager: servicescale-steady
      operation: Update
      time: "2026-12-31T15:14:10Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-west: {}
      manager: servicescale-failover-west
      operation: Update
      time: "2026-12-31T15:14:11Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-peak: {}
      manager: servicescale-failover-peak
      operation: Update
      time: "2026-12-31T15:14:14Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Reconciling"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Stalled"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:desiredReplicas: {}
          f:observedGeneration: {}
          f:replicas: {}
          f:selector: {}
          f:workflowStatus: {}
      manager: servicescale
      operation: Update
      subresource: status
      time: "2026-12-31T15:14:18Z"
    name: raised
    namespace: shop
    resourceVersion: "5950"
    uid: dcc53191-413f-40ec-84a2-9715dbbf36a7
  spec:
    intents:
      failover-peak:
        percent: 150
      failover-west:
        percent: 200
      steady:
        replicas: 2
    targetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: raised
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T15:14:18Z"
      message: 6 pods ready
      observedGeneration: 3
      reason: Ready
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T15:14:18Z"
      message: 6 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Reconciling
    - lastTransitionTime: "2026-12-31T15:14:12Z"
      message: 6 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Stalled
    desiredReplicas: 6
    observedGeneration: 3
    replicas: 6
    selector: app=raised
    workflowStatus: Succeeded
- apiVersion: servicescale.dev/v1alpha1
  kind: ServiceScale
  metadata:
    creationTimestamp: "2026-12-31T15:14:06Z"
    generation: 3
    managedFields:
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:intents:
            .: {}
            f:autoscaler: {}
          f:targetRef: {}
      manager: servicescale-autoscaler
      operation: Update
      time: "2026-12-31T15:14:06Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-west: {}
      manager: servicescale-failover-west
      operation: Update
      time: "2026-12-31T15:14:10Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-peak: {}
      manager: servicescale-failover-peak
      operation: Update
      time: "2026-12-31T15:14:12Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Reconciling"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Stalled"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:desiredReplicas: {}
          f:observedGeneration: {}
          f:replicas: {}
          f:selector: {}
          f:workflowStatus: {}
      manager: servicescale
      operation: Update
      subresource: status
      time: "2026-12-31T15:14:16Z"
    name: search
    namespace: shop
    resourceVersion: "5837"
    uid: 4d2feff9-633a-4d13-90d1-11320efc45c6
  spec:
    intents:
      autoscaler:
        replicas: 8
      failover-peak:
        atMost: 2
        reason: 50% of 4 at failover
      failover-west:
        atMost: 4
        reason: 50% of 8 at failover
    targetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: search
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T15:14:08Z"
      message: 2 pods ready
      observedGeneration: 3
      reason: Ready
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T15:14:08Z"
      message: 2 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Reconciling
    - lastTransitionTime: "2026-12-31T15:14:08Z"
      message: 2 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Stalled
    desiredReplicas: 2
    observedGeneration: 3
    replicas: 2
    selector: app=search
    workflowStatus: Succeeded
- apiVersion: servicescale.dev/v1alpha1
  kind: ServiceScale
  metadata:
    creationTimestamp: "2026-12-31T15:14:10Z"
    generation: 3
    managedFields:
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:intents:
            .: {}
            f:steady: {}
          f:targetRef: {}
      manager: servicescale-steady
      operation: Update
      time: "2026-12-31T15:14:10Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-west: {}
      manager: servicescale-failover-west
      operation: Update
      time: "2026-12-31T15:14:11Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-peak: {}
      manager: servicescale-failover-peak
      operation: Update
      time: "2026-12-31T15:14:14Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Reconciling"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Stalled"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:desiredReplicas: {}
          f:observedGeneration: {}
          f:replicas: {}
          f:selector: {}
          f:workflowStatus: {}
      manager: servicescale
      operation: Update
      subresource: status
      time: "2026-12-31T15:14:18Z"
    name: web
    namespace: shop
    resourceVersion: "5951"
    uid: d4bcba9d-d9aa-4b8b-8d3d-e651f60dcfa4
  spec:
    intents:
      failover-peak:
        percent: 150
      failover-west:
        percent: 200
      steady:
        replicas: 2
    targetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: web
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T15:14:18Z"
      message: 6 pods ready
      observedGeneration: 3
      reason: Ready
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T15:14:18Z"
      message: 6 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Reconciling
    - lastTransitionTime: "2026-12-31T15:14:12Z"
      message: 6 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Stalled
    desiredReplicas: 6
    observedGeneration: 3
    replicas: 6
    selector: app=web
    workflowStatus: Succeeded
- apiVersion: servicescale.dev/v1alpha1
  kind: ServiceScale
  metadata:
    creationTimestamp: "2026-12-31T15:14:06Z"
    generation: 3
    managedFields:
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:intents:
            .: {}
            f:autoscaler: {}
          f:targetRef: {}
      manager: servicescale-autoscaler
      operation: Update
      time: "2026-12-31T15:14:06Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-west: {}
      manager: servicescale-failover-west
      operation: Update
      time: "2026-12-31T15:14:10Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-peak: {}
      manager: servicescale-failover-peak
      operation: Update
      time: "2026-12-31T15:14:15Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Reconciling"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Stalled"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:desiredReplicas: {}
          f:observedGeneration: {}
          f:replicas: {}
          f:selector: {}
          f:workflowStatus: {}
      manager: servicescale
      operation: Update
      subresource: status
      time: "2026-12-31T15:14:16Z"
    name: worker
    namespace: shop
    resourceVersion: "5849"
    uid: 1e0c3ff6-9e81-480a-b9bd-facb2abba3e4
  spec:
    intents:
      autoscaler:
        replicas: 2
      failover-peak:
        atMost: 0
        reason: 50% of 0 at failover
      failover-west:
        atMost: 0
        reason: 0% of 2 at failover
    targetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: worker
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T15:14:09Z"
      message: 0 pods ready
      observedGeneration: 3
      reason: Ready
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T15:14:09Z"
      message: 0 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Reconciling
    - lastTransitionTime: "2026-12-31T15:14:09Z"
      message: 0 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Stalled
    desiredReplicas: 0
    observedGeneration: 3
    replicas: 0
    selector: app=worker
    workflowStatus: Succeeded
kind: List
metadata:
  resourceVersion: ""
