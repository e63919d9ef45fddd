apiVersion: v1
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    creationTimestamp: "2027-01-02T12:23:13Z"
    generation: 1
    labels:
      app: checkout
      tier: "0"
    name: checkout
    namespace: shop
    resourceVersion: "204"
    uid: 9084fbe3-1d23-4c5a-b350-cc550a3ce6d2
  spec:
    progressDeadlineSeconds: 600
    replicas: 10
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
  status: {}
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    creationTimestamp: "2027-01-02T12:23:13Z"
    generation: 1
    labels:
      app: feed
      tier: "3"
    name: feed
    namespace: shop
    resourceVersion: "206"
    uid: 8bd63deb-b0f6-48f2-92a0-017436963e72
  spec:
    progressDeadlineSeconds: 600
    replicas: 5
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
  status: {}
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    creationTimestamp: "2027-01-02T12:23:13Z"
    generation: 1
    labels:
      app: search
      tier: "1"
    name: search
    namespace: shop
    resourceVersion: "205"
    uid: 511c0dad-c74b-440e-9edc-02b502ba7be5
  spec:
    progressDeadlineSeconds: 600
    replicas: 7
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
  status: {}
kind: List
metadata:
  resourceVersion: ""
