# Only what scaling touches in OpenKruise's CloneSet. With no conversion webhook,
# a partition stays where it was written: updateStrategy.partition in v1alpha1,
# updateStrategy.rollingUpdate.partition in v1beta1.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clonesets.apps.kruise.io
spec:
  group: apps.kruise.io
  scope: Namespaced
  names: {kind: CloneSet, plural: clonesets}
  versions:
  - &version
    name: v1alpha1
    served: true
    storage: false
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas, labelSelectorPath: .status.labelSelector}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              replicas: {type: integer, format: int32, minimum: 0}
          status:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              observedGeneration: {type: integer, format: int64}
  - <<: *version
    name: v1beta1
    storage: true
