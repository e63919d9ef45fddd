apiVersion: v1
items:
- apiVersion: servicescale.dev/v1alpha1
  kind: ServiceScale
  metadata:
    creationTimestamp: "2026-12-25T10:16:26Z"
    generation: 2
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
      time: "2026-12-25T10:16:26Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:budget: {}
            f:event: {}
            f:failover: {}
            f:spare: {}
          f:maxReplicas: {}
          f:minReplicas: {}
      manager: servicescale-apply
      operation: Update
      time: "2026-12-25T10:16:28Z"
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
      time: "2026-12-25T10:16:29Z"
    name: checkout
    namespace: shop
    resourceVersion: "295"
    uid: ea4c727e-d3c6-433a-a541-98d0cccc7a57
  spec:
    intents:
      budget:
        atMost: 12
      event:
        atLeast: 3
        priority: 5
      failover:
        expiresAt: "2200-01-01T00:00:00Z"
        percent: 200
        reason: west is down
      spare:
        add: 1
      steady:
        replicas: 2
    maxReplicas: 20
    minReplicas: 1
    targetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: checkout
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T10:16:29Z"
      message: 5 pods ready
      observedGeneration: 2
      reason: Ready
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T10:16:29Z"
      message: 5 pods ready
      observedGeneration: 2
      reason: Ready
      status: "False"
      type: Reconciling
    - lastTransitionTime: "2026-12-25T10:16:27Z"
      message: 5 pods ready
      observedGeneration: 2
      reason: Ready
      status: "False"
      type: Stalled
    desiredReplicas: 5
    observedGeneration: 2
    replicas: 2
    selector: app=checkout
    workflowStatus: Succeeded
- apiVersion: servicescale.dev/v1alpha1
  kind: ServiceScale
  metadata:
    creationTimestamp: "2026-12-25T10:16:26Z"
    generation: 1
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
      time: "2026-12-25T10:16:26Z"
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
      time: "2026-12-25T10:16:27Z"
    name: search
    namespace: shop
    resourceVersion: "268"
    uid: 70259b50-2a80-4a96-86c8-7b06a1b35ee9
  spec:
    intents:
      steady:
        replicas: 2
    targetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: search
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T10:16:27Z"
      message: 2 pods ready
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T10:16:27Z"
      message: 2 pods ready
      observedGeneration: 1
      reason: Ready
      status: "False"
      type: Reconciling
    - lastTransitionTime: "2026-12-25T10:16:27Z"
      message: 2 pods ready
      observedGeneration: 1
      reason: Ready
      status: "False"
      type: Stalled
    desiredReplicas: 2
    observedGeneration: 1
    replicas: 2
    selector: app=search
    workflowStatus: Succeeded
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      servicescale.dev/generation: ea4c727e-d3c6-433a-a541-98d0cccc7a57/2
      servicescale.dev/replicas: "5"
    creationTimestamp: "2026-12-25T10:16:24Z"
    generation: 3
    labels:
      app: checkout
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:app: {}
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
      manager: test
      operation: Update
      time: "2026-12-25T10:16:24Z"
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
      time: "2026-12-25T10:16:28Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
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
      time: "2026-12-25T10:16:29Z"
    name: checkout
    namespace: shop
    resourceVersion: "294"
    uid: 1fc15752-5cdb-4733-8d24-dd98e18374f4
  spec:
    progressDeadlineSeconds: 600
    replicas: 5
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: checkout
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: checkout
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
    availableReplicas: 5
    conditions:
    - lastTransitionTime: "2026-12-25T10:16:24Z"
      lastUpdateTime: "2026-12-25T10:16:25Z"
      message: ReplicaSet "checkout-79454cf6bf" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-25T10:16:29Z"
      lastUpdateTime: "2026-12-25T10:16:29Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    observedGeneration: 3
    readyReplicas: 5
    replicas: 5
    updatedReplicas: 5
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      servicescale.dev/generation: 70259b50-2a80-4a96-86c8-7b06a1b35ee9/1
      servicescale.dev/replicas: "2"
    creationTimestamp: "2026-12-25T10:16:25Z"
    generation: 3
    labels:
      app: search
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
          f:labels:
            .: {}
            f:app: {}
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
      manager: test
      operation: Update
      time: "2026-12-25T10:16:25Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:servicescale.dev/generation: {}
            f:servicescale.dev/replicas: {}
      manager: servicescale
      operation: Update
      time: "2026-12-25T10:16:26Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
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
      time: "2026-12-25T10:16:32Z"
    name: search
    namespace: shop
    resourceVersion: "313"
    uid: c92f6f2e-01c4-4a43-ba23-7d5678398dde
  spec:
    progressDeadlineSeconds: 600
    replicas: 4
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: search
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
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
    availableReplicas: 4
    conditions:
    - lastTransitionTime: "2026-12-25T10:16:25Z"
      lastUpdateTime: "2026-12-25T10:16:25Z"
      message: ReplicaSet "search-79b4d4fd8f" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-25T10:16:32Z"
      lastUpdateTime: "2026-12-25T10:16:32Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    observedGeneration: 3
    readyReplicas: 4
    replicas: 4
    updatedReplicas: 4
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "5"
      deployment.kubernetes.io/max-replicas: "6"
      deployment.kubernetes.io/revision: "1"
      servicescale.dev/generation: ea4c727e-d3c6-433a-a541-98d0cccc7a57/2
      servicescale.dev/replicas: "5"
    creationTimestamp: "2026-12-25T10:16:24Z"
    generation: 2
    labels:
      app: checkout
      pod-template-hash: 79454cf6bf
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:deployment.kubernetes.io/desired-replicas: {}
            f:deployment.kubernetes.io/max-replicas: {}
            f:deployment.kubernetes.io/revision: {}
            f:servicescale.dev/generation: {}
            f:servicescale.dev/replicas: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"1fc15752-5cdb-4733-8d24-dd98e18374f4"}: {}
        f:spec:
          f:replicas: {}
          f:selector: {}
          f:template:
            f:metadata:
              f:labels:
                .: {}
                f:app: {}
                f:pod-template-hash: {}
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
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:16:28Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:availableReplicas: {}
          f:fullyLabeledReplicas: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-25T10:16:29Z"
    name: checkout-79454cf6bf
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: checkout
      uid: 1fc15752-5cdb-4733-8d24-dd98e18374f4
    resourceVersion: "292"
    uid: 10afe27b-1d14-46eb-8fea-da070336cec0
  spec:
    replicas: 5
    selector:
      matchLabels:
        app: checkout
        pod-template-hash: 79454cf6bf
    template:
      metadata:
        labels:
          app: checkout
          pod-template-hash: 79454cf6bf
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
    availableReplicas: 5
    fullyLabeledReplicas: 5
    observedGeneration: 2
    readyReplicas: 5
    replicas: 5
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "4"
      deployment.kubernetes.io/max-replicas: "5"
      deployment.kubernetes.io/revision: "1"
      servicescale.dev/generation: 70259b50-2a80-4a96-86c8-7b06a1b35ee9/1
      servicescale.dev/replicas: "2"
    creationTimestamp: "2026-12-25T10:16:25Z"
    generation: 2
    labels:
      app: search
      pod-template-hash: 79b4d4fd8f
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:deployment.kubernetes.io/desired-replicas: {}
            f:deployment.kubernetes.io/max-replicas: {}
            f:deployment.kubernetes.io/revision: {}
            f:servicescale.dev/generation: {}
            f:servicescale.dev/replicas: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"c92f6f2e-01c4-4a43-ba23-7d5678398dde"}: {}
        f:spec:
          f:replicas: {}
          f:selector: {}
          f:template:
            f:metadata:
              f:labels:
                .: {}
                f:app: {}
                f:pod-template-hash: {}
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
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:16:31Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:availableReplicas: {}
          f:fullyLabeledReplicas: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-25T10:16:32Z"
    name: search-79b4d4fd8f
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: search
      uid: c92f6f2e-01c4-4a43-ba23-7d5678398dde
    resourceVersion: "312"
    uid: d719e107-1f8e-4e15-83d8-a7ae7fe1eda7
  spec:
    replicas: 4
    selector:
      matchLabels:
        app: search
        pod-template-hash: 79b4d4fd8f
    template:
      metadata:
        labels:
          app: search
          pod-template-hash: 79b4d4fd8f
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
    availableReplicas: 4
    fullyLabeledReplicas: 4
    observedGeneration: 2
    readyReplicas: 4
    replicas: 4
kind: List
metadata:
  resourceVersion: ""
