# A capture of a real control plane, made by "make incident". The rollout of checkout is stuck,
# the next one of cart will be, and the manifest of search fights its HPA. storefront and
# orders-db are healthy. Pod readiness and the HPAs' metric are simulated.
apiVersion: v1
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"labels":{"app":"cart"},"name":"cart","namespace":"shop"},"spec":{"replicas":3,"selector":{"matchLabels":{"app":"cart"}},"strategy":{"rollingUpdate":{"maxSurge":1,"maxUnavailable":0}},"template":{"metadata":{"labels":{"app":"cart"}},"spec":{"containers":[{"image":"shop/cart:1.8.2","name":"cart"}]}}}}
    creationTimestamp: "2026-12-25T10:15:11Z"
    generation: 1
    labels:
      app: cart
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
            f:app: {}
        f:spec:
          f:progressDeadlineSeconds: {}
          f:replicas: {}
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
                k:{"name":"cart"}:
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
      time: "2026-12-25T10:15:11Z"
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
      time: "2026-12-25T10:15:12Z"
    name: cart
    namespace: shop
    resourceVersion: "323"
    uid: 6bdc4365-9883-4e28-8287-deb9c4a9f3d2
  spec:
    progressDeadlineSeconds: 600
    replicas: 3
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: cart
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: cart
      spec:
        containers:
        - image: shop/cart:1.8.2
          imagePullPolicy: IfNotPresent
          name: cart
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 3
    conditions:
    - lastTransitionTime: "2026-12-25T10:15:11Z"
      lastUpdateTime: "2026-12-25T10:15:11Z"
      message: Found new replica set "cart-5b76959d78"
      reason: FoundNewReplicaSet
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-25T10:15:12Z"
      lastUpdateTime: "2026-12-25T10:15:12Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    observedGeneration: 1
    readyReplicas: 3
    replicas: 3
    updatedReplicas: 3
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"labels":{"app":"checkout"},"name":"checkout","namespace":"shop"},"spec":{"replicas":4,"selector":{"matchLabels":{"app":"checkout"}},"strategy":{"rollingUpdate":{"maxSurge":1,"maxUnavailable":0}},"template":{"metadata":{"labels":{"app":"checkout"}},"spec":{"containers":[{"image":"shop/checkout:2.3.1","name":"checkout"}]}}}}
    creationTimestamp: "2026-12-25T10:15:11Z"
    generation: 1
    labels:
      app: checkout
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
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
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-25T10:15:11Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
          f:labels:
            .: {}
            f:app: {}
        f:spec:
          f:progressDeadlineSeconds: {}
          f:replicas: {}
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
                k:{"name":"checkout"}:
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
      time: "2026-12-25T10:15:11Z"
    name: checkout
    namespace: shop
    resourceVersion: "319"
    uid: 520fd182-c323-4a1b-b497-9e8996d03a19
  spec:
    progressDeadlineSeconds: 600
    replicas: 4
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
        - image: shop/checkout:2.3.1
          imagePullPolicy: IfNotPresent
          name: checkout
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
    - lastTransitionTime: "2026-12-25T10:15:11Z"
      lastUpdateTime: "2026-12-25T10:15:11Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    observedGeneration: 1
    readyReplicas: 4
    replicas: 4
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"labels":{"app":"search"},"name":"search","namespace":"shop"},"spec":{"replicas":2,"selector":{"matchLabels":{"app":"search"}},"strategy":{"rollingUpdate":{"maxSurge":1,"maxUnavailable":0}},"template":{"metadata":{"labels":{"app":"search"}},"spec":{"containers":[{"image":"shop/search:4.1.0","name":"search"}]}}}}
    creationTimestamp: "2026-12-25T10:15:08Z"
    generation: 2
    labels:
      app: search
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:replicas: {}
      manager: kube-controller-manager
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
                k:{"name":"search"}:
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
      time: "2026-12-25T10:15:08Z"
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
      time: "2026-12-25T10:15:14Z"
    name: search
    namespace: shop
    resourceVersion: "359"
    uid: c15f37ae-3d56-4f60-ad01-77d30a7cc491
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
        - image: shop/search:4.1.0
          imagePullPolicy: IfNotPresent
          name: search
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
    - lastTransitionTime: "2026-12-25T10:15:08Z"
      lastUpdateTime: "2026-12-25T10:15:09Z"
      message: ReplicaSet "search-5c4c95c958" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-25T10:15:13Z"
      lastUpdateTime: "2026-12-25T10:15:13Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    observedGeneration: 2
    readyReplicas: 4
    replicas: 4
    updatedReplicas: 4
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"labels":{"app":"storefront"},"name":"storefront","namespace":"shop"},"spec":{"selector":{"matchLabels":{"app":"storefront"}},"strategy":{"rollingUpdate":{"maxSurge":1,"maxUnavailable":0}},"template":{"metadata":{"labels":{"app":"storefront"}},"spec":{"containers":[{"image":"shop/storefront:7.0.3","name":"storefront"}]}}}}
    creationTimestamp: "2026-12-25T10:15:08Z"
    generation: 3
    labels:
      app: storefront
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:replicas: {}
      manager: kube-controller-manager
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
                k:{"name":"storefront"}:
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
      time: "2026-12-25T10:15:08Z"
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
      time: "2026-12-25T10:15:15Z"
    name: storefront
    namespace: shop
    resourceVersion: "376"
    uid: add891ca-b4c5-400e-b10c-b06b498eaf25
  spec:
    progressDeadlineSeconds: 600
    replicas: 3
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: storefront
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: storefront
      spec:
        containers:
        - image: shop/storefront:7.0.3
          imagePullPolicy: IfNotPresent
          name: storefront
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 3
    conditions:
    - lastTransitionTime: "2026-12-25T10:15:08Z"
      lastUpdateTime: "2026-12-25T10:15:09Z"
      message: ReplicaSet "storefront-6b67f9455f" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-25T10:15:15Z"
      lastUpdateTime: "2026-12-25T10:15:15Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    observedGeneration: 3
    readyReplicas: 3
    replicas: 3
    updatedReplicas: 3
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "2"
      deployment.kubernetes.io/max-replicas: "3"
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-25T10:15:08Z"
    generation: 2
    labels:
      app: cart
      pod-template-hash: 5b76959d78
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
            f:deployment.kubernetes.io/desired-replicas: {}
            f:deployment.kubernetes.io/max-replicas: {}
            f:deployment.kubernetes.io/revision: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"6bdc4365-9883-4e28-8287-deb9c4a9f3d2"}: {}
        f:spec:
          f:selector: {}
          f:template:
            f:metadata:
              f:labels:
                .: {}
                f:app: {}
                f:pod-template-hash: {}
            f:spec:
              f:containers:
                k:{"name":"cart"}:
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
      time: "2026-12-25T10:15:11Z"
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
      time: "2026-12-25T10:15:11Z"
    name: cart-5b76959d78
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: cart
      uid: 6bdc4365-9883-4e28-8287-deb9c4a9f3d2
    resourceVersion: "321"
    uid: 03e89744-f0ea-416e-8434-9a48dd44c0e4
  spec:
    replicas: 3
    selector:
      matchLabels:
        app: cart
        pod-template-hash: 5b76959d78
    template:
      metadata:
        labels:
          app: cart
          pod-template-hash: 5b76959d78
      spec:
        containers:
        - image: shop/cart:1.8.2
          imagePullPolicy: IfNotPresent
          name: cart
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 3
    fullyLabeledReplicas: 3
    observedGeneration: 2
    readyReplicas: 3
    replicas: 3
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "3"
      deployment.kubernetes.io/max-replicas: "4"
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-25T10:15:08Z"
    generation: 2
    labels:
      app: checkout
      pod-template-hash: 765759f546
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
            f:deployment.kubernetes.io/desired-replicas: {}
            f:deployment.kubernetes.io/max-replicas: {}
            f:deployment.kubernetes.io/revision: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"520fd182-c323-4a1b-b497-9e8996d03a19"}: {}
        f:spec:
          f:selector: {}
          f:template:
            f:metadata:
              f:labels:
                .: {}
                f:app: {}
                f:pod-template-hash: {}
            f:spec:
              f:containers:
                k:{"name":"checkout"}:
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
      time: "2026-12-25T10:15:11Z"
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
      time: "2026-12-25T10:15:11Z"
    name: checkout-765759f546
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: checkout
      uid: 520fd182-c323-4a1b-b497-9e8996d03a19
    resourceVersion: "318"
    uid: 0f82f569-fdae-4951-84a0-fda39305c226
  spec:
    replicas: 4
    selector:
      matchLabels:
        app: checkout
        pod-template-hash: 765759f546
    template:
      metadata:
        labels:
          app: checkout
          pod-template-hash: 765759f546
      spec:
        containers:
        - image: shop/checkout:2.3.0
          imagePullPolicy: IfNotPresent
          name: checkout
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
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "4"
      deployment.kubernetes.io/max-replicas: "5"
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-25T10:15:08Z"
    generation: 2
    labels:
      app: search
      pod-template-hash: 5c4c95c958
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
            k:{"uid":"c15f37ae-3d56-4f60-ad01-77d30a7cc491"}: {}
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
                k:{"name":"search"}:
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
      time: "2026-12-25T10:15:12Z"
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
      time: "2026-12-25T10:15:13Z"
    name: search-5c4c95c958
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: search
      uid: c15f37ae-3d56-4f60-ad01-77d30a7cc491
    resourceVersion: "356"
    uid: 88484677-be89-478f-9b22-874860d58a1a
  spec:
    replicas: 4
    selector:
      matchLabels:
        app: search
        pod-template-hash: 5c4c95c958
    template:
      metadata:
        labels:
          app: search
          pod-template-hash: 5c4c95c958
      spec:
        containers:
        - image: shop/search:4.1.0
          imagePullPolicy: IfNotPresent
          name: search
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
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "3"
      deployment.kubernetes.io/max-replicas: "4"
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-25T10:15:08Z"
    generation: 3
    labels:
      app: storefront
      pod-template-hash: 6b67f9455f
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
            k:{"uid":"add891ca-b4c5-400e-b10c-b06b498eaf25"}: {}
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
                k:{"name":"storefront"}:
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
      time: "2026-12-25T10:15:14Z"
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
      time: "2026-12-25T10:15:15Z"
    name: storefront-6b67f9455f
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: storefront
      uid: add891ca-b4c5-400e-b10c-b06b498eaf25
    resourceVersion: "375"
    uid: 9d4fa216-2a78-4da7-a25e-f688e4a3be62
  spec:
    replicas: 3
    selector:
      matchLabels:
        app: storefront
        pod-template-hash: 6b67f9455f
    template:
      metadata:
        labels:
          app: storefront
          pod-template-hash: 6b67f9455f
      spec:
        containers:
        - image: shop/storefront:7.0.3
          imagePullPolicy: IfNotPresent
          name: storefront
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 3
    fullyLabeledReplicas: 3
    observedGeneration: 3
    readyReplicas: 3
    replicas: 3
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"StatefulSet","metadata":{"annotations":{},"labels":{"app":"orders-db"},"name":"orders-db","namespace":"shop"},"spec":{"replicas":2,"selector":{"matchLabels":{"app":"orders-db"}},"serviceName":"orders-db","template":{"metadata":{"labels":{"app":"orders-db"}},"spec":{"containers":[{"image":"shop/orders-db:16.4","name":"orders-db"}]}}}}
    creationTimestamp: "2026-12-25T10:15:08Z"
    generation: 1
    labels:
      app: orders-db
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
            f:app: {}
        f:spec:
          f:persistentVolumeClaimRetentionPolicy:
            .: {}
            f:whenDeleted: {}
            f:whenScaled: {}
          f:podManagementPolicy: {}
          f:replicas: {}
          f:revisionHistoryLimit: {}
          f:selector: {}
          f:serviceName: {}
          f:template:
            f:metadata:
              f:labels:
                .: {}
                f:app: {}
            f:spec:
              f:containers:
                k:{"name":"orders-db"}:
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
          f:updateStrategy:
            f:rollingUpdate:
              .: {}
              f:partition: {}
            f:type: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T10:15:08Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:availableReplicas: {}
          f:collisionCount: {}
          f:currentReplicas: {}
          f:currentRevision: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
          f:updateRevision: {}
          f:updatedReplicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-25T10:15:09Z"
    name: orders-db
    namespace: shop
    resourceVersion: "289"
    uid: 976dd5cf-9e61-41b5-8f17-368a12913970
  spec:
    persistentVolumeClaimRetentionPolicy:
      whenDeleted: Retain
      whenScaled: Retain
    podManagementPolicy: OrderedReady
    replicas: 2
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: orders-db
    serviceName: orders-db
    template:
      metadata:
        labels:
          app: orders-db
      spec:
        containers:
        - image: shop/orders-db:16.4
          imagePullPolicy: IfNotPresent
          name: orders-db
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
    updateStrategy:
      rollingUpdate:
        partition: 0
      type: RollingUpdate
  status:
    availableReplicas: 2
    collisionCount: 0
    currentReplicas: 2
    currentRevision: orders-db-795dff76b9
    observedGeneration: 1
    readyReplicas: 2
    replicas: 2
    updateRevision: orders-db-795dff76b9
    updatedReplicas: 2
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"autoscaling/v2","kind":"HorizontalPodAutoscaler","metadata":{"annotations":{},"name":"search","namespace":"shop"},"spec":{"maxReplicas":10,"metrics":[{"external":{"metric":{"name":"requests_per_second"},"target":{"averageValue":"300","type":"AverageValue"}},"type":"External"}],"minReplicas":2,"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"search"}}}
    creationTimestamp: "2026-12-25T10:15:10Z"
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
      time: "2026-12-25T10:15:10Z"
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
            k:{"type":"ScalingLimited"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:currentMetrics: {}
          f:currentReplicas: {}
          f:desiredReplicas: {}
          f:lastScaleTime: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-25T10:15:15Z"
    name: search
    namespace: shop
    resourceVersion: "370"
    uid: caac6293-f7a7-4f9f-9fc8-57d829020d44
  spec:
    maxReplicas: 10
    metrics:
    - external:
        metric:
          name: requests_per_second
        target:
          averageValue: "300"
          type: AverageValue
      type: External
    minReplicas: 2
    scaleTargetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: search
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T10:15:12Z"
      message: recommended size matches current size
      reason: ReadyForNewScale
      status: "True"
      type: AbleToScale
    - lastTransitionTime: "2026-12-25T10:15:12Z"
      message: the HPA was able to successfully calculate a replica count from external
        metric requests_per_second(nil)
      reason: ValidMetricFound
      status: "True"
      type: ScalingActive
    - lastTransitionTime: "2026-12-25T10:15:12Z"
      message: the desired count is within the acceptable range
      reason: DesiredWithinRange
      status: "False"
      type: ScalingLimited
    currentMetrics:
    - external:
        current:
          averageValue: "300"
        metric:
          name: requests_per_second
      type: External
    currentReplicas: 4
    desiredReplicas: 4
    lastScaleTime: "2026-12-25T10:15:12Z"
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"autoscaling/v2","kind":"HorizontalPodAutoscaler","metadata":{"annotations":{},"name":"storefront","namespace":"shop"},"spec":{"maxReplicas":10,"metrics":[{"external":{"metric":{"name":"requests_per_second"},"target":{"averageValue":"400","type":"AverageValue"}},"type":"External"}],"minReplicas":2,"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"storefront"}}}
    creationTimestamp: "2026-12-25T10:15:10Z"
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
      time: "2026-12-25T10:15:10Z"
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
            k:{"type":"ScalingLimited"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:currentMetrics: {}
          f:currentReplicas: {}
          f:desiredReplicas: {}
          f:lastScaleTime: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-25T10:15:17Z"
    name: storefront
    namespace: shop
    resourceVersion: "378"
    uid: dcd3ddf2-967f-4621-a5f0-e35af34402af
  spec:
    maxReplicas: 10
    metrics:
    - external:
        metric:
          name: requests_per_second
        target:
          averageValue: "400"
          type: AverageValue
      type: External
    minReplicas: 2
    scaleTargetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: storefront
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T10:15:12Z"
      message: recommended size matches current size
      reason: ReadyForNewScale
      status: "True"
      type: AbleToScale
    - lastTransitionTime: "2026-12-25T10:15:14Z"
      message: the HPA was able to successfully calculate a replica count from external
        metric requests_per_second(nil)
      reason: ValidMetricFound
      status: "True"
      type: ScalingActive
    - lastTransitionTime: "2026-12-25T10:15:14Z"
      message: the desired count is within the acceptable range
      reason: DesiredWithinRange
      status: "False"
      type: ScalingLimited
    currentMetrics:
    - external:
        current:
          averageValue: "400"
        metric:
          name: requests_per_second
      type: External
    currentReplicas: 3
    desiredReplicas: 3
    lastScaleTime: "2026-12-25T10:15:14Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T10:15:11Z"
    generateName: cart-5b76959d78-
    generation: 1
    labels:
      app: cart
      pod-template-hash: 5b76959d78
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"03e89744-f0ea-416e-8434-9a48dd44c0e4"}: {}
        f:spec:
          f:containers:
            k:{"name":"cart"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:15:11Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:15:11Z"
    name: cart-5b76959d78-4tfrl
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: cart-5b76959d78
      uid: 03e89744-f0ea-416e-8434-9a48dd44c0e4
    resourceVersion: "314"
    uid: c78c4d31-47ed-4227-b1a3-b483c2acf78a
  spec:
    containers:
    - image: shop/cart:1.8.2
      imagePullPolicy: IfNotPresent
      name: cart
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-0
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:11Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:11Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: shop/cart:1.8.2
      imageID: ""
      lastState: {}
      name: cart
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-25T10:15:11Z"
    phase: Running
    qosClass: BestEffort
    startTime: "2026-12-25T10:15:11Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T10:15:08Z"
    generateName: cart-5b76959d78-
    generation: 1
    labels:
      app: cart
      pod-template-hash: 5b76959d78
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"03e89744-f0ea-416e-8434-9a48dd44c0e4"}: {}
        f:spec:
          f:containers:
            k:{"name":"cart"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:15:08Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:15:08Z"
    name: cart-5b76959d78-kq57m
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: cart-5b76959d78
      uid: 03e89744-f0ea-416e-8434-9a48dd44c0e4
    resourceVersion: "241"
    uid: 8626199b-94d8-482c-99e8-cc503d2f9074
  spec:
    containers:
    - image: shop/cart:1.8.2
      imagePullPolicy: IfNotPresent
      name: cart
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:08Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:08Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: shop/cart:1.8.2
      imageID: ""
      lastState: {}
      name: cart
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-25T10:15:08Z"
    phase: Running
    qosClass: BestEffort
    startTime: "2026-12-25T10:15:08Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T10:15:08Z"
    generateName: cart-5b76959d78-
    generation: 1
    labels:
      app: cart
      pod-template-hash: 5b76959d78
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"03e89744-f0ea-416e-8434-9a48dd44c0e4"}: {}
        f:spec:
          f:containers:
            k:{"name":"cart"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:15:08Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:15:08Z"
    name: cart-5b76959d78-r2xzz
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: cart-5b76959d78
      uid: 03e89744-f0ea-416e-8434-9a48dd44c0e4
    resourceVersion: "245"
    uid: 312d17e5-6525-4692-950c-20a7c5f17b60
  spec:
    containers:
    - image: shop/cart:1.8.2
      imagePullPolicy: IfNotPresent
      name: cart
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-2
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:08Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:08Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: shop/cart:1.8.2
      imageID: ""
      lastState: {}
      name: cart
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-25T10:15:08Z"
    phase: Running
    qosClass: BestEffort
    startTime: "2026-12-25T10:15:08Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T10:15:08Z"
    generateName: checkout-765759f546-
    generation: 1
    labels:
      app: checkout
      pod-template-hash: 765759f546
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"0f82f569-fdae-4951-84a0-fda39305c226"}: {}
        f:spec:
          f:containers:
            k:{"name":"checkout"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:15:08Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:15:08Z"
    name: checkout-765759f546-2sf44
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: checkout-765759f546
      uid: 0f82f569-fdae-4951-84a0-fda39305c226
    resourceVersion: "218"
    uid: cac8ce88-3d35-48f8-9217-db0f19529132
  spec:
    containers:
    - image: shop/checkout:2.3.0
      imagePullPolicy: IfNotPresent
      name: checkout
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:08Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:08Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: shop/checkout:2.3.0
      imageID: ""
      lastState: {}
      name: checkout
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-25T10:15:08Z"
    phase: Running
    qosClass: BestEffort
    startTime: "2026-12-25T10:15:08Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T10:15:08Z"
    generateName: checkout-765759f546-
    generation: 1
    labels:
      app: checkout
      pod-template-hash: 765759f546
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"0f82f569-fdae-4951-84a0-fda39305c226"}: {}
        f:spec:
          f:containers:
            k:{"name":"checkout"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:15:08Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:15:08Z"
    name: checkout-765759f546-959xq
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: checkout-765759f546
      uid: 0f82f569-fdae-4951-84a0-fda39305c226
    resourceVersion: "229"
    uid: 0175d161-f210-4d11-a407-dd8db2a82a81
  spec:
    containers:
    - image: shop/checkout:2.3.0
      imagePullPolicy: IfNotPresent
      name: checkout
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-0
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:08Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:08Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: shop/checkout:2.3.0
      imageID: ""
      lastState: {}
      name: checkout
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-25T10:15:08Z"
    phase: Running
    qosClass: BestEffort
    startTime: "2026-12-25T10:15:08Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T10:15:08Z"
    generateName: checkout-765759f546-
    generation: 1
    labels:
      app: checkout
      pod-template-hash: 765759f546
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"0f82f569-fdae-4951-84a0-fda39305c226"}: {}
        f:spec:
          f:containers:
            k:{"name":"checkout"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:15:08Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:15:08Z"
    name: checkout-765759f546-kl6wz
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: checkout-765759f546
      uid: 0f82f569-fdae-4951-84a0-fda39305c226
    resourceVersion: "226"
    uid: 0cd9fea0-47cf-466f-b65e-ec80c4380764
  spec:
    containers:
    - image: shop/checkout:2.3.0
      imagePullPolicy: IfNotPresent
      name: checkout
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-2
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:08Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:08Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: shop/checkout:2.3.0
      imageID: ""
      lastState: {}
      name: checkout
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-25T10:15:08Z"
    phase: Running
    qosClass: BestEffort
    startTime: "2026-12-25T10:15:08Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T10:15:11Z"
    generateName: checkout-765759f546-
    generation: 1
    labels:
      app: checkout
      pod-template-hash: 765759f546
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"0f82f569-fdae-4951-84a0-fda39305c226"}: {}
        f:spec:
          f:containers:
            k:{"name":"checkout"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:15:11Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:15:11Z"
    name: checkout-765759f546-n99p4
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: checkout-765759f546
      uid: 0f82f569-fdae-4951-84a0-fda39305c226
    resourceVersion: "307"
    uid: 8fafd67e-91ad-4a76-a11f-7813aa496e64
  spec:
    containers:
    - image: shop/checkout:2.3.0
      imagePullPolicy: IfNotPresent
      name: checkout
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-2
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:11Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:11Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: shop/checkout:2.3.0
      imageID: ""
      lastState: {}
      name: checkout
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-25T10:15:11Z"
    phase: Running
    qosClass: BestEffort
    startTime: "2026-12-25T10:15:11Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T10:15:08Z"
    generateName: orders-db-
    generation: 1
    labels:
      app: orders-db
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: orders-db-795dff76b9
      statefulset.kubernetes.io/pod-name: orders-db-0
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:apps.kubernetes.io/pod-index: {}
            f:controller-revision-hash: {}
            f:statefulset.kubernetes.io/pod-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"976dd5cf-9e61-41b5-8f17-368a12913970"}: {}
        f:spec:
          f:containers:
            k:{"name":"orders-db"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:hostname: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:subdomain: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:15:08Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:15:08Z"
    name: orders-db-0
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: orders-db
      uid: 976dd5cf-9e61-41b5-8f17-368a12913970
    resourceVersion: "275"
    uid: ad40464c-4f24-45fd-8100-ca9779aea44d
  spec:
    containers:
    - image: shop/orders-db:16.4
      imagePullPolicy: IfNotPresent
      name: orders-db
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: orders-db-0
    nodeName: node-0
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    subdomain: orders-db
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:08Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:08Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: shop/orders-db:16.4
      imageID: ""
      lastState: {}
      name: orders-db
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-25T10:15:08Z"
    phase: Running
    qosClass: BestEffort
    startTime: "2026-12-25T10:15:08Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T10:15:09Z"
    generateName: orders-db-
    generation: 1
    labels:
      app: orders-db
      apps.kubernetes.io/pod-index: "1"
      controller-revision-hash: orders-db-795dff76b9
      statefulset.kubernetes.io/pod-name: orders-db-1
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:apps.kubernetes.io/pod-index: {}
            f:controller-revision-hash: {}
            f:statefulset.kubernetes.io/pod-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"976dd5cf-9e61-41b5-8f17-368a12913970"}: {}
        f:spec:
          f:containers:
            k:{"name":"orders-db"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:hostname: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:subdomain: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:15:09Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:15:09Z"
    name: orders-db-1
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: orders-db
      uid: 976dd5cf-9e61-41b5-8f17-368a12913970
    resourceVersion: "285"
    uid: 588f78f2-82a3-4fd9-b822-57fba9ee0645
  spec:
    containers:
    - image: shop/orders-db:16.4
      imagePullPolicy: IfNotPresent
      name: orders-db
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: orders-db-1
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    subdomain: orders-db
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:09Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:09Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: shop/orders-db:16.4
      imageID: ""
      lastState: {}
      name: orders-db
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-25T10:15:09Z"
    phase: Running
    qosClass: BestEffort
    startTime: "2026-12-25T10:15:09Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T10:15:13Z"
    generateName: search-5c4c95c958-
    generation: 1
    labels:
      app: search
      pod-template-hash: 5c4c95c958
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"88484677-be89-478f-9b22-874860d58a1a"}: {}
        f:spec:
          f:containers:
            k:{"name":"search"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:15:13Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:15:13Z"
    name: search-5c4c95c958-6j4c9
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: search-5c4c95c958
      uid: 88484677-be89-478f-9b22-874860d58a1a
    resourceVersion: "348"
    uid: e026989d-4da3-4bc9-aee1-486d242370d6
  spec:
    containers:
    - image: shop/search:4.1.0
      imagePullPolicy: IfNotPresent
      name: search
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-0
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:13Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:13Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: shop/search:4.1.0
      imageID: ""
      lastState: {}
      name: search
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-25T10:15:13Z"
    phase: Running
    qosClass: BestEffort
    startTime: "2026-12-25T10:15:13Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T10:15:08Z"
    generateName: search-5c4c95c958-
    generation: 1
    labels:
      app: search
      pod-template-hash: 5c4c95c958
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"88484677-be89-478f-9b22-874860d58a1a"}: {}
        f:spec:
          f:containers:
            k:{"name":"search"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:15:08Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:15:08Z"
    name: search-5c4c95c958-dr2nq
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: search-5c4c95c958
      uid: 88484677-be89-478f-9b22-874860d58a1a
    resourceVersion: "249"
    uid: 4cfee7ca-eb44-430a-9eda-1c453d2cb299
  spec:
    containers:
    - image: shop/search:4.1.0
      imagePullPolicy: IfNotPresent
      name: search
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-0
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:08Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:08Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: shop/search:4.1.0
      imageID: ""
      lastState: {}
      name: search
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-25T10:15:08Z"
    phase: Running
    qosClass: BestEffort
    startTime: "2026-12-25T10:15:08Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T10:15:12Z"
    generateName: search-5c4c95c958-
    generation: 1
    labels:
      app: search
      pod-template-hash: 5c4c95c958
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"88484677-be89-478f-9b22-874860d58a1a"}: {}
        f:spec:
          f:containers:
            k:{"name":"search"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:15:12Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:15:13Z"
    name: search-5c4c95c958-fhhmz
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: search-5c4c95c958
      uid: 88484677-be89-478f-9b22-874860d58a1a
    resourceVersion: "341"
    uid: b8b5a983-5e2a-4bba-8dab-199d74f9b3b4
  spec:
    containers:
    - image: shop/search:4.1.0
      imagePullPolicy: IfNotPresent
      name: search
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:13Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:13Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: shop/search:4.1.0
      imageID: ""
      lastState: {}
      name: search
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-25T10:15:13Z"
    phase: Running
    qosClass: BestEffort
    startTime: "2026-12-25T10:15:13Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T10:15:08Z"
    generateName: search-5c4c95c958-
    generation: 1
    labels:
      app: search
      pod-template-hash: 5c4c95c958
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"88484677-be89-478f-9b22-874860d58a1a"}: {}
        f:spec:
          f:containers:
            k:{"name":"search"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:15:08Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:15:08Z"
    name: search-5c4c95c958-spjln
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: search-5c4c95c958
      uid: 88484677-be89-478f-9b22-874860d58a1a
    resourceVersion: "257"
    uid: 19facc9b-52c4-4ee3-ba92-c33f62e92a0a
  spec:
    containers:
    - image: shop/search:4.1.0
      imagePullPolicy: IfNotPresent
      name: search
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:08Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:08Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: shop/search:4.1.0
      imageID: ""
      lastState: {}
      name: search
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-25T10:15:08Z"
    phase: Running
    qosClass: BestEffort
    startTime: "2026-12-25T10:15:08Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T10:15:13Z"
    generateName: storefront-6b67f9455f-
    generation: 1
    labels:
      app: storefront
      pod-template-hash: 6b67f9455f
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"9d4fa216-2a78-4da7-a25e-f688e4a3be62"}: {}
        f:spec:
          f:containers:
            k:{"name":"storefront"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:15:13Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:15:13Z"
    name: storefront-6b67f9455f-89xsj
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: storefront-6b67f9455f
      uid: 9d4fa216-2a78-4da7-a25e-f688e4a3be62
    resourceVersion: "346"
    uid: 44f42ca5-71ec-4648-bbd9-c8931804d167
  spec:
    containers:
    - image: shop/storefront:7.0.3
      imagePullPolicy: IfNotPresent
      name: storefront
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-2
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:13Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:13Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: shop/storefront:7.0.3
      imageID: ""
      lastState: {}
      name: storefront
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-25T10:15:13Z"
    phase: Running
    qosClass: BestEffort
    startTime: "2026-12-25T10:15:13Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T10:15:15Z"
    generateName: storefront-6b67f9455f-
    generation: 1
    labels:
      app: storefront
      pod-template-hash: 6b67f9455f
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"9d4fa216-2a78-4da7-a25e-f688e4a3be62"}: {}
        f:spec:
          f:containers:
            k:{"name":"storefront"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:15:15Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:15:15Z"
    name: storefront-6b67f9455f-gtgbk
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: storefront-6b67f9455f
      uid: 9d4fa216-2a78-4da7-a25e-f688e4a3be62
    resourceVersion: "371"
    uid: 425cee7f-0e5b-440f-8a97-fd3c6c30975b
  spec:
    containers:
    - image: shop/storefront:7.0.3
      imagePullPolicy: IfNotPresent
      name: storefront
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:15Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:15Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: shop/storefront:7.0.3
      imageID: ""
      lastState: {}
      name: storefront
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-25T10:15:15Z"
    phase: Running
    qosClass: BestEffort
    startTime: "2026-12-25T10:15:15Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T10:15:08Z"
    generateName: storefront-6b67f9455f-
    generation: 1
    labels:
      app: storefront
      pod-template-hash: 6b67f9455f
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"9d4fa216-2a78-4da7-a25e-f688e4a3be62"}: {}
        f:spec:
          f:containers:
            k:{"name":"storefront"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-25T10:15:08Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:startTime: {}
      manager: kubelet
      operation: Update
      subresource: status
      time: "2026-12-25T10:15:08Z"
    name: storefront-6b67f9455f-sb9sw
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: storefront-6b67f9455f
      uid: 9d4fa216-2a78-4da7-a25e-f688e4a3be62
    resourceVersion: "268"
    uid: d4d3c89a-4b16-4c4f-a4ca-c27ed17ec291
  spec:
    containers:
    - image: shop/storefront:7.0.3
      imagePullPolicy: IfNotPresent
      name: storefront
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-2
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:08Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T10:15:08Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: shop/storefront:7.0.3
      imageID: ""
      lastState: {}
      name: storefront
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-25T10:15:08Z"
    phase: Running
    qosClass: BestEffort
    startTime: "2026-12-25T10:15:08Z"
kind: List
metadata:
  resourceVersion: ""
---
apiVersion: v1
items:
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:15:08Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: cart
    namespace: shop
    resourceVersion: "217"
    uid: 040396af-aef9-4db2-b4e1-6f2328ef86e9
  kind: Event
  lastTimestamp: "2026-12-25T10:15:08Z"
  message: Scaled up replica set cart-5b76959d78 from 0 to 2
  metadata:
    creationTimestamp: "2026-12-25T10:15:08Z"
    name: cart.18f477a68ee8e516
    namespace: shop
    resourceVersion: "225"
    uid: 7892506b-d76e-411f-9e76-2f9c94b3bf18
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:15:08Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: checkout
    namespace: shop
    resourceVersion: "208"
    uid: c17ea7f4-110e-44d3-8b30-e3715626fea0
  kind: Event
  lastTimestamp: "2026-12-25T10:15:08Z"
  message: Scaled up replica set checkout-765759f546 from 0 to 3
  metadata:
    creationTimestamp: "2026-12-25T10:15:08Z"
    name: checkout.18f477a6868da356
    namespace: shop
    resourceVersion: "215"
    uid: f2dfb464-6323-4988-9f92-c5330adea675
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:15:08Z"
  involvedObject:
    apiVersion: apps/v1
    kind: StatefulSet
    name: orders-db
    namespace: shop
    resourceVersion: "255"
    uid: 976dd5cf-9e61-41b5-8f17-368a12913970
  kind: Event
  lastTimestamp: "2026-12-25T10:15:08Z"
  message: create Pod orders-db-0 in StatefulSet orders-db successful
  metadata:
    creationTimestamp: "2026-12-25T10:15:08Z"
    name: orders-db.18f477a6aa683070
    namespace: shop
    resourceVersion: "270"
    uid: 762fb531-7732-4441-af9c-95558254fd1b
  reason: SuccessfulCreate
  reportingComponent: statefulset-controller
  reportingInstance: ""
  source:
    component: statefulset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:15:09Z"
  involvedObject:
    apiVersion: apps/v1
    kind: StatefulSet
    name: orders-db
    namespace: shop
    resourceVersion: "274"
    uid: 976dd5cf-9e61-41b5-8f17-368a12913970
  kind: Event
  lastTimestamp: "2026-12-25T10:15:09Z"
  message: create Pod orders-db-1 in StatefulSet orders-db successful
  metadata:
    creationTimestamp: "2026-12-25T10:15:09Z"
    name: orders-db.18f477a6b57e5bc5
    namespace: shop
    resourceVersion: "283"
    uid: 4e9593b1-18fa-4fe6-a67a-1a73894f4f97
  reason: SuccessfulCreate
  reportingComponent: statefulset-controller
  reportingInstance: ""
  source:
    component: statefulset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:15:08Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: search
    namespace: shop
    resourceVersion: "228"
    uid: c15f37ae-3d56-4f60-ad01-77d30a7cc491
  kind: Event
  lastTimestamp: "2026-12-25T10:15:08Z"
  message: Scaled up replica set search-5c4c95c958 from 0 to 2
  metadata:
    creationTimestamp: "2026-12-25T10:15:08Z"
    name: search.18f477a6946395ac
    namespace: shop
    resourceVersion: "240"
    uid: 1a49032b-3fee-4278-8c33-d40f393d5b89
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:15:12Z"
  involvedObject:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    name: search
    namespace: shop
    resourceVersion: "290"
    uid: caac6293-f7a7-4f9f-9fc8-57d829020d44
  kind: Event
  lastTimestamp: "2026-12-25T10:15:12Z"
  message: 'New size: 4; reason: external metric requests_per_second(nil) above target'
  metadata:
    creationTimestamp: "2026-12-25T10:15:12Z"
    name: search.18f477a793ded838
    namespace: shop
    resourceVersion: "328"
    uid: c2827709-8aa9-4fcb-82c8-b521ec54fb65
  reason: SuccessfulRescale
  reportingComponent: horizontal-pod-autoscaler
  reportingInstance: ""
  source:
    component: horizontal-pod-autoscaler
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:15:12Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: search
    namespace: shop
    resourceVersion: "324"
    uid: c15f37ae-3d56-4f60-ad01-77d30a7cc491
  kind: Event
  lastTimestamp: "2026-12-25T10:15:12Z"
  message: Scaled up replica set search-5c4c95c958 from 2 to 4
  metadata:
    creationTimestamp: "2026-12-25T10:15:13Z"
    name: search.18f477a798874d22
    namespace: shop
    resourceVersion: "332"
    uid: b9a146df-cd84-48ed-9a85-425d432f1f5c
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:15:08Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: storefront
    namespace: shop
    resourceVersion: "242"
    uid: add891ca-b4c5-400e-b10c-b06b498eaf25
  kind: Event
  lastTimestamp: "2026-12-25T10:15:08Z"
  message: Scaled up replica set storefront-6b67f9455f from 0 to 1
  metadata:
    creationTimestamp: "2026-12-25T10:15:08Z"
    name: storefront.18f477a6a0531cb4
    namespace: shop
    resourceVersion: "263"
    uid: f4c2cdfa-320e-414f-89de-ba2c102aae64
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:15:12Z"
  involvedObject:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    name: storefront
    namespace: shop
    resourceVersion: "291"
    uid: dcd3ddf2-967f-4621-a5f0-e35af34402af
  kind: Event
  lastTimestamp: "2026-12-25T10:15:12Z"
  message: 'New size: 2; reason: Current number of replicas below Spec.MinReplicas'
  metadata:
    creationTimestamp: "2026-12-25T10:15:12Z"
    name: storefront.18f477a79437247a
    namespace: shop
    resourceVersion: "333"
    uid: c02b8b2f-434c-452c-9acb-762d09a850e8
  reason: SuccessfulRescale
  reportingComponent: horizontal-pod-autoscaler
  reportingInstance: ""
  source:
    component: horizontal-pod-autoscaler
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:15:13Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: storefront
    namespace: shop
    resourceVersion: "325"
    uid: add891ca-b4c5-400e-b10c-b06b498eaf25
  kind: Event
  lastTimestamp: "2026-12-25T10:15:13Z"
  message: Scaled up replica set storefront-6b67f9455f from 1 to 2
  metadata:
    creationTimestamp: "2026-12-25T10:15:13Z"
    name: storefront.18f477a79d4d8319
    namespace: shop
    resourceVersion: "339"
    uid: 1247f441-cffb-4a82-9ab1-1edb90e27b7b
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:15:14Z"
  involvedObject:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    name: storefront
    namespace: shop
    resourceVersion: "326"
    uid: dcd3ddf2-967f-4621-a5f0-e35af34402af
  kind: Event
  lastTimestamp: "2026-12-25T10:15:14Z"
  message: 'New size: 3; reason: external metric requests_per_second(nil) above target'
  metadata:
    creationTimestamp: "2026-12-25T10:15:15Z"
    name: storefront.18f477a812fa6c69
    namespace: shop
    resourceVersion: "363"
    uid: 3e5b8103-234b-4029-882a-5825ca8edc35
  reason: SuccessfulRescale
  reportingComponent: horizontal-pod-autoscaler
  reportingInstance: ""
  source:
    component: horizontal-pod-autoscaler
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:15:15Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: storefront
    namespace: shop
    resourceVersion: "360"
    uid: add891ca-b4c5-400e-b10c-b06b498eaf25
  kind: Event
  lastTimestamp: "2026-12-25T10:15:15Z"
  message: Scaled up replica set storefront-6b67f9455f from 2 to 3
  metadata:
    creationTimestamp: "2026-12-25T10:15:15Z"
    name: storefront.18f477a818526650
    namespace: shop
    resourceVersion: "366"
    uid: 71a1cf4a-81ca-43d2-84a2-e03c22ba82cf
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
kind: List
metadata:
  resourceVersion: ""
