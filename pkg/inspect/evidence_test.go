package inspect_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const ownedByDatabase = "ownerReferences: [{apiVersion: example.test/v1, kind: Database, name: db, controller: true}]"

// settled is a ReplicaSet that has all its pods.
func settled(replicas int, metadata string) string {
	return object("apps/v1", "ReplicaSet", "name: web, generation: 1, "+metadata, fmt.Sprintf(
		"spec: {replicas: %d, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}}}, "+
			"status: {observedGeneration: 1, replicas: %[1]d, readyReplicas: %[1]d}", replicas))
}

func TestWhenAnOwnersStatusIsAnAlarm(t *testing.T) {
	const alarm, quiet = "Warning OwnerNotReady, Info OwnedByOperator", "Info OwnedByOperator"
	condition := func(kind, status, reason string, age time.Duration) string {
		return fmt.Sprintf("status: {conditions: [{type: %s, status: '%s', reason: %s, lastTransitionTime: %s}]}", kind, status, reason, ago(age))
	}
	changed := func(age time.Duration) string {
		return "generation: 2, managedFields: [{manager: m, operation: Update, time: " + ago(age) + ", fieldsV1: {'f:spec': {}}}]"
	}
	for name, test := range map[string]struct {
		replicas               int
		metadata, fields, want string
		says                   string
	}{
		"all is well":                {2, "", "spec: {instances: 2}, " + condition("Ready", "True", "Up", 0), quiet, "change spec.instances there"},
		"it has no size":             {2, "", "spec: {}", quiet, "may undo a scale here Fix"},
		"it cannot reconcile":        {2, "", condition("Ready", "False", "ReconcileError", 0), alarm, "ReconcileError"},
		"its backups fail":           {2, "", condition("LastBackupSucceeded", "False", "UpdateFailed", 0), quiet, "LastBackupSucceeded=False"},
		"another of its parts fails": {2, "", condition("Ready", "False", "ExporterFailed", 0), quiet, "ExporterFailed"},
		"it has recovered": {2, "", "status: {state: ready, conditions: [{type: error, status: 'True', reason: ErrorReconcile, lastTransitionTime: " +
			ago(time.Hour) + "}, {type: ready, status: 'True', lastTransitionTime: " + ago(time.Minute) + "}]}", quiet, "db"},
		"it has failed again": {2, "", "status: {state: ready, conditions: [{type: error, status: 'True', reason: ErrorReconcile, message: again, lastTransitionTime: " +
			ago(time.Hour) + "}, {type: ready, status: 'True', lastTransitionTime: " + ago(time.Minute) + "}, " +
			"{type: ReconcileError, status: 'True', message: again, lastTransitionTime: " + ago(0) + "}]}", alarm, "again"},
		"its canary was rolled back":  {2, "", "status: {phase: Failed, message: the canary was scaled to zero}", quiet, "scaled to zero"},
		"Flux leaves it alone":        {2, "annotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}", "spec: {instances: 3}", quiet, "has 3"},
		"it quotes a password":        {0, "", "status: {phase: Failed, message: 'cannot reach db://u:s3cret@h'}", alarm, "db://u:***@h"},
		"it failed and left 0":        {0, "", "status: {phase: Failed}", alarm, `the phase "Failed"`},
		"it is stopped on purpose":    {0, "", "spec: {instances: 2, paused: true}, " + condition("Ready", "False", "Stopped", time.Hour), quiet, "spec.paused=true"},
		"it is growing":               {2, "", "spec: {instances: 3}, " + condition("Ready", "False", "Growing", time.Minute), quiet, "Growing"},
		"it has long been growing":    {2, "", "spec: {instances: 3}, " + condition("Ready", "False", "Growing", time.Hour), alarm, "asks for 3"},
		"a pause keeps a size out":    {2, "annotations: {example.test/pause-reconciliation: 'true'}", "spec: {instances: 3}", alarm, "is paused by"},
		"a size was just changed":     {2, changed(time.Second), "spec: {instances: 3}, status: {observedGeneration: 1}", quiet, "generation 1"},
		"its operator does not run":   {2, changed(time.Hour), "spec: {instances: 3}, status: {observedGeneration: 1}", alarm, "operator is running"},
		"a change other than in size": {2, changed(time.Hour), "spec: {instances: 2}, status: {observedGeneration: 1}", quiet, "generation 1"},
	} {
		t.Run(name, func(t *testing.T) {
			owner := object("example.test/v1", "Database", "name: db, "+test.metadata, test.fields)
			wantFindings(t, settled(test.replicas, ownedByDatabase)+owner+clock, test.want, test.says)
		})
	}
}

func TestOwnersInACycle(t *testing.T) {
	wantFindings(t, settled(1, ownedByDatabase)+object("example.test/v1", "Database", "name: db, "+ownedByDatabase, "spec: {}"), "Info OwnedByOperator")
}

func TestADumpThatEndsWithTheFailure(t *testing.T) {
	workload := short("ReplicaSet", 3, 2, "", "")
	starting := podOf("ReplicaSet", "p", 0, "", "nodeName: n1", "phase: Pending")
	if report := wantFindings(t, workload+starting, "Info PodsNotReady", "may be stuck"); len(report.Unread) == 0 {
		t.Error("the answer does not say that it is partial")
	}
	noVolume := event("Pod", "p", "Warning", "FailedAttachVolume", "Multi-Attach", 0)
	wantFindings(t, workload+starting+noVolume, "Warning PodsNotReady", "Multi-Attach")

	// In a busy cluster something else would have happened since.
	var others string
	for i := range 5 {
		others += strings.Replace(event("Pod", "q", "Normal", "Started", "", 0), "name: q.", fmt.Sprintf("namespace: team-%d, name: q.", i), 1)
	}
	wantFindings(t, workload+starting+noVolume+others, "")
}

func TestPodsWithDifferentCausesAreNotCountedTogether(t *testing.T) {
	unschedulable := func(name, why string) string {
		return podOf("ReplicaSet", name, time.Hour, "", "", "conditions: [{type: PodScheduled, status: 'False', message: '"+why+"'}]")
	}
	dump := short("ReplicaSet", 3, 0, "", "") + unschedulable("p", "3 Insufficient cpu") + unschedulable("q", "4 Insufficient cpu") +
		unschedulable("r", "volume node affinity conflict") + clock
	wantFindings(t, dump, "Error PodsNotReady", "p and q are unschedulable", "r is unschedulable: volume node affinity conflict")
}

func TestGatesAndSchedulersAreNamed(t *testing.T) {
	workload := short("ReplicaSet", 3, 2, "", "") + clock
	gated := podOf("ReplicaSet", "p", time.Hour, "", "schedulingGates: [{name: example.test/quota}]",
		"conditions: [{type: PodScheduled, status: 'False', reason: SchedulingGated}]")
	wantFindings(t, workload+gated, "Warning PodsNotReady", "example.test/quota")
	wantFindings(t, workload+podOf("ReplicaSet", "p", time.Hour, "", "schedulerName: gang", ""), "Warning PodsNotReady", "its scheduler gang")
	unhealthy := podOf("ReplicaSet", "p", time.Hour, "", "nodeName: n1, readinessGates: [{conditionType: lb}]",
		"phase: Running, conditions: [{type: ContainersReady, status: 'True'}, {type: lb, status: 'False', message: health checks failed}]")
	wantFindings(t, workload+unhealthy, "Warning PodsNotReady", "readiness gate lb", "health checks failed")
}

func TestARolloutWaitsOnlyForMorePodsThanItMayLack(t *testing.T) {
	revision := func(name, image string, replicas int) string {
		return revisionOf("apps/v1", "Deployment", name, "annotations: {deployment.kubernetes.io/desired-replicas: '3', deployment.kubernetes.io/max-replicas: '4'}",
			fmt.Sprintf("spec: {replicas: %d, template: {spec: {containers: [{image: %s}]}}}, status: {replicas: %[1]d}", replicas, image))
	}
	broken := podOf("ReplicaSet", "p", time.Minute, "", "nodeName: n1", "containerStatuses: [{name: app, state: {waiting: {reason: ImagePullBackOff}}}]")
	for maxUnavailable, waits := range map[int]bool{0: true, 1: false} {
		spec := fmt.Sprintf("strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: %d}}, template: {spec: {containers: [{image: b}]}}", maxUnavailable)
		dump := short("Deployment", 4, 2, spec, "") + revision("old", "a", 2) + revision("new", "b", 2) + strings.Replace(broken, "name: web", "name: new", 1)
		message := wantFindings(t, dump+clock, "Warning PodsNotReady").Findings[0].Message
		if strings.Contains(message, "rollout") != waits {
			t.Errorf("with a maxUnavailable of %d: %s", maxUnavailable, message)
		}
	}
}

func TestWhichEvidenceIsRelevant(t *testing.T) {
	ready := podOf("ReplicaSet", "web-a", time.Hour, "", "nodeName: n1", "phase: Running, conditions: [{type: Ready, status: 'True', lastTransitionTime: "+ago(0)+"}]")
	other := func(kind, fields string) string { return object("example.test/v1", kind, "name: it", fields) }
	for name, test := range map[string]struct {
		replicas     int
		others, says string
		isRelevant   bool
	}{
		"a probe before it was ready": {1, event("Pod", "web-a", "Warning", "Unhealthy", "not yet", 0), "not yet", false},
		"any tool's word on it":       {1, event("ReplicaSet", "web", "Normal", "Napping", "until noon", 0), "until noon", true},
		"a monitor":                   {1, other("Monitor", "spec: {selector: {app: web}}"), "selects its pods", false},
		"an experiment":               {1, other("PodChaos", "spec: {selector: {app: web}, action: pod-kill}"), "action=pod-kill", true},
		"a release that waits":        {1, other("Release", "spec: {workloadRef: {name: web}, paused: true}"), "targets it", true},
		"a pod held by a finalizer": {
			1, podOf("ReplicaSet", "web-b", time.Hour, "deletionTimestamp: "+ago(time.Hour)+", finalizers: [backup]", "", ""), "finalizer backup", true,
		},
		"a Job's pod with its labels": {1, podOf("Job", "migrate", time.Hour, "", "", "phase: Running"), "belongs to Job web", false},
	} {
		t.Run(name, func(t *testing.T) {
			evidence := wantFindings(t, settled(test.replicas, "")+ready+test.others+clock, "").Evidence
			if len(evidence) != 1 || !strings.Contains(evidence[0].Message, test.says) || evidence[0].Relevant != test.isRelevant {
				t.Errorf("got %+v", evidence)
			}
		})
	}
}

// relevantEvidence returns the messages of a report's relevant evidence, a line for each.
func relevantEvidence(t *testing.T, dump string) string {
	t.Helper()
	var lines []string
	for _, item := range explain(t, dump).Evidence {
		if item.Relevant {
			lines = append(lines, item.Message)
		}
	}
	return strings.Join(lines, "\n")
}

func TestWhatAPodDemandsIsComparedWithTheNodes(t *testing.T) {
	node := func(name, zone, spec string) string {
		return object("v1", "Node", "name: "+name+", labels: {zone: "+zone+"}", "spec: {"+spec+"}, status: {allocatable: {memory: 8Gi}}")
	}
	nodes := node("n1", "a", "") + node("n2", "b", "taints: [{key: gpu, effect: NoSchedule}]")
	const big = "containers: [{name: app, resources: {requests: {memory: 9Gi}}}]"
	const apart = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: web}}}]}}"
	for name, test := range map[string]struct{ spec, answer, want string }{
		"a label that no node has": {"nodeSelector: {zone: c}", "0/2 nodes", "needs a node with zone=c, which none of 2 has. The nodes have zone=a and zone=b"},
		"a taint":                  {"nodeSelector: {zone: b}", "0/2 nodes", "does not tolerate the taint gpu:NoSchedule of node n2"},
		"larger than any node":     {big, "0/2 nodes: Insufficient memory", "requests 9Gi memory, more than any node that it may use has in all (8Gi memory)"},
		"a dump of some nodes":     {big, "0/9 nodes: Insufficient memory", "pod requests 9Gi memory\n"},
		"anti-affinity":            {apart, "0/2 nodes: anti-affinity", "may not share a zone (its nodes have 1) with a pod that has app=web"},
		"a request from admission": {big, "0/2 nodes", "admission has changed p: it requests 9Gi memory (the template has 1Gi)"},
	} {
		t.Run(name, func(t *testing.T) {
			template := "template: {spec: {containers: [{name: app, resources: {requests: {memory: 1Gi}}}]}}"
			pod := podOf("ReplicaSet", "p", time.Hour, "", test.spec, "conditions: [{type: PodScheduled, status: 'False', message: '"+test.answer+"'}]")
			if got := relevantEvidence(t, short("ReplicaSet", 3, 2, template, "")+pod+nodes+clock) + "\n"; !strings.Contains(got, test.want) {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestAnEventThatAPodHasGotPastIsNoEvidence(t *testing.T) {
	attach := event("Pod", "web-a", "Warning", "FailedAttachVolume", "Multi-Attach", time.Hour)
	running := podOf("ReplicaSet", "web-a", time.Hour, "", "nodeName: n1", "phase: Running, containerStatuses: [{name: app, state: {running: {}}}]")
	if got := relevantEvidence(t, short("ReplicaSet", 3, 2, "", "")+running+attach+clock); got != "" {
		t.Errorf("got %s", got)
	}
}

func TestAFieldIsNotTakenForTheSizeOfSeveralWorkloads(t *testing.T) {
	sibling := strings.Replace(settled(1, ownedByDatabase), "web", "other", 3)
	for _, spec := range []string{"spec: {monitors: {count: 3}}", "spec: {replicas: 3}"} {
		owner := object("example.test/v1", "Database", "name: db", spec)
		wantFindings(t, settled(1, ownedByDatabase)+owner, "Info OwnedByOperator", "has 3 in spec.")
		wantFindings(t, settled(1, ownedByDatabase)+sibling+owner, "Info OwnedByOperator", "has no size for it")
	}
}

func TestWhatElseExplainsAnUnreadyPod(t *testing.T) {
	const template = "template: {metadata: {labels: {mesh.example.test/inject: 'true'}}, spec: {containers: [{name: app, image: auto}]}}"
	pod := func(spec, status string) string { return podOf("ReplicaSet", "p", time.Hour, "", spec, status) }
	unschedulable := func(answer string) string {
		return "conditions: [{type: PodScheduled, status: 'False', message: '0/2 nodes: " + answer + "'}]"
	}
	waiting := func(container, reason, message string) string {
		return fmt.Sprintf("containerStatuses: [{name: %s, state: {waiting: {reason: %s, message: %q}}}]", container, reason, message)
	}
	nodes := object("v1", "Node", "name: n1, labels: {zone: a}", "spec: {}") +
		object("v1", "Node", "name: n2, labels: {zone: b}", "spec: {taints: [{key: gpu, effect: NoSchedule}]}")
	const spread = "topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}]"
	const pinned = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
		"{nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [n1]}]}]}}}"
	const claiming = "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]"
	claim := object("v1", "PersistentVolumeClaim", "name: data", "spec: {volumeName: disk, resources: {requests: {storage: 2Gi}}}, "+
		"status: {phase: Bound, capacity: {storage: 1Gi}}")
	volume := object("v1", "PersistentVolume", "name: disk",
		"spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [d]}]}]}}}")
	hog := object("v1", "Pod", "name: hog, namespace: builds", "spec: {nodeName: n1, containers: [{name: app, resources: {requests: {cpu: '7'}}}]}")
	for name, test := range map[string]struct{ objects, want string }{
		"a tainted domain":        {pod(spread, unschedulable("topology spread")), "That counts b too"},
		"a full node":             {pod(pinned, unschedulable("Insufficient cpu")) + hog, "that were read, pod/hog in namespace builds requests the most: 7 cpu"},
		"a volume in a lost zone": {pod(claiming, unschedulable("volume node affinity")) + claim + volume, "needs a node with zone In d, which none of 2 has"},
		"a claim that is small":   {pod("nodeName: n1, "+claiming, waiting("app", "CrashLoopBackOff", "")) + claim, "has not grown from 1Gi"},
		"no injection":            {pod("nodeName: n1, containers: [{name: app, image: auto}]", waiting("app", "ErrImagePull", "")), "asks for injection"},
		"an injected container":   {pod("nodeName: n1", waiting("proxy", "CrashLoopBackOff", "")), "has the container proxy, which the template lacks"},
		"a Secret that is not made": {
			pod("nodeName: n1", waiting("app", "CreateContainerConfigError", `secret "db" not found`)) +
				object("example.test/v1", "Vault", "name: it, namespace: default", "spec: {target: {name: db}}"),
			"Vault it names db, which its pods lack",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := relevantEvidence(t, short("ReplicaSet", 3, 2, template, "")+test.objects+nodes+clock); !strings.Contains(got, test.want) {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestADeployToolThatListsTheWorkloadInItsStatus(t *testing.T) {
	application := object("example.test/v1", "Stack", "name: it, namespace: default",
		"spec: {parts: [{name: web, replicas: 2}]}, status: {applied: [{kind: ReplicaSet, name: web}]}")
	if got := relevantEvidence(t, settled(2, "")+application); !strings.Contains(got, "parts[web].replicas=2") {
		t.Errorf("got %s", got)
	}
}

func TestAStandInForAWorkloadAtZeroIsNoAlarm(t *testing.T) {
	standIn := strings.Replace(settled(1, ""), "name: web", "name: stand-in", 1)
	wantFindings(t, settled(0, "")+standIn, "Info OverlappingSelector", "may run in its place")
	wantFindings(t, settled(1, "")+standIn, "Warning OverlappingSelector")
}

func TestTheFailedPartsOfAnObject(t *testing.T) {
	pool := object("example.test/v1", "Pool", "name: web, namespace: default", "spec: {size: 0}")
	part := func(kind string) string {
		const owner = "ownerReferences: [{apiVersion: example.test/v1, kind: Pool, name: web}]"
		return object("example.test/v1", kind, "name: one, namespace: default, "+owner, "status: {phase: Failed, message: it gave up}")
	}
	wantFindings(t, pool+part("Runner"), "Warning WorkloadNotReady", "Runner one reports", "it gave up")
	wantFindings(t, pool+part("Backup"), "")
	for _, spec := range []string{"schedule: '@daily'", "suspend: true"} {
		wantFindings(t, strings.Replace(pool, "size: 0", "size: 0, "+spec, 1)+part("Runner"), "")
	}
}

func TestAPodThatEndedWhileReady(t *testing.T) {
	ended := podOf("ReplicaSet", "web-a", time.Hour, "", "nodeName: n1", "phase: Failed, conditions: [{type: Ready, status: 'True'}]")
	if got := relevantEvidence(t, settled(1, "")+ended+clock); !strings.Contains(got, "ended as Failed") {
		t.Errorf("got %s", got)
	}
}

func TestAScalerThatOnlyMayApplyGivesNoWarning(t *testing.T) {
	failing := object("example.test/v1", "SleepSchedule", "name: it, namespace: default", "status: {phase: Failed}")
	wantFindings(t, settled(0, "")+failing, "", "may apply to its whole namespace")
}

func TestAnObjectThatIsStoppedOnPurpose(t *testing.T) {
	stopped := object("example.test/v1", "Database", "name: web, namespace: default, annotations: {example.test/hibernation: 'on'}",
		"spec: {instances: 3}, status: {readyInstances: 0}")
	wantFindings(t, stopped, "")
}

func TestAnOperatorsOwnMeaningOfReady(t *testing.T) {
	fleet := object("example.test/v1", "Fleet", "name: web, namespace: default", "spec: {replicas: 1}, status: {readyReplicas: 0, allocatedReplicas: 1}")
	pod := object("v1", "Pod", "name: a, ownerReferences: [{apiVersion: example.test/v1, kind: Fleet, name: web, controller: true}]",
		"status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}")
	wantFindings(t, fleet+pod, "")
	if got := relevantEvidence(t, fleet+pod); !strings.Contains(got, "status.allocatedReplicas=1") {
		t.Errorf("got %s", got)
	}
}

func TestEvidenceThatLiesBesideTheWorkload(t *testing.T) {
	from := func(source, event string) string {
		return strings.Replace(event, "involvedObject", "source: {component: "+source+"}, involvedObject", 1)
	}
	pending := podOf("ReplicaSet", "web-a", time.Hour, "", "", "conditions: [{type: PodScheduled, status: 'False', message: no room}]")
	answers := from("provisioner", event("Pod", "web-a", "Warning", "FailedScheduling", "the pool is at its limit", 0)) +
		strings.Replace(from("scheduler", event("Pod", "web-a", "Warning", "FailedScheduling", "no room", 0)), "name: web-a.", "name: web-a.z", 1)
	const template = "template: {spec: {containers: [{image: a}], tolerations: [{key: maintenance, tolerationSeconds: 60}]}}"
	deployment := func(others string) string { return short("Deployment", 3, 3, template, "") + others }
	revision := func(name string, age time.Duration, spec string) string {
		return revisionOf("apps/v1", "Deployment", name, "creationTimestamp: "+ago(age), "spec: {replicas: 0, "+spec+"}")
	}
	blindHPA := object("autoscaling/v2", "HorizontalPodAutoscaler", "name: web", "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, "+
		"maxReplicas: 9}, status: {conditions: [{type: ScalingActive, status: 'False', reason: FailedGetExternalMetric, message: no external metrics API}]}")
	apiService := object("apiregistration.k8s.io/v1", "APIService", "name: v1beta1.external.metrics.k8s.io", "spec: {service: {namespace: ops, name: agent}}")
	for name, test := range map[string]struct{ dump, want string }{
		"a node autoscaler's answer": {short("ReplicaSet", 3, 2, "", "") + pending + answers, "the pool is at its limit"},
		"an orphan":                  {deployment(object("apps/v1", "ReplicaSet", "name: web-old, labels: {pod-template-hash: old}", "status: {replicas: 2}")), "replicaset/web-old has no owner"},
		"a restart that was undone": {
			deployment(revision("web-1", time.Hour, template) + revision("web-2", time.Minute, "template: {spec: {containers: [{image: b}]}}")),
			"to that of web-2, and then put back to that of web-1",
		},
		"a toleration that expires": {
			deployment(revision("web-1", time.Hour, template) + event("Pod", "web-1-x7k2p", "Normal", "TaintManagerEviction", "Marking for deletion", 0)),
			"the taint maintenance for only 60 seconds",
		},
		"another tool's metrics API": {deployment(blindHPA + apiService), "to the Service ops/agent"},
		"a node that shut down": {
			settled(1, "") + podOf("ReplicaSet", "web-a", time.Hour, "", "", "phase: Failed, reason: Terminated, message: node shutdown"), "node shutdown",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := relevantEvidence(t, test.dump+clock); !strings.Contains(got, test.want) {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestHelpersDoNotMakeAnOperatorsPodsReady(t *testing.T) {
	database := object("example.test/v1", "Database", "name: web, namespace: default", "spec: {instances: 1}, status: {readyInstances: 0}")
	helper := object("v1", "Pod", "name: a, ownerReferences: [{apiVersion: example.test/v1, kind: Database, name: web, controller: true}]",
		"status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}")
	if report := explain(t, database+helper); *report.Replicas.Ready != 0 {
		t.Errorf("got %+v", report)
	}
	standsStill := strings.Replace(database, "instances: 1", "instances: 1, paused: true", 1)
	wantFindings(t, standsStill, "Info PodsNotReady")
}

func TestWhichContainersAVerticalAutoscalerSizes(t *testing.T) {
	deployment := short("ReplicaSet", 3, 3, "template: {spec: {containers: [{name: app}]}}", "")
	onCPU := object("autoscaling/v1", "HorizontalPodAutoscaler", "name: web", "spec: {maxReplicas: 9, targetCPUUtilizationPercentage: 50, "+
		"scaleTargetRef: {apiVersion: apps/v1, kind: ReplicaSet, name: web}}")
	for policies, conflicts := range map[string]bool{
		"":                                    true,
		"{containerName: app, mode: 'Off'}":   false,
		"{containerName: proxy, mode: 'Off'}": true,
		"{containerName: '*', mode: 'Off'}":   false,
		"{containerName: '*', mode: 'Off'}, {containerName: app}": true,
		"{containerName: '*', controlledResources: [memory]}":     false,
	} {
		vpa := object("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "name: sizer, namespace: default",
			"spec: {targetRef: {kind: ReplicaSet, name: web}, resourcePolicy: {containerPolicies: ["+policies+"]}}")
		report := explain(t, deployment+onCPU+vpa)
		if got := findings(t, &report); strings.Contains(got, "VerticalAutoscalerConflict") != conflicts {
			t.Errorf("%s: got %q", policies, got)
		}
	}
}
