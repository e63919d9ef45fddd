apiVersion: v1
items:
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T12:23:02Z"
    labels:
      kubernetes.io/metadata.name: default
    name: default
    resourceVersion: "25"
    uid: fb2304cb-3cf3-4688-9e97-ceeff3840afd
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T12:23:02Z"
    labels:
      kubernetes.io/metadata.name: kube-node-lease
    name: kube-node-lease
    resourceVersion: "30"
    uid: ec880057-b087-465a-b796-7e8826888eb1
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T12:23:02Z"
    labels:
      kubernetes.io/metadata.name: kube-public
    name: kube-public
    resourceVersion: "12"
    uid: 8c0198ec-600d-4855-9906-b3e300b6b399
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T12:23:02Z"
    labels:
      kubernetes.io/metadata.name: kube-system
    name: kube-system
    resourceVersion: "5"
    uid: 97303e4e-5041-41b0-b1e4-6cd0fbdd5bf0
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    labels:
      kubernetes.io/metadata.name: logging
    name: logging
    resourceVersion: "228"
    uid: ce4aaa1d-a149-4044-8010-2dc3234ab51d
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    labels:
      kubernetes.io/metadata.name: shop
    name: shop
    resourceVersion: "217"
    uid: bace5013-d149-4928-83f8-fe4cb5adbf0e
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    labels:
      kubernetes.io/hostname: batch-0
      pool: batch
      topology.kubernetes.io/zone: a
    name: batch-0
    resourceVersion: "227"
    uid: 1b00837f-5421-45d8-877d-fe83b455e14d
  spec:
    taints:
    - effect: NoSchedule
      key: pool
      value: batch
  status:
    allocatable:
      cpu: "4"
      memory: 16000Mi
      pods: "110"
    capacity:
      cpu: "4"
      memory: 16000Mi
      pods: "110"
    conditions:
    - lastHeartbeatTime: null
      lastTransitionTime: null
      status: "True"
      type: Ready
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: ""
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    labels:
      kubernetes.io/hostname: general-0
      pool: general
      topology.kubernetes.io/zone: a
    name: general-0
    resourceVersion: "219"
    uid: 52df77a2-19b9-4de4-b964-8aa32ba6904a
  spec: {}
  status:
    allocatable:
      cpu: "4"
      memory: 16000Mi
      pods: "110"
    capacity:
      cpu: "4"
      memory: 16000Mi
      pods: "110"
    conditions:
    - lastHeartbeatTime: null
      lastTransitionTime: null
      status: "True"
      type: Ready
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: ""
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    labels:
      kubernetes.io/hostname: general-1
      pool: general
      topology.kubernetes.io/zone: b
    name: general-1
    resourceVersion: "221"
    uid: 597720d6-e86e-407e-a1d8-6d6544832751
  spec: {}
  status:
    allocatable:
      cpu: "4"
      memory: 16000Mi
      pods: "110"
    capacity:
      cpu: "4"
      memory: 16000Mi
      pods: "110"
    conditions:
    - lastHeartbeatTime: null
      lastTransitionTime: null
      status: "True"
      type: Ready
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: ""
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    labels:
      kubernetes.io/hostname: general-2
      pool: general
      topology.kubernetes.io/zone: a
    name: general-2
    resourceVersion: "223"
    uid: b299147d-7735-4f28-9955-6d4a6ceb7d3d
  spec: {}
  status:
    allocatable:
      cpu: "4"
      memory: 16000Mi
      pods: "110"
    capacity:
      cpu: "4"
      memory: 16000Mi
      pods: "110"
    conditions:
    - lastHeartbeatTime: null
      lastTransitionTime: null
      status: "True"
      type: Ready
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: ""
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    labels:
      kubernetes.io/hostname: general-3
      pool: general
      topology.kubernetes.io/zone: b
    name: general-3
    resourceVersion: "225"
    uid: 96491381-8ea5-4fc9-983d-7c89a6155711
  spec: {}
  status:
    allocatable:
      cpu: "4"
      memory: 16000Mi
      pods: "110"
    capacity:
      cpu: "4"
      memory: 16000Mi
      pods: "110"
    conditions:
    - lastHeartbeatTime: null
      lastTransitionTime: null
      status: "True"
      type: Ready
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: ""
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2027-01-02T12:23:04Z"
    generation: 1
    labels:
      app: checkout
      tier: "0"
    name: checkout
    namespace: shop
    resourceVersion: "342"
    uid: cee24f58-6d46-4cc8-8341-448661eb4536
  spec:
    progressDeadlineSeconds: 600
    replicas: 2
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
          resources:
            requests:
              cpu: "1"
              memory: 512Mi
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
    - lastTransitionTime: "2027-01-02T12:23:05Z"
      lastUpdateTime: "2027-01-02T12:23:05Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-02T12:23:04Z"
      lastUpdateTime: "2027-01-02T12:23:05Z"
      message: ReplicaSet "checkout-5f5c4dcd8d" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 2
    replicas: 2
    updatedReplicas: 2
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2027-01-02T12:23:04Z"
    generation: 1
    labels:
      app: feed
      tier: "3"
    name: feed
    namespace: shop
    resourceVersion: "349"
    uid: 10e9c42f-41c7-4160-9c0e-76c1e9e8b2d0
  spec:
    progressDeadlineSeconds: 600
    replicas: 2
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: feed
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: feed
      spec:
        containers:
        - image: app:v1
          imagePullPolicy: IfNotPresent
          name: app
          resources:
            requests:
              cpu: "1"
              memory: 512Mi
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
    - lastTransitionTime: "2027-01-02T12:23:05Z"
      lastUpdateTime: "2027-01-02T12:23:05Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-02T12:23:04Z"
      lastUpdateTime: "2027-01-02T12:23:05Z"
      message: ReplicaSet "feed-7b5974475b" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 2
    replicas: 2
    updatedReplicas: 2
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2027-01-02T12:23:04Z"
    generation: 1
    labels:
      app: reports
      tier: "3"
    name: reports
    namespace: shop
    resourceVersion: "348"
    uid: b401dfa9-f730-4ec7-abb4-f19c14e293bc
  spec:
    progressDeadlineSeconds: 600
    replicas: 3
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: reports
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: reports
      spec:
        containers:
        - image: app:v1
          imagePullPolicy: IfNotPresent
          name: app
          resources:
            requests:
              cpu: "1"
              memory: 512Mi
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        nodeSelector:
          pool: batch
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        tolerations:
        - effect: NoSchedule
          key: pool
          value: batch
  status:
    availableReplicas: 3
    conditions:
    - lastTransitionTime: "2027-01-02T12:23:05Z"
      lastUpdateTime: "2027-01-02T12:23:05Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-02T12:23:04Z"
      lastUpdateTime: "2027-01-02T12:23:05Z"
      message: ReplicaSet "reports-85c4449f9c" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 3
    replicas: 3
    updatedReplicas: 3
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2027-01-02T12:23:04Z"
    generation: 1
    labels:
      app: search
      tier: "1"
    name: search
    namespace: shop
    resourceVersion: "344"
    uid: 65158ff3-367e-404c-bd3f-4d782471fb42
  spec:
    progressDeadlineSeconds: 600
    replicas: 2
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
          resources:
            requests:
              cpu: "1"
              memory: 512Mi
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
    - lastTransitionTime: "2027-01-02T12:23:05Z"
      lastUpdateTime: "2027-01-02T12:23:05Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-02T12:23:04Z"
      lastUpdateTime: "2027-01-02T12:23:05Z"
      message: ReplicaSet "search-5dc4dd847b" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 2
    replicas: 2
    updatedReplicas: 2
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "2"
      deployment.kubernetes.io/max-replicas: "3"
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2027-01-02T12:23:04Z"
    generation: 1
    labels:
      app: checkout
      pod-template-hash: 5f5c4dcd8d
    name: checkout-5f5c4dcd8d
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: checkout
      uid: cee24f58-6d46-4cc8-8341-448661eb4536
    resourceVersion: "336"
    uid: b2869c55-5d38-4280-a467-4385ae7515e1
  spec:
    replicas: 2
    selector:
      matchLabels:
        app: checkout
        pod-template-hash: 5f5c4dcd8d
    template:
      metadata:
        labels:
          app: checkout
          pod-template-hash: 5f5c4dcd8d
      spec:
        containers:
        - image: app:v1
          imagePullPolicy: IfNotPresent
          name: app
          resources:
            requests:
              cpu: "1"
              memory: 512Mi
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 2
    fullyLabeledReplicas: 2
    observedGeneration: 1
    readyReplicas: 2
    replicas: 2
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "2"
      deployment.kubernetes.io/max-replicas: "3"
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2027-01-02T12:23:04Z"
    generation: 1
    labels:
      app: feed
      pod-template-hash: 7b5974475b
    name: feed-7b5974475b
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: feed
      uid: 10e9c42f-41c7-4160-9c0e-76c1e9e8b2d0
    resourceVersion: "347"
    uid: e1321706-f11b-47dd-9fde-a28ff1b32324
  spec:
    replicas: 2
    selector:
      matchLabels:
        app: feed
        pod-template-hash: 7b5974475b
    template:
      metadata:
        labels:
          app: feed
          pod-template-hash: 7b5974475b
      spec:
        containers:
        - image: app:v1
          imagePullPolicy: IfNotPresent
          name: app
          resources:
            requests:
              cpu: "1"
              memory: 512Mi
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 2
    fullyLabeledReplicas: 2
    observedGeneration: 1
    readyReplicas: 2
    replicas: 2
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "3"
      deployment.kubernetes.io/max-replicas: "4"
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2027-01-02T12:23:04Z"
    generation: 1
    labels:
      app: reports
      pod-template-hash: 85c4449f9c
    name: reports-85c4449f9c
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: reports
      uid: b401dfa9-f730-4ec7-abb4-f19c14e293bc
    resourceVersion: "346"
    uid: 6563ccbd-4992-4742-9d3f-0700dbc6feec
  spec:
    replicas: 3
    selector:
      matchLabels:
        app: reports
        pod-template-hash: 85c4449f9c
    template:
      metadata:
        labels:
          app: reports
          pod-template-hash: 85c4449f9c
      spec:
        containers:
        - image: app:v1
          imagePullPolicy: IfNotPresent
          name: app
          resources:
            requests:
              cpu: "1"
              memory: 512Mi
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        nodeSelector:
          pool: batch
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        tolerations:
        - effect: NoSchedule
          key: pool
          value: batch
  status:
    availableReplicas: 3
    fullyLabeledReplicas: 3
    observedGeneration: 1
    readyReplicas: 3
    replicas: 3
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "2"
      deployment.kubernetes.io/max-replicas: "3"
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2027-01-02T12:23:04Z"
    generation: 1
    labels:
      app: search
      pod-template-hash: 5dc4dd847b
    name: search-5dc4dd847b
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: search
      uid: 65158ff3-367e-404c-bd3f-4d782471fb42
    resourceVersion: "339"
    uid: 34c07a8e-737c-4ec6-9d7c-05510041ed7b
  spec:
    replicas: 2
    selector:
      matchLabels:
        app: search
        pod-template-hash: 5dc4dd847b
    template:
      metadata:
        labels:
          app: search
          pod-template-hash: 5dc4dd847b
      spec:
        containers:
        - image: app:v1
          imagePullPolicy: IfNotPresent
          name: app
          resources:
            requests:
              cpu: "1"
              memory: 512Mi
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 2
    fullyLabeledReplicas: 2
    observedGeneration: 1
    readyReplicas: 2
    replicas: 2
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    generateName: logs-
    generation: 1
    labels:
      app: logs
      controller-revision-hash: 76b75fd454
      pod-template-generation: "1"
    name: logs-2s52x
    namespace: logging
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: logs
      uid: c7c631bb-60e7-442d-9338-6c1c5f24f668
    resourceVersion: "252"
    uid: 3f1cb936-b393-4671-815c-975d9529a410
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - general-2
    containers:
    - image: app:v1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        requests:
          cpu: 300m
          memory: 128Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: general-2
    preemptionPolicy: PreemptLowerPriority
    priority: 9000
    priorityClassName: top
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/disk-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/memory-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/pid-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/unschedulable
      operator: Exists
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: app:v1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2027-01-02T12:23:04Z"
    phase: Running
    qosClass: Burstable
    startTime: "2027-01-02T12:23:04Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    generateName: logs-
    generation: 1
    labels:
      app: logs
      controller-revision-hash: 76b75fd454
      pod-template-generation: "1"
    name: logs-2xb62
    namespace: logging
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: logs
      uid: c7c631bb-60e7-442d-9338-6c1c5f24f668
    resourceVersion: "254"
    uid: 627d23cb-f232-498f-8482-3b960d7c7a08
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - batch-0
    containers:
    - image: app:v1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        requests:
          cpu: 300m
          memory: 128Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: batch-0
    preemptionPolicy: PreemptLowerPriority
    priority: 9000
    priorityClassName: top
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/disk-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/memory-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/pid-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/unschedulable
      operator: Exists
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: app:v1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2027-01-02T12:23:04Z"
    phase: Running
    qosClass: Burstable
    startTime: "2027-01-02T12:23:04Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    generateName: logs-
    generation: 1
    labels:
      app: logs
      controller-revision-hash: 76b75fd454
      pod-template-generation: "1"
    name: logs-42gn7
    namespace: logging
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: logs
      uid: c7c631bb-60e7-442d-9338-6c1c5f24f668
    resourceVersion: "253"
    uid: 8670e9be-4426-4135-b2f8-2d47873a97b8
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - general-0
    containers:
    - image: app:v1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        requests:
          cpu: 300m
          memory: 128Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: general-0
    preemptionPolicy: PreemptLowerPriority
    priority: 9000
    priorityClassName: top
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/disk-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/memory-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/pid-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/unschedulable
      operator: Exists
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: app:v1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2027-01-02T12:23:04Z"
    phase: Running
    qosClass: Burstable
    startTime: "2027-01-02T12:23:04Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    generateName: logs-
    generation: 1
    labels:
      app: logs
      controller-revision-hash: 76b75fd454
      pod-template-generation: "1"
    name: logs-j9wm9
    namespace: logging
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: logs
      uid: c7c631bb-60e7-442d-9338-6c1c5f24f668
    resourceVersion: "251"
    uid: 94d1072c-9168-4adc-a422-004936d3adf3
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - general-1
    containers:
    - image: app:v1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        requests:
          cpu: 300m
          memory: 128Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: general-1
    preemptionPolicy: PreemptLowerPriority
    priority: 9000
    priorityClassName: top
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/disk-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/memory-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/pid-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/unschedulable
      operator: Exists
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: app:v1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2027-01-02T12:23:04Z"
    phase: Running
    qosClass: Burstable
    startTime: "2027-01-02T12:23:04Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    generateName: logs-
    generation: 1
    labels:
      app: logs
      controller-revision-hash: 76b75fd454
      pod-template-generation: "1"
    name: logs-sk75k
    namespace: logging
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: logs
      uid: c7c631bb-60e7-442d-9338-6c1c5f24f668
    resourceVersion: "260"
    uid: 2322bde1-5ce0-4179-b21b-c53d513fcbcb
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - general-3
    containers:
    - image: app:v1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        requests:
          cpu: 300m
          memory: 128Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: general-3
    preemptionPolicy: PreemptLowerPriority
    priority: 9000
    priorityClassName: top
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/disk-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/memory-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/pid-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/unschedulable
      operator: Exists
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: app:v1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2027-01-02T12:23:04Z"
    phase: Running
    qosClass: Burstable
    startTime: "2027-01-02T12:23:04Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    generateName: checkout-5f5c4dcd8d-
    generation: 1
    labels:
      app: checkout
      pod-template-hash: 5f5c4dcd8d
    name: checkout-5f5c4dcd8d-4mjt4
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: checkout-5f5c4dcd8d
      uid: b2869c55-5d38-4280-a467-4385ae7515e1
    resourceVersion: "285"
    uid: 929fb48f-a3ec-4488-b053-4dfac97db930
  spec:
    containers:
    - image: app:v1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        requests:
          cpu: "1"
          memory: 512Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: general-2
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
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: app:v1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2027-01-02T12:23:04Z"
    phase: Running
    qosClass: Burstable
    startTime: "2027-01-02T12:23:04Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    generateName: checkout-5f5c4dcd8d-
    generation: 1
    labels:
      app: checkout
      pod-template-hash: 5f5c4dcd8d
    name: checkout-5f5c4dcd8d-tgtbb
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: checkout-5f5c4dcd8d
      uid: b2869c55-5d38-4280-a467-4385ae7515e1
    resourceVersion: "296"
    uid: d0c17cab-66eb-47bf-b751-64a82f3b1a02
  spec:
    containers:
    - image: app:v1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        requests:
          cpu: "1"
          memory: 512Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: general-3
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
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: app:v1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2027-01-02T12:23:04Z"
    phase: Running
    qosClass: Burstable
    startTime: "2027-01-02T12:23:04Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    generateName: feed-7b5974475b-
    generation: 1
    labels:
      app: feed
      pod-template-hash: 7b5974475b
    name: feed-7b5974475b-q6q8f
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: feed-7b5974475b
      uid: e1321706-f11b-47dd-9fde-a28ff1b32324
    resourceVersion: "315"
    uid: 898013e8-da49-4472-b7e2-ffda7040c042
  spec:
    containers:
    - image: app:v1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        requests:
          cpu: "1"
          memory: 512Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: general-0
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
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: app:v1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2027-01-02T12:23:04Z"
    phase: Running
    qosClass: Burstable
    startTime: "2027-01-02T12:23:04Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    generateName: feed-7b5974475b-
    generation: 1
    labels:
      app: feed
      pod-template-hash: 7b5974475b
    name: feed-7b5974475b-thdsk
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: feed-7b5974475b
      uid: e1321706-f11b-47dd-9fde-a28ff1b32324
    resourceVersion: "327"
    uid: 1f54bd76-a1fd-4832-8ad4-309c4179bd15
  spec:
    containers:
    - image: app:v1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        requests:
          cpu: "1"
          memory: 512Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: general-1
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
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: app:v1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2027-01-02T12:23:04Z"
    phase: Running
    qosClass: Burstable
    startTime: "2027-01-02T12:23:04Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    generateName: reports-85c4449f9c-
    generation: 1
    labels:
      app: reports
      pod-template-hash: 85c4449f9c
    name: reports-85c4449f9c-jfzbx
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: reports-85c4449f9c
      uid: 6563ccbd-4992-4742-9d3f-0700dbc6feec
    resourceVersion: "331"
    uid: 0c8221bd-465c-45e3-8326-129b49e64a29
  spec:
    containers:
    - image: app:v1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        requests:
          cpu: "1"
          memory: 512Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: batch-0
    nodeSelector:
      pool: batch
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoSchedule
      key: pool
      value: batch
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
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: app:v1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2027-01-02T12:23:04Z"
    phase: Running
    qosClass: Burstable
    startTime: "2027-01-02T12:23:04Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    generateName: reports-85c4449f9c-
    generation: 1
    labels:
      app: reports
      pod-template-hash: 85c4449f9c
    name: reports-85c4449f9c-k6wk4
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: reports-85c4449f9c
      uid: 6563ccbd-4992-4742-9d3f-0700dbc6feec
    resourceVersion: "326"
    uid: 4e9f110e-74b0-4799-a384-148cf7bf6df4
  spec:
    containers:
    - image: app:v1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        requests:
          cpu: "1"
          memory: 512Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: batch-0
    nodeSelector:
      pool: batch
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoSchedule
      key: pool
      value: batch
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
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: app:v1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2027-01-02T12:23:04Z"
    phase: Running
    qosClass: Burstable
    startTime: "2027-01-02T12:23:04Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    generateName: reports-85c4449f9c-
    generation: 1
    labels:
      app: reports
      pod-template-hash: 85c4449f9c
    name: reports-85c4449f9c-k7cqg
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: reports-85c4449f9c
      uid: 6563ccbd-4992-4742-9d3f-0700dbc6feec
    resourceVersion: "328"
    uid: 4de5b2f4-4ced-4138-9b84-44e3756274cd
  spec:
    containers:
    - image: app:v1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        requests:
          cpu: "1"
          memory: 512Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: batch-0
    nodeSelector:
      pool: batch
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoSchedule
      key: pool
      value: batch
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
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: app:v1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2027-01-02T12:23:04Z"
    phase: Running
    qosClass: Burstable
    startTime: "2027-01-02T12:23:04Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    generateName: search-5dc4dd847b-
    generation: 1
    labels:
      app: search
      pod-template-hash: 5dc4dd847b
    name: search-5dc4dd847b-gwkpn
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: search-5dc4dd847b
      uid: 34c07a8e-737c-4ec6-9d7c-05510041ed7b
    resourceVersion: "306"
    uid: 32f9331a-5624-4340-b6c1-e81225b024c9
  spec:
    containers:
    - image: app:v1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        requests:
          cpu: "1"
          memory: 512Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: general-0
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
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: app:v1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2027-01-02T12:23:04Z"
    phase: Running
    qosClass: Burstable
    startTime: "2027-01-02T12:23:04Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T12:23:04Z"
    generateName: search-5dc4dd847b-
    generation: 1
    labels:
      app: search
      pod-template-hash: 5dc4dd847b
    name: search-5dc4dd847b-ssw6l
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: search-5dc4dd847b
      uid: 34c07a8e-737c-4ec6-9d7c-05510041ed7b
    resourceVersion: "295"
    uid: 9622494c-67d2-44d9-b028-e550523ffc07
  spec:
    containers:
    - image: app:v1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        requests:
          cpu: "1"
          memory: 512Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: general-1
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
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-02T12:23:04Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: app:v1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2027-01-02T12:23:04Z"
    phase: Running
    qosClass: Burstable
    startTime: "2027-01-02T12:23:04Z"
kind: List
metadata:
  resourceVersion: ""
