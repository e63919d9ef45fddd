# Opens "kubectl servicescale" on the workload selected in k9s. Merge this into
# the plugins.yaml that "k9s info" names. Neither key changes anything.
plugins:
  servicescale-explain:
    shortCut: Shift-X
    description: Explain scale
    scopes: [deployments, statefulsets, replicasets, replicationcontrollers, clonesets, rollouts, servicescales, horizontalpodautoscalers, scaledobjects, pods]
    background: false
    # Without a pager, k9s would draw over the answer at once.
    command: sh
    args:
      - -c
      - kubectl servicescale explain "$@" 2>&1 | less -+F
      - sh
      - $RESOURCE_NAME/$NAME
      - --namespace
      - $NAMESPACE
      - --context
      - $CONTEXT
  servicescale-watch:
    shortCut: Shift-W
    description: Watch scale
    scopes: [deployments, statefulsets, replicasets, replicationcontrollers, clonesets, rollouts, servicescales, horizontalpodautoscalers, scaledobjects, pods]
    background: false
    command: kubectl
    args:
      - servicescale
      - watch
      - --read-only
      - $RESOURCE_NAME/$NAME
      - --namespace
      - $NAMESPACE
      - --context
      - $CONTEXT
