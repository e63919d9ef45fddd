# A capture of a real control plane and Helm 3, made by "make incident". Someone scaled catalog
# to 20, and the next upgrade reset it to its chart's 3. Pod readiness is simulated.
apiVersion: v1
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "2"
      meta.helm.sh/release-name: shop
      meta.helm.sh/release-namespace: shop
    creationTimestamp: "2026-12-29T12:18:26Z"
    generation: 3
    labels:
      app: catalog
      app.kubernetes.io/managed-by: Helm
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:meta.helm.sh/release-name: {}
            f:meta.helm.sh/release-namespace: {}
          f:labels:
            .: {}
            f:app: {}
            f:app.kubernetes.io/managed-by: {}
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
                k:{"name":"catalog"}:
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
      manager: helm
      operation: Update
      time: "2026-12-29T12:19:49Z"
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
      time: "2026-12-29T12:19:49Z"
    name: catalog
    namespace: shop
    resourceVersion: "447"
    uid: 44eab03d-dccc-44a9-bec7-f5a36023100c
  spec:
    progressDeadlineSeconds: 600
    replicas: 3
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: catalog
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: catalog
      spec:
        containers:
        - image: shop/catalog:5.2.1
          imagePullPolicy: IfNotPresent
          name: catalog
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
    - lastTransitionTime: "2026-12-29T12:19:09Z"
      lastUpdateTime: "2026-12-29T12:19:09Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T12:18:26Z"
      lastUpdateTime: "2026-12-29T12:19:49Z"
      message: ReplicaSet "catalog-5dd67ff8f6" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 3
    readyReplicas: 3
    replicas: 3
    updatedReplicas: 3
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"labels":{"app":"storefront"},"name":"storefront","namespace":"shop"},"spec":{"replicas":1,"selector":{"matchLabels":{"app":"storefront"}},"strategy":{"rollingUpdate":{"maxSurge":1,"maxUnavailable":0}},"template":{"metadata":{"labels":{"app":"storefront"}},"spec":{"containers":[{"image":"shop/storefront:7.0.3","name":"storefront"}]}}}}
    creationTimestamp: "2026-12-29T12:20:31Z"
    generation: 1
    labels:
      app: storefront
    managedFields:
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
      time: "2026-12-29T12:20:31Z"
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
      time: "2026-12-29T12:20:31Z"
    name: storefront
    namespace: shop
    resourceVersion: "467"
    uid: 43b64c96-2d0f-4022-8955-dbc7d7e9227c
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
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
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-12-29T12:20:31Z"
      lastUpdateTime: "2026-12-29T12:20:31Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T12:20:31Z"
      lastUpdateTime: "2026-12-29T12:20:31Z"
      message: ReplicaSet "storefront-6b67f9455f" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "3"
      deployment.kubernetes.io/max-replicas: "4"
      deployment.kubernetes.io/revision: "2"
      meta.helm.sh/release-name: shop
      meta.helm.sh/release-namespace: shop
    creationTimestamp: "2026-12-29T12:19:49Z"
    generation: 3
    labels:
      app: catalog
      pod-template-hash: 5dd67ff8f6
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
            f:meta.helm.sh/release-name: {}
            f:meta.helm.sh/release-namespace: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"44eab03d-dccc-44a9-bec7-f5a36023100c"}: {}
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
                k:{"name":"catalog"}:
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
      time: "2026-12-29T12:19:49Z"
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
      time: "2026-12-29T12:19:49Z"
    name: catalog-5dd67ff8f6
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: catalog
      uid: 44eab03d-dccc-44a9-bec7-f5a36023100c
    resourceVersion: "438"
    uid: 73ed3166-1931-4234-be69-9e685d891942
  spec:
    replicas: 3
    selector:
      matchLabels:
        app: catalog
        pod-template-hash: 5dd67ff8f6
    template:
      metadata:
        labels:
          app: catalog
          pod-template-hash: 5dd67ff8f6
      spec:
        containers:
        - image: shop/catalog:5.2.1
          imagePullPolicy: IfNotPresent
          name: catalog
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
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "3"
      deployment.kubernetes.io/max-replicas: "4"
      deployment.kubernetes.io/revision: "1"
      meta.helm.sh/release-name: shop
      meta.helm.sh/release-namespace: shop
    creationTimestamp: "2026-12-29T12:18:26Z"
    generation: 6
    labels:
      app: catalog
      pod-template-hash: 954d5dbf7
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
            f:meta.helm.sh/release-name: {}
            f:meta.helm.sh/release-namespace: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"44eab03d-dccc-44a9-bec7-f5a36023100c"}: {}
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
                k:{"name":"catalog"}:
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
      time: "2026-12-29T12:19:49Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:observedGeneration: {}
          f:replicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-29T12:19:49Z"
    name: catalog-954d5dbf7
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: catalog
      uid: 44eab03d-dccc-44a9-bec7-f5a36023100c
    resourceVersion: "446"
    uid: 4fb51aeb-abc6-4b1a-b177-58085779cf3d
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: catalog
        pod-template-hash: 954d5dbf7
    template:
      metadata:
        labels:
          app: catalog
          pod-template-hash: 954d5dbf7
      spec:
        containers:
        - image: shop/catalog:5.2.0
          imagePullPolicy: IfNotPresent
          name: catalog
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    observedGeneration: 6
    replicas: 0
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "1"
      deployment.kubernetes.io/max-replicas: "2"
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-29T12:20:31Z"
    generation: 1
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
            k:{"uid":"43b64c96-2d0f-4022-8955-dbc7d7e9227c"}: {}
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
      time: "2026-12-29T12:20:31Z"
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
      time: "2026-12-29T12:20:31Z"
    name: storefront-6b67f9455f
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: storefront
      uid: 43b64c96-2d0f-4022-8955-dbc7d7e9227c
    resourceVersion: "466"
    uid: 894a1986-fef8-4de1-802d-cf83ecc19555
  spec:
    replicas: 1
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
    availableReplicas: 1
    fullyLabeledReplicas: 1
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
- apiVersion: v1
  data:
    release: SDRzSUFBQUFBQUFDLzVTVVgyL2JOaFRGdndyQnZTcU9KTmRKVGFBUGtUc3JjcGNZVFJ6clQxME1GRWxMVENpU0VHbkZmK0R2UGxDWjNhNVlVZlJOSXU4NVBMejRYUjZneEEyRENKcGFhZWhCTHRjS29nTmM4OWJZdnluVFF1MFloUWlHZm5oMUVZUVg0WGdSaENoNGo4S3J3WFh3M2g5ZnZ4dU9DK2hCZ1g5VFFKbGd0aS90Znd4cHViWmNTWWhnSW8zRlFnQ2lHdTJLb0FlTnhYWmpYTkNOWnExaGxGRjQ5Q0NwY1d0ZDRJWlpUTEhGN3Z1L1YrcFlhOTVzZzRFLzhLRUhzZWJMODJJWE9oK2h5QXRFY2lPRUJ5MXJ0TUNXR1lpK25NM09pNWNFV3l4VU5kamhScmprL2FFd3p5SzliSlk3RW9xdWZGWlZua1d2WkRjTzd6N3JGcWVqbHptUC9peXl5SlJEWVl0MDVFK2FRTkI0K3BKbkQvV2NSOWRsTTdYRlFsVjVPUFh6ZE5zVnU5ZXFqS2U4U0xkN3QrLzg1ang2ZHZWbFBKYnJ6UDlFaHBISTkrcFRNb24yUmJvVitmQ2hJOCtxWW1GUTAvaGVMWDZoVHlhUlg2VEJheGxQL1dMaGZHNnFKUDRoMXk4OWJxcms5djYxU08rdWtsdjdYSVlqUDAvRnBzaG1UbE95Y0ZTWDZkTlZFdC9YTko2YU1pUW1pWVhOVXlybS9JYVRzTzdJWkh6Mm5FdDduVXhHYVo1dWd5SzcyOUJUVDNrMFhqL094dGxiN2oyOW5kVTBYa3EyVUJVYnpyb3kzdXF5b1VzU1A5UTBmbkpaYko3VkM1ck5wT3ZyM2VOclZhYlRkOHQwVk5ObXF0MjlTbGYzTVJxdlA2c3F1WjBKRW05MUhrNzNjMzZ6bjFRZlBzRGpWdzkyV0d3Y0NtOXNHRkt6QnAvKzFseWN0aHlMU3E1NTVRRDhodHhvRUE1OEIxaURKVjh6WXlHQ0Z4Y1hLL2tIZUZTYmxqQUVIS2FYLzQvWFNuNURGUUdzdGJuc2dwVjg0WklpOExHZnRZWkp1NUluK2hFNE9GNFIrTmZGQXdLWFRCZ0VEbGpyOC9MeHVKSkdNNEpXRWdEREJDTld0UWdjR214Si9kZlBGQUNjVXZZNkFMNDdWZnhjQkVCL0ZEZ1FKUzNta3JVR2dTOC81dVFOcmhnQ3EzNXFUMDFBZmZ0VzhQaTFkeksyeFpaVk93UU9yUktDeStwSlV4ZkhKZDgrYmxybkVIaWd3ZHNuaVR2TUJTNEZROEIvQzlJeUxUakJCb0hoU243L01BUmVQK1ZHWTNKK040Ny9CQUFBLy8raFZ6eitHZ1VBQUE9PQ==
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-29T12:18:26Z"
    labels:
      modifiedAt: "1798546708"
      name: shop
      owner: helm
      status: superseded
      version: "1"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:release: {}
        f:metadata:
          f:labels:
            .: {}
            f:modifiedAt: {}
            f:name: {}
            f:owner: {}
            f:status: {}
            f:version: {}
        f:type: {}
      manager: Helm
      operation: Update
      time: "2026-12-29T12:19:51Z"
    name: sh.helm.release.v1.shop.v1
    namespace: shop
    resourceVersion: "448"
    uid: 8d6d712b-8874-458c-ab0b-d121b6a940c3
  type: helm.sh/release.v1
- apiVersion: v1
  data:
    release: SDRzSUFBQUFBQUFDLzRTVVgzUGFPQlRGdjRwRysrb1Eyd1FTYTZZUE1WMGM2Q1pNRThCL1NtZEhsb1d0UkpZMGxqRC9odSsrSTJlaDNjNjJmYk9sZTg0OXV2T1RqbERnbWtJRWRTVVZkQ0FUYXduUkVhNVpvODNmQlZWYzdta0JFZlJkZjNqbCtWZCtNUGQ4NU4waGY5aTc5ZTdjNFBhbUgyVFFnUnovVWhDZ202RG4zZHdOL0x1YndkQUtDc3FwNlVxN0gwMGFwZ3lUQWlLNFVHV0RDd3FJckpVdGdnN1VCcHVOaGdoZVdwd2NTQ3JjR0J1M3BnWVgyR0Q3L2Q4RHRiVFI3NlpleisyNTBJRllzZVZsc2ZXdEQ1ZmtEU0t4NGR5Qmh0YUtZME0xUkY4dVpwZkZhNElONXJMczdYSE5iZTZ1S1V5VFVDM3I1Wjc0dk0xZlpaa200WmJzQS8veHMycHdQSGlic2ZEUExBbDEzdWNtaXdmdXFQWjRFWTNmMHVTNW1ySHdOcS9ISnB2TE12WEhiaHJ2Mm15L0xmTm96TEo0ZDdENzFtL0d3bGRibjBlQldDZnVKOUlQZVhxUW55YWo4SkRGTzU3Mm4xdnlLa3ZxZTFVUlBjbjViL1NUVWVobXNiZk5vN0diemEzUGZUbUpmc2oxVzQvN2N2THd0TTNpeCtIa3diem0vc0JOWTc3SmtxblY1TlFmVkhtOEdFNmlwNnFJeGpyM2laNUUzS1J4d1dmc25oRy9hc2tvdUhqT2hMbWRqQVp4R3UrOExIbmNGT2Vac2pCWXYweUQ1RDMzb1hpWVZrVzBGSFF1UzlxZnRubTBVM2xkTEVuMFhCWFJ3bVl4YVZMTmkyUXE3RndmWDdabEhvOXZsdkdnS3VxeHN1ZktiZDNITUZoL2x1WGtZY3BKdEZPcFB6N00yUDFoVkg3NEFFOWZIZGhpdnJFb3ZMT2hTVVZyZlA1Yk0zN2VzaXhLc1dhbEJmQWJjb09lMy9Nc1lEVVdiRTIxZ1FoZVhWMnR4Qi9nUlc0YVFoR3dtRjcvUDE0cjhRMVZCTEJTK3JyMVZ1S05pUUtCajkwMXFLa3dLM0dtSDRHajVSV0JmMTBjd0hGT3VVYmdpSlc2TEo5T0s2RVZKV2dsQU5DVVUySmtnOEN4eG9aVWYvMU1BY0E1WmFjRDRMdXUvT2NpQUxwVzRFaWtNSmdKMm1nRXZ2eVlrOVc0cEFpc3VsdDdIZ0xxeHJlQ3A2K2RrellOTnJUY0kzQnNKT2RNbEF0VjJEZzIrZTVsMDFnSHp3RTEzaTBFYmpIak9PY1VBZmM5U0VNVlp3UnJCUG9yOGYzRDREdmRMZGNLazh1N2Nmb25BQUQvLzV3VW9HVVlCUUFB
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-29T12:19:49Z"
    labels:
      modifiedAt: "1798546708"
      name: shop
      owner: helm
      status: deployed
      version: "2"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:release: {}
        f:metadata:
          f:labels:
            .: {}
            f:modifiedAt: {}
            f:name: {}
            f:owner: {}
            f:status: {}
            f:version: {}
        f:type: {}
      manager: Helm
      operation: Update
      time: "2026-12-29T12:19:51Z"
    name: sh.helm.release.v1.shop.v2
    namespace: shop
    resourceVersion: "449"
    uid: c7a3efe7-f0ad-4fa6-85ee-63684cf9a954
  type: helm.sh/release.v1
kind: List
metadata:
  resourceVersion: ""
---
apiVersion: v1
items:
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-29T12:18:26Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: catalog
    namespace: shop
    resourceVersion: "209"
    uid: 44eab03d-dccc-44a9-bec7-f5a36023100c
  kind: Event
  lastTimestamp: "2026-12-29T12:18:26Z"
  message: Scaled up replica set catalog-954d5dbf7 from 0 to 3
  metadata:
    creationTimestamp: "2026-12-29T12:18:26Z"
    name: catalog.18f5b8b361e4f444
    namespace: shop
    resourceVersion: "211"
    uid: ac3881b9-7a20-4108-90f5-8ed50cdeefc0
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-29T12:19:08Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: catalog
    namespace: shop
    resourceVersion: "238"
    uid: 44eab03d-dccc-44a9-bec7-f5a36023100c
  kind: Event
  lastTimestamp: "2026-12-29T12:19:08Z"
  message: Scaled up replica set catalog-954d5dbf7 from 3 to 20
  metadata:
    creationTimestamp: "2026-12-29T12:19:08Z"
    name: catalog.18f5b8bd2f20a218
    namespace: shop
    resourceVersion: "240"
    uid: 5ae32591-e1e1-4a2a-ba79-b716bdff806f
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-29T12:19:49Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: catalog
    namespace: shop
    resourceVersion: "327"
    uid: 44eab03d-dccc-44a9-bec7-f5a36023100c
  kind: Event
  lastTimestamp: "2026-12-29T12:19:49Z"
  message: Scaled down replica set catalog-954d5dbf7 from 20 to 3
  metadata:
    creationTimestamp: "2026-12-29T12:19:49Z"
    name: catalog.18f5b8c693d98159
    namespace: shop
    resourceVersion: "348"
    uid: a1bea26d-5415-4bfa-a50e-f3794cba4b72
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-29T12:19:49Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: catalog
    namespace: shop
    resourceVersion: "332"
    uid: 44eab03d-dccc-44a9-bec7-f5a36023100c
  kind: Event
  lastTimestamp: "2026-12-29T12:19:49Z"
  message: Scaled up replica set catalog-5dd67ff8f6 from 0 to 1
  metadata:
    creationTimestamp: "2026-12-29T12:19:49Z"
    name: catalog.18f5b8c6954d9927
    namespace: shop
    resourceVersion: "360"
    uid: 81c1ef5e-d86b-4b48-aacb-7a60ae899076
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-29T12:19:49Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: catalog
    namespace: shop
    resourceVersion: "385"
    uid: 44eab03d-dccc-44a9-bec7-f5a36023100c
  kind: Event
  lastTimestamp: "2026-12-29T12:19:49Z"
  message: Scaled down replica set catalog-954d5dbf7 from 3 to 2
  metadata:
    creationTimestamp: "2026-12-29T12:19:49Z"
    name: catalog.18f5b8c698255700
    namespace: shop
    resourceVersion: "403"
    uid: 3ce5bbd7-936a-4d7f-8813-77665b5783ad
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-29T12:19:49Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: catalog
    namespace: shop
    resourceVersion: "404"
    uid: 44eab03d-dccc-44a9-bec7-f5a36023100c
  kind: Event
  lastTimestamp: "2026-12-29T12:19:49Z"
  message: Scaled up replica set catalog-5dd67ff8f6 from 1 to 2
  metadata:
    creationTimestamp: "2026-12-29T12:19:49Z"
    name: catalog.18f5b8c6989f292d
    namespace: shop
    resourceVersion: "409"
    uid: 2971be9d-75f6-43aa-b2a3-f31e5ad82372
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-29T12:19:49Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: catalog
    namespace: shop
    resourceVersion: "418"
    uid: 44eab03d-dccc-44a9-bec7-f5a36023100c
  kind: Event
  lastTimestamp: "2026-12-29T12:19:49Z"
  message: Scaled down replica set catalog-954d5dbf7 from 2 to 1
  metadata:
    creationTimestamp: "2026-12-29T12:19:49Z"
    name: catalog.18f5b8c69a027fe4
    namespace: shop
    resourceVersion: "421"
    uid: 0b20f405-b0ad-488a-8d0f-bf329ad8c370
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-29T12:19:49Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: catalog
    namespace: shop
    resourceVersion: "423"
    uid: 44eab03d-dccc-44a9-bec7-f5a36023100c
  kind: Event
  lastTimestamp: "2026-12-29T12:19:49Z"
  message: Scaled up replica set catalog-5dd67ff8f6 from 2 to 3
  metadata:
    creationTimestamp: "2026-12-29T12:19:49Z"
    name: catalog.18f5b8c69a82fa14
    namespace: shop
    resourceVersion: "430"
    uid: 893b96e3-6755-4c4f-9d6f-15279ed11650
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-29T12:19:49Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: catalog
    namespace: shop
    resourceVersion: "432"
    uid: 44eab03d-dccc-44a9-bec7-f5a36023100c
  kind: Event
  lastTimestamp: "2026-12-29T12:19:49Z"
  message: Scaled down replica set catalog-954d5dbf7 from 1 to 0
  metadata:
    creationTimestamp: "2026-12-29T12:19:49Z"
    name: catalog.18f5b8c69b74e304
    namespace: shop
    resourceVersion: "440"
    uid: 00988c4d-b39e-4c40-9f6d-136a75ae5947
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-29T12:20:31Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: storefront
    namespace: shop
    resourceVersion: "454"
    uid: 43b64c96-2d0f-4022-8955-dbc7d7e9227c
  kind: Event
  lastTimestamp: "2026-12-29T12:20:31Z"
  message: Scaled up replica set storefront-6b67f9455f from 0 to 1
  metadata:
    creationTimestamp: "2026-12-29T12:20:31Z"
    name: storefront.18f5b8d063aaeac6
    namespace: shop
    resourceVersion: "457"
    uid: 53738853-0b70-4301-be07-19ab61465447
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
kind: List
metadata:
  resourceVersion: ""
