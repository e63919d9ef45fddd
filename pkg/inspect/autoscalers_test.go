package inspect_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
)

// The times of the dumps below, in which an hour has passed since the objects were written.
const (
	writtenEarlier = "creationTimestamp: '2026-01-01T00:00:00Z', managedFields: [{manager: a, operation: Update, time: '2026-01-01T00:00:00Z'}]"
	anHourLater    = "---\n{apiVersion: v1, kind: Event, metadata: {name: later}, lastTimestamp: '2026-01-01T01:00:00Z'}\n"
)

// runningWeb returns deployment/web with all its pods ready, and these containers in its template.
func runningWeb(replicas int, containers string) string {
	return object("apps/v1", "Deployment", "name: web, generation: 1, "+writtenEarlier, fmt.Sprintf(
		"spec: {replicas: %[1]d, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [%[2]s]}}}, "+
			"status: {observedGeneration: 1, replicas: %[1]d, readyReplicas: %[1]d, updatedReplicas: %[1]d, availableReplicas: %[1]d}", replicas, containers))
}

// hpaWith returns an HPA for 2 to 9 pods.
func hpaWith(spec, status string) string {
	return object("autoscaling/v2", "HorizontalPodAutoscaler", "name: web, generation: 2, "+writtenEarlier,
		fmt.Sprintf("spec: {%s, minReplicas: 2, maxReplicas: 9, %s}, status: {%s}", target, spec, status))
}

func scaledObjectWith(metadata, spec, status string) string {
	return object("keda.sh/v1alpha1", "ScaledObject", "name: web, "+writtenEarlier+metadata,
		fmt.Sprintf("spec: {scaleTargetRef: {name: web}, maxReplicaCount: 9, %s}, status: {%s}", spec, status))
}

// reporting returns the status of an HPA at 3 pods, with one condition.
func reporting(conditionType, status, reason, message string) string {
	return fmt.Sprintf("currentReplicas: 3, desiredReplicas: 3, conditions: [{type: %s, status: '%s', reason: %s, message: '%s'}]",
		conditionType, status, reason, message)
}

type autoscalerCase struct{ dump, findings, says string }

func checkAutoscalerCases(t *testing.T, cases map[string]autoscalerCase) {
	t.Helper()
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			report := explain(t, test.dump)
			var words []string
			for _, finding := range report.Findings {
				words = append(words, finding.Message)
			}
			for _, party := range report.Parties {
				words = append(words, party.Detail, party.Note)
			}
			all := strings.Join(words, "\n")
			if got := findings(t, &report); got != test.findings || !strings.Contains(all, test.says) {
				t.Errorf("got %q, want %q and %q in:\n%s", got, test.findings, test.says, all)
			}
		})
	}
}

func TestAnHPAThatCannotAct(t *testing.T) {
	const notReady = "Warning AutoscalerNotReady"
	three := runningWeb(3, "{name: app, resources: {requests: {cpu: 100m}}}")
	with := func(status string) string { return three + hpaWith("", status) }
	lacksRequest := func(container string) string {
		return reporting("ScalingActive", "False", "FailedGetResourceMetric", "missing request for cpu in container "+container+" of Pod web-1")
	}
	checkAutoscalerCases(t, map[string]autoscalerCase{
		"healthy":               {with(reporting("AbleToScale", "True", "ReadyForNewScale", "")) + anHourLater, "", "between 2 and 9"},
		"it cannot get a scale": {with(reporting("AbleToScale", "False", "FailedGetScale", "forbidden")), notReady, "(FailedGetScale): forbidden"},
		"its write is denied":   {with(reporting("AbleToScale", "False", "FailedUpdateScale", "denied")), notReady, "cannot write its count"},
		"its write conflicted": {
			with(reporting("AbleToScale", "False", "FailedUpdateScale", "the object has been modified")), "Info AutoscalerNotReady", "cannot write",
		},
		"an ambiguous selector":     {with(reporting("ScalingActive", "False", "AmbiguousSelector", "a and b")), notReady, "shares pods with another HPA"},
		"an unknown reason":         {with(reporting("ScalingActive", "False", "Novel", "why")), notReady, "ScalingActive=False (Novel): why"},
		"no status":                 {with("") + anHourLater, notReady, "See that the HPA controller"},
		"no status, so far":         {with(""), "Info AutoscalerNotReady", "has not reported on it"},
		"an old generation":         {with("currentReplicas: 3, observedGeneration: 1") + anHourLater, notReady, "no status for its present spec"},
		"a status of another count": {with("currentReplicas: 5, desiredReplicas: 5") + anHourLater, notReady, "still reports a count of 5"},
		"below its minimum": {
			runningWeb(1, "") + hpaWith("", "currentReplicas: 1, desiredReplicas: 2") + anHourLater, notReady, "The count is 1, below its minimum of 2",
		},
		"below its minimum, just now": {runningWeb(1, "") + hpaWith("", "currentReplicas: 3, desiredReplicas: 3"), "", ""},
		"growth is disabled": {
			three + hpaWith("behavior: {scaleUp: {selectPolicy: Disabled}}", reporting("ScalingLimited", "True", "ScaleUpLimit", "")),
			"Warning AutoscalerPaused", "scaleUp.selectPolicy",
		},
		"shrinking is disabled": {
			three + hpaWith("behavior: {scaleDown: {selectPolicy: Disabled}}", reporting("ScalingLimited", "True", "ScaleDownLimit", "")),
			"Info AutoscalerPaused", "keeps 3",
		},
		"an injected container lacks a request": {with(lacksRequest("proxy")), "Warning AutoscalerMetricsUnavailable", "has no container proxy"},
		"an outdated pod lacks a request":       {with(lacksRequest("app")), "Warning AutoscalerMetricsUnavailable", "web-1 is outdated"},
		"the template lacks a request": {
			runningWeb(3, "{name: app}") + hpaWith("", lacksRequest("app")), "Warning AutoscalerMetricsUnavailable", "has none for app",
		},
		"a limit counts as a request": {
			runningWeb(3, "{name: app, resources: {limits: {cpu: 1}}}") + hpaWith("", lacksRequest("app")),
			"Warning AutoscalerMetricsUnavailable", "web-1 is outdated",
		},
		"the container that is named comes first": {
			runningWeb(3, "{name: app}") + hpaWith("", lacksRequest("proxy")),
			"Warning AutoscalerMetricsUnavailable", "every container. The template has no container proxy",
		},
		"a metric of one container": {
			runningWeb(3, "{name: logs}, {name: app}") +
				hpaWith("metrics: [{containerResource: {name: cpu, container: app, target: {averageUtilization: 60}}}]", lacksRequest("app")),
			"Warning AutoscalerMetricsUnavailable", "request on app, and the template has none for app\n",
		},
	})
}

func TestAnHPAThatHasNotSeenItsNewTarget(t *testing.T) {
	created := strings.Replace(runningWeb(1, ""), writtenEarlier, "creationTimestamp: "+ago(5*time.Second), 1)
	dump := created + hpaWith("", reporting("AbleToScale", "False", "FailedGetScale", "not found"))
	checkAutoscalerCases(t, map[string]autoscalerCase{
		"a dump that is read at once":          {dump + clock, "Info AutoscalerNotReady", "cannot read its target"},
		"a dump that may have been made later": {dump, "Warning AutoscalerNotReady", "cannot read its target"},
	})
}

func TestADumpFromAheadOfTheClock(t *testing.T) {
	dump := strings.ReplaceAll(runningWeb(3, "")+hpaWith("", "")+anHourLater, "2026-", "2027-")
	wantFindings(t, dump, "Warning AutoscalerNotReady", "no status for its present spec")
}

func TestWhatAMetricReallyMeasures(t *testing.T) {
	measuring := func(resource, target, current string) string {
		return runningWeb(3, "") + hpaWith(fmt.Sprintf("metrics: [{resource: {name: %s, target: {%s}}}]", resource, target),
			fmt.Sprintf("currentReplicas: 3, desiredReplicas: 3, currentMetrics: [{resource: {name: %s, current: {%s}}}]", resource, current))
	}
	cpuAt := func(percent int) string {
		return measuring("cpu", "averageUtilization: 70", fmt.Sprint("averageUtilization: ", percent))
	}
	pod := func(name, owner, metadata, spec string) string {
		return object("v1", "Pod", fmt.Sprintf("name: %s, labels: {app: web}, ownerReferences: [{%s, name: x, controller: true}]%s", name, owner, metadata),
			"spec: {"+spec+"}, status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}")
	}
	const (
		ofReplicaSet = "apiVersion: apps/v1, kind: ReplicaSet"
		app          = "{name: app, resources: {requests: {cpu: 200m}}}"
		proxy        = "{name: proxy, restartPolicy: Always, resources: {requests: {cpu: 600m}}}"
		appIsDefault = ", annotations: {kubectl.kubernetes.io/default-container: app}"
	)
	checkAutoscalerCases(t, map[string]autoscalerCase{
		"memory in thousandths": {measuring("memory", "averageValue: 500m", "averageValue: 9Mi"), "", "500m, means 0.5 bytes"},
		"cpu in cores":          {measuring("cpu", "averageValue: '500'", "averageValue: 90m"), "", "means 500 cores"},
		"memory that stays":     {measuring("memory", "averageUtilization: 60", "averageUtilization: 58"), "", "seldom falls"},
		"a sidecar": {
			cpuAt(70) + pod("a", ofReplicaSet, "", "containers: ["+app+"], initContainers: [{name: setup}, "+proxy+"]"), "", "app at its full request reads as 25%",
		},
		"a proxy that comes first": {
			cpuAt(70) + pod("a", ofReplicaSet, appIsDefault, "containers: ["+proxy+", "+app+"]"), "", "200m by app and 600m by proxy",
		},
		"above its request": {cpuAt(300) + pod("a", ofReplicaSet, "", "containers: ["+app+"]"), "", "request, 200m, and not of the limit"},
		"a Job's pod":       {cpuAt(70) + pod("migrate", "apiVersion: batch/v1, kind: Job", "", ""), "", "not this workload's: migrate"},
	})
}

func TestWhatKEDAAdds(t *testing.T) {
	const (
		notReady = "Warning AutoscalerNotReady"
		queue    = "{type: rabbitmq, metadata: {activationValue: '5', value: 10}}"
		cron     = "{type: cron, metadata: {start: '0 8 * * *', end: '0 18 * * *', timezone: UTC, desiredReplicas: '4'}}"
		noHPAs   = "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscalerList, items: []}\n"
		ready    = "{type: Ready, status: 'True'}"
		active   = "conditions: [" + ready + ", {type: Active, status: 'True'}]"
		inactive = "conditions: [" + ready + ", {type: Active, status: 'False'}]"
	)
	keda := func(replicas int, spec, status string) string {
		return runningWeb(replicas, "") + scaledObjectWith("", spec, status)
	}
	const stalePause = "lastActiveTime: '2026-01-01T00:00:00Z', conditions: [" + ready + ", {type: Paused, status: 'True'}, "
	itsHPA := func(status string) string {
		metadata := "name: keda-hpa-web, labels: {scaledobject.keda.sh/name: web}, " + writtenEarlier
		return object("autoscaling/v2", "HorizontalPodAutoscaler", metadata, "spec: {"+target+", maxReplicas: 3}, status: {"+status+"}")
	}
	stillPausedAtZero := func(metadata, isActive string) string {
		return runningWeb(0, "") + itsHPA("conditions: [{type: ScalingActive, status: 'False', reason: ScalingDisabled}]") + anHourLater +
			scaledObjectWith(metadata, "triggers: ["+queue+"]", stalePause+"{type: Active, status: '"+isActive+"'}]")
	}
	fallingBack := func(replicas int, behavior string) string {
		return keda(replicas, "fallback: {replicas: 6, behavior: "+behavior+"}", "conditions: [{type: Fallback, status: 'True'}]")
	}
	checkAutoscalerCases(t, map[string]autoscalerCase{
		"only memory":            {keda(1, "triggers: [{type: memory}]", active), "", "but never below 1"},
		"activation":             {keda(0, "triggers: ["+queue+"]", inactive), "", "above activationValue 5"},
		"cpu beside it":          {keda(0, "triggers: [{type: cpu}, "+queue+"]", inactive), "", "neither wakes it"},
		"idle below its minimum": {keda(0, "minReplicaCount: 2, idleReplicaCount: 0, triggers: ["+queue+"]", inactive), "", "in place of the minimum"},
		"idle above 0":           {keda(2, "minReplicaCount: 2, idleReplicaCount: 1, triggers: ["+queue+"]", inactive), "", "above 0 does not hold"},
		"cooling down": {
			keda(1, "triggers: ["+queue+"]", "lastActiveTime: '2026-01-01T00:00:00Z', "+inactive), "", "at 2026-01-01T00:05:00Z, when its cooldownPeriod",
		},
		"never active": {keda(1, "initialCooldownPeriod: 600, triggers: ["+queue+"]", inactive), "", "initialCooldownPeriod of 10m"},
		"cron":         {keda(4, "triggers: ["+cron+", "+queue+"]", active), "", `4 from "0 8 * * *" to "0 18 * * *" (UTC); the trigger that asks for most`},
		"a formula":    {keda(4, "advanced: {scalingModifiers: {formula: a + b}}, triggers: ["+queue+"]", active), "", `"a + b"`},

		"a static fallback":     {fallingBack(3, "static"), notReady, "fallback of 6, which has not been applied"},
		"the current count":     {fallingBack(3, "currentReplicas"), notReady, "fallback of 3, the count that it had"},
		"the higher count":      {fallingBack(8, "currentReplicasIfHigher"), notReady, "fallback of 8"},
		"the lower count":       {fallingBack(8, "currentReplicasIfLower"), notReady, "fallback of 6"},
		"a fallback by formula": {fallingBack(3, "scalingModifiers"), notReady, "leaves the count to the formula"},

		"still paused":                {keda(0, "", "conditions: [{type: Paused, status: 'True'}]"), notReady, "It has no HPA"},
		"still paused, and idle":      {stillPausedAtZero("", "False"), "Info AutoscalerNotReady", "no annotation asks for that"},
		"still paused, and left at 0": {stillPausedAtZero("", "True"), notReady, "A trigger is active. It still reports that it is paused"},
		"still paused by false": {
			stillPausedAtZero(", annotations: {autoscaling.keda.sh/paused: 'false'}", "False"),
			"Info AutoscalerNotReady", "autoscaling.keda.sh/paused is false",
		},
		"still paused, and at its limit": {
			keda(3, "", stalePause+"]") + itsHPA(reporting("ScalingLimited", "True", "TooManyReplicas", "")),
			"Warning AutoscalerAtLimit, Info AutoscalerNotReady", "at its maximum of 3",
		},
		"its pods have no metrics yet": {
			keda(2, "", "conditions: ["+ready+", {type: HPAActive, status: 'False', message: no metrics returned from resource metrics API}]"),
			"Info AutoscalerNotReady", "HPAActive=False",
		},
		"overdue for 0": {keda(1, "triggers: ["+queue+"]", inactive) + anHourLater, "", "should have taken it to 0, and has not"},
		"paused one way": {
			runningWeb(2, "") + scaledObjectWith(", annotations: {autoscaling.keda.sh/paused-scale-in: 'true'}", "", "conditions: [{type: Paused, status: 'True'}]"),
			"Info AutoscalerPaused", "only grows",
		},
		"no HPA":                 {keda(2, "", active) + noHPAs, notReady, "is Ready but has no HPA"},
		"left at 0":              {keda(0, "triggers: ["+queue+"]", active) + anHourLater, notReady, "has not raised the count from 0. A trigger is active"},
		"at 0 between two polls": {keda(0, "pollingInterval: 7200, triggers: ["+queue+"]", active) + anHourLater, "", "will scale it up again"},
		"long idle":              {keda(0, "minReplicaCount: 2, idleReplicaCount: 0, triggers: ["+queue+"]", inactive) + anHourLater, "", "idle"},
		"HPAs are not in a dump": {keda(2, "", active) + anHourLater, "", ""},
		"no status":              {keda(2, "", "") + anHourLater, notReady, "See that KEDA's operator runs"},
		"Ready is unknown":       {keda(2, "", "conditions: [{type: Ready, status: Unknown}]") + anHourLater, notReady, "no status for its present spec"},
		"its HPA is not active":  {keda(2, "", "conditions: ["+ready+", {type: HPAActive, status: 'False', message: why}]"), notReady, "HPAActive=False: why"},
	})
}

func TestATriggersSecretsAreNotShown(t *testing.T) {
	const trigger = "triggers: [{type: redis, metadata: {password: hunter2, activationListLength: hunter2, start: hunter2}}]"
	for replicas := range 2 {
		report := explain(t, runningWeb(replicas, "")+scaledObjectWith("", trigger, "conditions: [{type: Active, status: 'False'}]"))
		encoded, err := json.Marshal(report)
		if err != nil || strings.Contains(string(encoded), "hunter2") {
			t.Errorf("got %s, %v", encoded, err)
		}
	}
}
