# Each $NAME is replaced with a JSON value, and every object is given a label.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: servicescale-break-glass
rules:
- {apiGroups: [servicescale.dev], resources: [servicescales], verbs: [bypass]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: servicescale-guard
spec:
  # With Fail, a missing CRD would refuse every write of these kinds, even under Warn.
  failurePolicy: Ignore
  # Only the ServiceScale knows that it is suspended. A mark on the workload would go stale.
  paramKind: {apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale}
  # The server converts the object anew for each parameter, and only selectors and rules spare it that.
  matchConstraints:
    resourceRules: $RULES
    objectSelector:
      matchExpressions:
      - {key: pod-template-hash, operator: DoesNotExist}
      - {key: rollouts-pod-template-hash, operator: DoesNotExist}
  matchConditions:
  # Every condition runs for every parameter, so there is one, and it compares names first.
  - name: targets-this-workload
    expression: >-
      params.spec.targetRef.name == request.name &&
      params.spec.targetRef.kind.lowerAscii() + 's' == request.resource.resource &&
      params.spec.targetRef.apiVersion.startsWith(request.resource.group == '' ? 'v1' : request.resource.group + '/')
  variables:
  - name: viaScale
    expression: request.?subResource.orValue('') == 'scale'
  # A Scale leaves out a count of 0, and a workload without one runs 1.
  - name: from
    expression: "oldObject.spec.?replicas.orValue(variables.viaScale ? 0 : 1)"
  - name: to
    expression: "object.spec.?replicas.orValue(variables.viaScale ? 0 : 1)"
  - name: manager
    expression: request.options.?fieldManager.orValue('')
  - name: conditions
    expression: params.?status.?conditions.orValue([])
  - name: inCharge
    expression: >-
      !params.spec.?suspend.orValue(false) && !has(params.metadata.deletionTimestamp) &&
      params.?status.?desiredReplicas.hasValue() &&
      !variables.conditions.exists(c, c.reason in $IDLE_REASONS) &&
      !variables.conditions.exists(c, c.type == 'AtRest' && c.?observedGeneration.orValue(0) == params.metadata.generation)
  # Controllers name no field manager in the request. The server takes it from their
  # user agent, and has already made it the owner of a count that changes.
  - name: byOwnController
    expression: >-
      object.metadata.?ownerReferences.orValue([]).exists(o, o.?controller.orValue(false)) ||
      object.metadata.?managedFields.orValue([]).exists(m,
      m.manager in ['rollouts-controller', 'kruise-manager', 'flagger'] && m.?fieldsV1['f:spec']['f:replicas'].hasValue())
  - name: namedAsAutoscaler
    expression: >-
      request.userInfo.username in ['system:kube-controller-manager', 'system:serviceaccount:kube-system:horizontal-pod-autoscaler'] ||
      request.userInfo.username.endsWith(':keda-operator')
  - name: autoscaled
    expression: variables.conditions.exists(c, c.type == 'Autoscaled')
  # Under any other name, an autoscaler is whoever may write an autoscaler's status. It may run as an
  # administrator, so a wildcard counts where one is known to be at work. Only a wildcard grants a
  # subresource that does not exist. The cost limit allows an expression two checks.
  - name: runsHPAs
    expression: >-
      authorizer.group('autoscaling').resource('horizontalpodautoscalers').subresource('status').namespace(request.namespace).check('update').allowed() &&
      (variables.autoscaled ||
      !authorizer.group('autoscaling').resource('horizontalpodautoscalers').subresource('wildcard').namespace(request.namespace).check('update').allowed())
  - name: runsScaledObjects
    expression: >-
      authorizer.group('keda.sh').resource('scaledobjects').subresource('status').namespace(request.namespace).check('patch').allowed() &&
      (variables.autoscaled ||
      !authorizer.group('keda.sh').resource('scaledobjects').subresource('wildcard').namespace(request.namespace).check('patch').allowed())
  # The right alone would let through everyone whose role has wildcards.
  - name: breaksGlass
    expression: >-
      variables.manager == 'break-glass' &&
      authorizer.group('servicescale.dev').resource('servicescales').namespace(request.namespace).name(params.metadata.name).check('bypass').allowed()
  - name: workload
    expression: params.spec.targetRef.kind.lowerAscii() + '/' + request.name
  validations:
  - expression: >-
      variables.from == variables.to || variables.manager == 'servicescale' || !variables.inCharge ||
      variables.byOwnController || variables.breaksGlass ||
      variables.viaScale && (variables.namedAsAutoscaler || variables.runsHPAs || variables.runsScaledObjects)
    reason: Forbidden
    message: A ServiceScale sizes this workload. Use kubectl servicescale set.
    # The command comes last, to be pasted. Without --overwrite it would not replace a count, or end a stop, that someone else set.
    messageExpression: >-
      'ServiceScale ' + params.metadata.name + ' sizes ' + variables.workload + ', and this write takes it from ' +
      string(variables.from) + ' to ' + string(variables.to) + '. ' +
      (variables.manager == 'break-glass' ? 'Break-glass needs the ClusterRole servicescale-break-glass. ' :
      variables.viaScale ? '' : 'A deploy must leave the count as it is. ') +
      'To hold it at ' + string(variables.to) + ', run: kubectl servicescale set ' + variables.workload +
      ' -n ' + request.namespace + ' --pin ' + string(variables.to) +
      (variables.from > 0 && variables.from == params.?status.?desiredReplicas.orValue(0) ? '' : ' --overwrite')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: servicescale-guard
spec:
  policyName: servicescale-guard
  validationActions: $ACTIONS
  # With no namespace, the parameters are those of the request's.
  paramRef:
    selector: {}
    parameterNotFoundAction: Allow
  matchResources:
    resourceRules:
    - {operations: [UPDATE], apiGroups: ["*"], apiVersions: ["*"], resources: ["*"]}
    namespaceSelector:
      matchExpressions:
      - {key: $LABEL, operator: NotIn, values: ["off", scale]}
---
# A Scale costs a tenth of a workload, so a crowded namespace can keep this binding alone.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: servicescale-guard-scale
spec:
  policyName: servicescale-guard
  validationActions: $ACTIONS
  paramRef:
    selector: {}
    parameterNotFoundAction: Allow
  matchResources:
    resourceRules:
    - {operations: [UPDATE], apiGroups: ["*"], apiVersions: ["*"], resources: ["*/scale"]}
    namespaceSelector:
      matchExpressions:
      - {key: $LABEL, operator: NotIn, values: ["off"]}
