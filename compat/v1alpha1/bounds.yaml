apiVersion: v1
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-26T19:39:08Z"
    generation: 2
    labels:
      app: batch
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
      manager: kubectl-create
      operation: Update
      time: "2026-12-26T19:39:08Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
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
      time: "2026-12-26T19:39:11Z"
    name: batch
    namespace: shop
    resourceVersion: "303"
    uid: 4b7935ac-cb4d-4e36-a221-3424cab99d2f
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
    - lastTransitionTime: "2026-12-26T19:39:08Z"
      lastUpdateTime: "2026-12-26T19:39:08Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-26T19:39:08Z"
      lastUpdateTime: "2026-12-26T19:39:08Z"
      message: ReplicaSet "batch-686c94998f" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 2
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-26T19:39:08Z"
    generation: 2
    labels:
      app: checkout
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
      manager: kubectl-create
      operation: Update
      time: "2026-12-26T19:39:08Z"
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
      time: "2026-12-26T19:39:11Z"
    name: checkout
    namespace: shop
    resourceVersion: "279"
    uid: 1a052a7b-5e4d-4642-ba2f-68928afdbd2f
  spec:
    progressDeadlineSeconds: 600
    replicas: 4
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: checkout
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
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
    availableReplicas: 4
    conditions:
    - lastTransitionTime: "2026-12-26T19:39:08Z"
      lastUpdateTime: "2026-12-26T19:39:08Z"
      message: ReplicaSet "checkout-79454cf6bf" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-26T19:39:11Z"
      lastUpdateTime: "2026-12-26T19:39:11Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    observedGeneration: 2
    readyReplicas: 4
    replicas: 4
    updatedReplicas: 4
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "0"
      deployment.kubernetes.io/max-replicas: "0"
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-26T19:39:08Z"
    generation: 2
    labels:
      app: batch
      pod-template-hash: 686c94998f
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
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"4b7935ac-cb4d-4e36-a221-3424cab99d2f"}: {}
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
      time: "2026-12-26T19:39:11Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:observedGeneration: {}
          f:replicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-26T19:39:11Z"
    name: batch-686c94998f
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: batch
      uid: 4b7935ac-cb4d-4e36-a221-3424cab99d2f
    resourceVersion: "300"
    uid: 310e00c6-a171-4620-b81a-29c4234d8344
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: batch
        pod-template-hash: 686c94998f
    template:
      metadata:
        labels:
          app: batch
          pod-template-hash: 686c94998f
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
    observedGeneration: 2
    replicas: 0
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "4"
      deployment.kubernetes.io/max-replicas: "5"
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-26T19:39:08Z"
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
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"1a052a7b-5e4d-4642-ba2f-68928afdbd2f"}: {}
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
      time: "2026-12-26T19:39:11Z"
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
      time: "2026-12-26T19:39:11Z"
    name: checkout-79454cf6bf
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: checkout
      uid: 1a052a7b-5e4d-4642-ba2f-68928afdbd2f
    resourceVersion: "276"
    uid: 83bcbe75-8cf2-4c2f-b316-be54292fcf60
  spec:
    replicas: 4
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
    availableReplicas: 4
    fullyLabeledReplicas: 4
    observedGeneration: 2
    readyReplicas: 4
    replicas: 4
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata:
    annotations:
      servicescale.dev/bounds: '{"own":{"min":1,"max":3},"written":{"min":1,"max":3},"stoppedFrom":2}'
      servicescale.dev/generation: 974fbcad-e807-42e1-8426-1701174524d5/2
    creationTimestamp: "2026-12-26T19:39:09Z"
    managedFields:
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:maxReplicas: {}
          f:metrics: {}
          f:minReplicas: {}
          f:scaleTargetRef:
            f:apiVersion: {}
            f:kind: {}
            f:name: {}
      manager: kubectl-autoscale
      operation: Update
      time: "2026-12-26T19:39:09Z"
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
      time: "2026-12-26T19:39:11Z"
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:servicescale.dev/bounds: {}
            f:servicescale.dev/generation: {}
      manager: servicescale
      operation: Update
      time: "2026-12-26T19:39:11Z"
    name: batch
    namespace: shop
    resourceVersion: "301"
    uid: c39b349f-d98a-40e3-ad4e-246d1be9b177
  spec:
    maxReplicas: 3
    metrics:
    - resource:
        name: cpu
        target:
          averageUtilization: 80
          type: Utilization
      type: Resource
    minReplicas: 1
    scaleTargetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: batch
  status:
    conditions:
    - lastTransitionTime: "2026-12-26T19:39:11Z"
      message: the HPA controller was able to get the target's current scale
      reason: SucceededGetScale
      status: "True"
      type: AbleToScale
    - lastTransitionTime: "2026-12-26T19:39:11Z"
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
      servicescale.dev/bounds: '{"own":{"min":2,"max":6},"written":{"min":4,"max":6}}'
      servicescale.dev/generation: 651c00c1-91c1-4338-8942-1a2a90968adf/2
    creationTimestamp: "2026-12-26T19:39:08Z"
    managedFields:
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:maxReplicas: {}
          f:metrics: {}
          f:scaleTargetRef:
            f:apiVersion: {}
            f:kind: {}
            f:name: {}
      manager: kubectl-autoscale
      operation: Update
      time: "2026-12-26T19:39:08Z"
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
      time: "2026-12-26T19:39:10Z"
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:servicescale.dev/bounds: {}
            f:servicescale.dev/generation: {}
        f:spec:
          f:minReplicas: {}
      manager: servicescale
      operation: Update
      time: "2026-12-26T19:39:11Z"
    name: checkout
    namespace: shop
    resourceVersion: "278"
    uid: d80184e0-f103-48df-b7a7-755c88cfd5b3
  spec:
    maxReplicas: 6
    metrics:
    - resource:
        name: cpu
        target:
          averageUtilization: 80
          type: Utilization
      type: Resource
    minReplicas: 4
    scaleTargetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: checkout
  status:
    conditions:
    - lastTransitionTime: "2026-12-26T19:39:10Z"
      message: the HPA controller was able to get the target's current scale
      reason: SucceededGetScale
      status: "True"
      type: AbleToScale
    - lastTransitionTime: "2026-12-26T19:39:10Z"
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
    creationTimestamp: "2026-12-26T19:39:11Z"
    generation: 2
    managedFields:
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
      time: "2026-12-26T19:39:11Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:intents: {}
          f:targetRef: {}
      manager: servicescale-adopt
      operation: Update
      time: "2026-12-26T19:39:11Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:event: {}
      manager: servicescale-event
      operation: Update
      time: "2026-12-26T19:39:11Z"
    name: batch
    namespace: shop
    resourceVersion: "305"
    uid: 974fbcad-e807-42e1-8426-1701174524d5
  spec:
    intents:
      event:
        atMost: 0
    targetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: batch
  status:
    conditions:
    - lastTransitionTime: "2026-12-26T19:39:11Z"
      message: 0 pods ready
      observedGeneration: 2
      reason: Ready
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-26T19:39:11Z"
      message: 0 pods ready
      observedGeneration: 2
      reason: Ready
      status: "False"
      type: Reconciling
    - lastTransitionTime: "2026-12-26T19:39:11Z"
      message: 0 pods ready
      observedGeneration: 2
      reason: Ready
      status: "False"
      type: Stalled
    - lastTransitionTime: "2026-12-26T19:39:11Z"
      message: HPA batch sizes it, with the bounds 0 to 0
      observedGeneration: 2
      reason: Stopped
      status: "True"
      type: Autoscaled
    desiredReplicas: 0
    observedGeneration: 2
    replicas: 0
    selector: app=batch
    workflowStatus: Succeeded
- apiVersion: servicescale.dev/v1alpha1
  kind: ServiceScale
  metadata:
    creationTimestamp: "2026-12-26T19:39:11Z"
    generation: 2
    managedFields:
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
      time: "2026-12-26T19:39:11Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:intents: {}
          f:targetRef: {}
      manager: servicescale-adopt
      operation: Update
      time: "2026-12-26T19:39:11Z"
    - apiVersion: servicescale.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:intents:
            f:event: {}
      manager: servicescale-event
      operation: Update
      time: "2026-12-26T19:39:11Z"
    name: checkout
    namespace: shop
    resourceVersion: "282"
    uid: 651c00c1-91c1-4338-8942-1a2a90968adf
  spec:
    intents:
      event:
        atLeast: 4
    targetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: checkout
  status:
    conditions:
    - lastTransitionTime: "2026-12-26T19:39:11Z"
      message: 4 pods ready
      observedGeneration: 2
      reason: Ready
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-26T19:39:11Z"
      message: 4 pods ready
      observedGeneration: 2
      reason: Ready
      status: "False"
      type: Reconciling
    - lastTransitionTime: "2026-12-26T19:39:11Z"
      message: 4 pods ready
      observedGeneration: 2
      reason: Ready
      status: "False"
      type: Stalled
    - lastTransitionTime: "2026-12-26T19:39:11Z"
      message: HPA checkout sizes it, with the bounds 4 to 6
      observedGeneration: 2
      reason: BoundsMoved
      status: "True"
      type: Autoscaled
    desiredReplicas: 4
    observedGeneration: 2
    replicas: 4
    selector: app=checkout
    workflowStatus: Succeeded
kind: List
metadata:
  resourceVersion: ""
