apiVersion: v1
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"labels":{"tier":"1"},"name":"api","namespace":"shop"},"spec":{"replicas":2,"selector":{"matchLabels":{"app":"api"}},"template":{"metadata":{"labels":{"app":"api"}},"spec":{"containers":[{"image":"app:v1","name":"app"}]}}}}
    creationTimestamp: "2026-12-31T15:13:15Z"
    generation: 3
    labels:
      tier: "1"
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:replicas: {}
      manager: servicescale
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
      time: "2026-12-31T15:13:15Z"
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
      time: "2026-12-31T15:13:22Z"
    name: api
    namespace: shop
    resourceVersion: "1833"
    uid: ea3461dd-e15c-434b-824f-9c3514cbceaf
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
    - lastTransitionTime: "2026-12-31T15:13:15Z"
      lastUpdateTime: "2026-12-31T15:13:15Z"
      message: ReplicaSet "api-79dc4db4f7" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-31T15:13:22Z"
      lastUpdateTime: "2026-12-31T15:13:22Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    observedGeneration: 3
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
      servicescale.dev/generation: 7c3c62a1-f28a-4fcd-9035-9779e7c3ce46/3
      servicescale.dev/replicas: "0"
    creationTimestamp: "2026-12-31T15:13:14Z"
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
      time: "2026-12-31T15:13:14Z"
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
      time: "2026-12-31T15:13:22Z"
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
      time: "2026-12-31T15:13:22Z"
    name: batch
    namespace: shop
    resourceVersion: "1780"
    uid: 7c2f482a-ff3b-4627-abfd-c4ef5c72e89f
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
    - lastTransitionTime: "2026-12-31T15:13:15Z"
      lastUpdateTime: "2026-12-31T15:13:15Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-31T15:13:14Z"
      lastUpdateTime: "2026-12-31T15:13:15Z"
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
      servicescale.dev/generation: e3527de1-9917-4340-8350-90303a0d6547/3
      servicescale.dev/replicas: "6"
    creationTimestamp: "2026-12-31T15:13:14Z"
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
      time: "2026-12-31T15:13:14Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:servicescale.dev/generation: {}
            f:servicescale.dev/replicas: {}
      manager: servicescale
      operation: Update
      time: "2026-12-31T15:13:21Z"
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
      time: "2026-12-31T15:13:24Z"
    name: raised
    namespace: shop
    resourceVersion: "2055"
    uid: 898745a6-7b86-47bd-805d-e6ee9e6f19ad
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
    - lastTransitionTime: "2026-12-31T15:13:15Z"
      lastUpdateTime: "2026-12-31T15:13:15Z"
      message: ReplicaSet "raised-867d9c4cc" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-31T15:13:24Z"
      lastUpdateTime: "2026-12-31T15:13:24Z"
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
    creationTimestamp: "2026-12-31T15:13:15Z"
    generation: 3
    labels:
      tier: "3"
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:replicas: {}
      manager: servicescale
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
      time: "2026-12-31T15:13:15Z"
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
      time: "2026-12-31T15:13:21Z"
    name: search
    namespace: shop
    resourceVersion: "1595"
    uid: c7e87515-ddb8-4d82-aa99-c274d9b019d1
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
    - lastTransitionTime: "2026-12-31T15:13:15Z"
      lastUpdateTime: "2026-12-31T15:13:15Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-31T15:13:15Z"
      lastUpdateTime: "2026-12-31T15:13:15Z"
      message: ReplicaSet "search-79b4d4fd8f" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 3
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
      servicescale.dev/generation: 4227411b-b201-418f-9e84-1a04e11ed989/3
      servicescale.dev/replicas: "6"
    creationTimestamp: "2026-12-31T15:13:14Z"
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
      time: "2026-12-31T15:13:14Z"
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
      time: "2026-12-31T15:13:21Z"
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
      time: "2026-12-31T15:13:22Z"
    name: web
    namespace: shop
    resourceVersion: "1825"
    uid: 8f1fd93a-7a1d-4a55-81e7-d35a25299a1a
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
    - lastTransitionTime: "2026-12-31T15:13:14Z"
      lastUpdateTime: "2026-12-31T15:13:15Z"
      message: ReplicaSet "web-bffb5556c" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-31T15:13:22Z"
      lastUpdateTime: "2026-12-31T15:13:22Z"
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
    creationTimestamp: "2026-12-31T15:13:15Z"
    generation: 2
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
      time: "2026-12-31T15:13:15Z"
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
      time: "2026-12-31T15:13:19Z"
    name: worker
    namespace: shop
    resourceVersion: "1267"
    uid: 777a2286-f795-4a46-a28b-68abc5250d3b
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
    - lastTransitionTime: "2026-12-31T15:13:15Z"
      lastUpdateTime: "2026-12-31T15:13:15Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-31T15:13:15Z"
      lastUpdateTime: "2026-12-31T15:13:15Z"
      message: ReplicaSet "worker-c6f4cbf55" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 2
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"autoscaling/v2","kind":"HorizontalPodAutoscaler","metadata":{"annotations":{},"name":"api","namespace":"shop"},"spec":{"maxReplicas":4,"minReplicas":2,"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"api"}}}
      servicescale.dev/bounds: '{"own":{"min":2,"max":4},"written":{"min":6,"max":6}}'
      servicescale.dev/generation: 36671837-55d3-472a-b8e0-0e0c5595d02c/3
    creationTimestamp: "2026-12-31T15:13:15Z"
    managedFields:
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec:
          f:metrics: {}
          f:scaleTargetRef:
            f:apiVersion: {}
            f:kind: {}
            f:name: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-31T15:13:15Z"
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:servicescale.dev/bounds: {}
            f:servicescale.dev/generation: {}
        f:spec:
          f:maxReplicas: {}
          f:minReplicas: {}
      manager: servicescale
      operation: Update
      time: "2026-12-31T15:13:22Z"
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
      time: "2026-12-31T15:13:23Z"
    name: api
    namespace: shop
    resourceVersion: "1947"
    uid: d4b2c699-e1b8-4d4b-a5e2-9fbfeeb78a60
  spec:
    maxReplicas: 6
    metrics:
    - resource:
        name: cpu
        target:
          averageUtilization: 80
          type: Utilization
      type: Resource
    minReplicas: 6
    scaleTargetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: api
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T15:13:17Z"
      message: the HPA controller was able to get the target's current scale
      reason: SucceededGetScale
      status: "True"
      type: AbleToScale
    - lastTransitionTime: "2026-12-31T15:13:17Z"
      message: 'the HPA was unable to compute the replica count: failed to get cpu
        utilization: unable to get metrics for resource cpu: unable to fetch metrics
        from resource metrics API: the server could not find the requested resource
        (get pods.metrics.k8s.io)'
      reason: FailedGetResourceMetric
      status: "False"
      type: ScalingActive
    currentMetrics:
    - type: ""
    currentReplicas: 6
    desiredReplicas: 0
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"autoscaling/v2","kind":"HorizontalPodAutoscaler","metadata":{"annotations":{},"name":"search","namespace":"shop"},"spec":{"maxReplicas":10,"minReplicas":4,"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"search"}}}
      servicescale.dev/bounds: '{"own":{"min":4,"max":10},"written":{"min":2,"max":2}}'
      servicescale.dev/generation: 53d9ba09-1f1e-4400-9af1-8a14c5c41035/3
    creationTimestamp: "2026-12-31T15:13:15Z"
    managedFields:
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec:
          f:metrics: {}
          f:scaleTargetRef:
            f:apiVersion: {}
            f:kind: {}
            f:name: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-31T15:13:15Z"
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
      time: "2026-12-31T15:13:21Z"
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:servicescale.dev/bounds: {}
            f:servicescale.dev/generation: {}
        f:spec:
          f:maxReplicas: {}
          f:minReplicas: {}
      manager: servicescale
      operation: Update
      time: "2026-12-31T15:13:23Z"
    name: search
    namespace: shop
    resourceVersion: "1868"
    uid: 54fad776-f132-4829-a1f0-9813a671828b
  spec:
    maxReplicas: 2
    metrics:
    - resource:
        name: cpu
        target:
          averageUtilization: 80
          type: Utilization
      type: Resource
    minReplicas: 2
    scaleTargetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: search
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T15:13:17Z"
      message: the HPA controller was able to get the target's current scale
      reason: SucceededGetScale
      status: "True"
      type: AbleToScale
    - lastTransitionTime: "2026-12-31T15:13:17Z"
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
        {"apiVersion":"autoscaling/v2","kind":"HorizontalPodAutoscaler","metadata":{"annotations":{},"name":"worker","namespace":"shop"},"spec":{"maxReplicas":6,"minReplicas":2,"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"worker"}}}
      servicescale.dev/bounds: '{"own":{"min":2,"max":6},"written":{"min":2,"max":6},"stoppedFrom":2}'
      servicescale.dev/generation: 465cd281-1be6-4e36-9fd5-74e12c3750c7/3
    creationTimestamp: "2026-12-31T15:13:15Z"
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
            f:apiVersion: {}
            f:kind: {}
            f:name: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-31T15:13:15Z"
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
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-31T15:13:19Z"
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:servicescale.dev/bounds: {}
            f:servicescale.dev/generation: {}
      manager: servicescale
      operation: Update
      time: "2026-12-31T15:13:22Z"
    name: worker
    namespace: shop
    resourceVersion: "1730"
    uid: b6dc62da-38d2-4535-855a-36451f5efa5d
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
      apiVersion: apps/v1
      kind: Deployment
      name: worker
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T15:13:17Z"
      message: the HPA controller was able to get the target's current scale
      reason: SucceededGetScale
      status: "True"
      type: AbleToScale
    - lastTransitionTime: "2026-12-31T15:13:17Z"
      message: scaling is disabled since the replica count of the target is zero
      reason: ScalingDisabled
      status: "False"
      type: ScalingActive
    currentMetrics: null
    desiredReplicas: 0
- apiVersion: servicescale.dev/v1alpha1
  kind: ServiceScale
  metadata:
    creationTimestamp: "2026-12-31T15:13:17Z"
    generation: 3
    managedFields:
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:intents: {}
          f:targetRef: {}
      manager: servicescale-adopt
      operation: Update
      time: "2026-12-31T15:13:17Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-peak: {}
            f:failover-west: {}
      manager: servicescale-failover-peak
      operation: Update
      time: "2026-12-31T15:13:21Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Autoscaled"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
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
      time: "2026-12-31T15:13:23Z"
    name: api
    namespace: shop
    resourceVersion: "1873"
    uid: 36671837-55d3-472a-b8e0-0e0c5595d02c
  spec:
    intents:
      failover-peak:
        atLeast: 3
        author: admin
        reason: 150% of 2 at failover
      failover-west:
        atLeast: 6
        author: admin
        reason: 200% of 2 at failover, combined with other failovers; west is down
    targetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: api
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T15:13:18Z"
      message: 6 pods ready
      observedGeneration: 3
      reason: Ready
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T15:13:18Z"
      message: 6 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Reconciling
    - lastTransitionTime: "2026-12-31T15:13:18Z"
      message: 6 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Stalled
    - lastTransitionTime: "2026-12-31T15:13:18Z"
      message: HPA api sizes it, with the bounds 6 to 6
      observedGeneration: 3
      reason: BoundsMoved
      status: "True"
      type: Autoscaled
    desiredReplicas: 6
    observedGeneration: 3
    replicas: 6
    selector: app=api
    workflowStatus: Succeeded
- apiVersion: servicescale.dev/v1alpha1
  kind: ServiceScale
  metadata:
    creationTimestamp: "2026-12-31T15:13:17Z"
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
      time: "2026-12-31T15:13:17Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-west: {}
      manager: servicescale-failover-west
      operation: Update
      time: "2026-12-31T15:13:18Z"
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
      time: "2026-12-31T15:13:22Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-peak: {}
      manager: servicescale-failover-peak
      operation: Update
      time: "2026-12-31T15:13:22Z"
    name: batch
    namespace: shop
    resourceVersion: "1854"
    uid: 7c3c62a1-f28a-4fcd-9035-9779e7c3ce46
  spec:
    intents:
      failover-peak:
        author: admin
        percent: 50
      failover-west:
        author: admin
        percent: 0
        reason: west is down
      steady:
        author: admin
        reason: recorded from a live count of 3
        replicas: 3
    targetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: batch
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T15:13:20Z"
      message: 0 pods ready
      observedGeneration: 3
      reason: Ready
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T15:13:20Z"
      message: 0 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Reconciling
    - lastTransitionTime: "2026-12-31T15:13:20Z"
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
    creationTimestamp: "2026-12-31T15:13:17Z"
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
      time: "2026-12-31T15:13:17Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-west: {}
      manager: servicescale-failover-west
      operation: Update
      time: "2026-12-31T15:13:18Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-peak: {}
      manager: servicescale-failover-peak
      operation: Update
      time: "2026-12-31T15:13:21Z"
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
      time: "2026-12-31T15:13:22Z"
    name: raised
    namespace: shop
    resourceVersion: "1855"
    uid: e3527de1-9917-4340-8350-90303a0d6547
  spec:
    intents:
      failover-peak:
        author: admin
        percent: 150
      failover-west:
        author: admin
        percent: 200
        reason: west is down
      steady:
        author: admin
        reason: recorded from a live count of 2
        replicas: 2
    targetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: raised
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T15:13:20Z"
      message: 6 pods ready
      observedGeneration: 3
      reason: Ready
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T15:13:20Z"
      message: 6 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Reconciling
    - lastTransitionTime: "2026-12-31T15:13:20Z"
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
    creationTimestamp: "2026-12-31T15:13:17Z"
    generation: 3
    managedFields:
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:intents: {}
          f:targetRef: {}
      manager: servicescale-adopt
      operation: Update
      time: "2026-12-31T15:13:17Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-west: {}
      manager: servicescale-failover-west
      operation: Update
      time: "2026-12-31T15:13:18Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-peak: {}
      manager: servicescale-failover-peak
      operation: Update
      time: "2026-12-31T15:13:21Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Autoscaled"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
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
      time: "2026-12-31T15:13:23Z"
    name: search
    namespace: shop
    resourceVersion: "1879"
    uid: 53d9ba09-1f1e-4400-9af1-8a14c5c41035
  spec:
    intents:
      failover-peak:
        atMost: 2
        author: admin
        reason: 50% of 8 at failover, combined with other failovers
      failover-west:
        atMost: 4
        author: admin
        reason: 50% of 8 at failover; west is down
    targetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: search
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T15:13:20Z"
      message: 2 pods ready
      observedGeneration: 3
      reason: Ready
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T15:13:20Z"
      message: 2 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Reconciling
    - lastTransitionTime: "2026-12-31T15:13:17Z"
      message: 2 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Stalled
    - lastTransitionTime: "2026-12-31T15:13:17Z"
      message: HPA search sizes it, with the bounds 2 to 2
      observedGeneration: 3
      reason: BoundsMoved
      status: "True"
      type: Autoscaled
    desiredReplicas: 2
    observedGeneration: 3
    replicas: 2
    selector: app=search
    workflowStatus: Succeeded
- apiVersion: servicescale.dev/v1alpha1
  kind: ServiceScale
  metadata:
    creationTimestamp: "2026-12-31T15:13:17Z"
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
      time: "2026-12-31T15:13:17Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-west: {}
      manager: servicescale-failover-west
      operation: Update
      time: "2026-12-31T15:13:18Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-peak: {}
      manager: servicescale-failover-peak
      operation: Update
      time: "2026-12-31T15:13:21Z"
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
      time: "2026-12-31T15:13:22Z"
    name: web
    namespace: shop
    resourceVersion: "1857"
    uid: 4227411b-b201-418f-9e84-1a04e11ed989
  spec:
    intents:
      failover-peak:
        author: admin
        percent: 150
      failover-west:
        author: admin
        percent: 200
        reason: west is down
      steady:
        author: admin
        reason: recorded from a live count of 2
        replicas: 2
    targetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: web
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T15:13:20Z"
      message: 6 pods ready
      observedGeneration: 3
      reason: Ready
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T15:13:20Z"
      message: 6 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Reconciling
    - lastTransitionTime: "2026-12-31T15:13:20Z"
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
    creationTimestamp: "2026-12-31T15:13:17Z"
    generation: 3
    managedFields:
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:intents: {}
          f:targetRef: {}
      manager: servicescale-adopt
      operation: Update
      time: "2026-12-31T15:13:17Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-west: {}
      manager: servicescale-failover-west
      operation: Update
      time: "2026-12-31T15:13:18Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Autoscaled"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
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
      time: "2026-12-31T15:13:22Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:failover-peak: {}
      manager: servicescale-failover-peak
      operation: Update
      time: "2026-12-31T15:13:22Z"
    name: worker
    namespace: shop
    resourceVersion: "1863"
    uid: 465cd281-1be6-4e36-9fd5-74e12c3750c7
  spec:
    intents:
      failover-peak:
        atMost: 1
        author: admin
        reason: 50% of 2 at failover
      failover-west:
        atMost: 0
        author: admin
        reason: 0% of 2 at failover; west is down
    targetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: worker
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T15:13:20Z"
      message: 0 pods ready
      observedGeneration: 3
      reason: Ready
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T15:13:20Z"
      message: 0 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Reconciling
    - lastTransitionTime: "2026-12-31T15:13:17Z"
      message: 0 pods ready
      observedGeneration: 3
      reason: Ready
      status: "False"
      type: Stalled
    - lastTransitionTime: "2026-12-31T15:13:17Z"
      message: HPA worker sizes it, with the bounds 0 to 0
      observedGeneration: 3
      reason: Stopped
      status: "True"
      type: Autoscaled
    desiredReplicas: 0
    observedGeneration: 3
    replicas: 0
    selector: app=worker
    workflowStatus: Succeeded
kind: List
metadata:
  resourceVersion: ""
