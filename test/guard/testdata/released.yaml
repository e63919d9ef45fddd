# The guard that took every ServiceScale as a parameter, with its rules and expressions cut down.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: servicescale-guard, labels: {app.kubernetes.io/part-of: servicescale}}
spec:
  failurePolicy: Ignore
  paramKind: {apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale}
  matchConstraints:
    resourceRules:
    - {operations: [UPDATE], apiGroups: [apps], apiVersions: ["*"], resources: [deployments, deployments/scale]}
    objectSelector:
      matchExpressions:
      - {key: pod-template-hash, operator: DoesNotExist}
  matchConditions:
  - {name: targets-this-workload, expression: params.spec.targetRef.name == request.name}
  validations:
  - expression: object.spec.replicas == oldObject.spec.replicas
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: servicescale-guard, labels: {app.kubernetes.io/part-of: servicescale}}
spec:
  policyName: servicescale-guard
  validationActions: [Deny, Audit]
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  matchResources:
    resourceRules:
    - {operations: [UPDATE], apiGroups: ["*"], apiVersions: ["*"], resources: ["*"]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: servicescale-guard-scale, labels: {app.kubernetes.io/part-of: servicescale}}
spec:
  policyName: servicescale-guard
  validationActions: [Deny, Audit]
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  matchResources:
    resourceRules:
    - {operations: [UPDATE], apiGroups: ["*"], apiVersions: ["*"], resources: ["*/scale"]}
