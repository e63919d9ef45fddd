apiVersion: v1
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: shop:apps/Deployment:shop/web
      kubectl.kubernetes.io/last-applied-configuration: '{"spec": {"replicas": 2}}'
    creationTimestamp: '2026-12-01T00:00:00Z'
    generation: 1
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:replicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: scale
    name: web
    namespace: shop
    uid: uid-web
  spec:
    replicas: 4
    selector:
      matchLabels:
        app: web
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - image: web:1
          name: c
          resources:
            requests:
              cpu: '1'
  status:
    availableReplicas: 4
    observedGeneration: 1
    readyReplicas: 4
    replicas: 4
    updatedReplicas: 4
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: '4'
      deployment.kubernetes.io/max-replicas: '5'
    creationTimestamp: '2026-12-01T00:00:00Z'
    generation: 1
    labels:
      app: web
      pod-template-hash: aaa
    name: web-aaa
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: Deployment
      name: web
      uid: uid-web
    uid: uid-web-aaa
  spec:
    replicas: 4
    selector:
      matchLabels:
        app: web
        pod-template-hash: aaa
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: aaa
      spec:
        containers:
        - image: web:1
          name: c
          resources:
            requests:
              cpu: '1'
  status:
    availableReplicas: 4
    observedGeneration: 1
    readyReplicas: 4
    replicas: 4
    updatedReplicas: 4
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata:
    name: web
    namespace: shop
    uid: 5d0f6c1e-7a52-4b0e-9a53-2f4c8f0d1b77
  spec:
    maxReplicas: 10
    minReplicas: 2
    scaleTargetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: web
  status:
    currentReplicas: 4
    desiredReplicas: 4
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata:
    name: shop
    namespace: argocd
  spec:
    ignoreDifferences:
    - group: apps
      jsonPointers:
      - /spec/replicas
      kind: Deployment
      name: '*'
    syncPolicy:
      automated:
        selfHeal: true
      syncOptions:
      - RespectIgnoreDifferences=true
kind: List
