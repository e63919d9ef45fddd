package inspect

import (
	"cmp"
	"slices"
)

// Finding is something that whoever is on call should know.
type Finding struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	// Message names the objects involved and the consequence.
	Message string `json:"message"`
	// Fix is a next command, quoted for a POSIX shell.
	Fix string `json:"fix"`
}

// Severity ranks findings. A healthy workload has no Warning or Error.
type Severity string

// The values of Severity.
const (
	SeverityInfo    Severity = "Info"
	SeverityWarning Severity = "Warning"
	SeverityError   Severity = "Error"
)

// Compare is positive if s is worse than other. The empty Severity is the mildest.
func (s Severity) Compare(other Severity) int {
	order := []Severity{SeverityInfo, SeverityWarning, SeverityError}
	return cmp.Compare(slices.Index(order, s), slices.Index(order, other))
}

// HasProblem reports whether any finding is a Warning or an Error.
func (r *Report) HasProblem() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity != SeverityInfo })
}

// Code identifies a kind of finding. Later releases may add codes.
type Code string

// The values of Code. docs/findings.md describes each.
const (
	CodeReplicaSetAnnotationDrift    Code = "ReplicaSetAnnotationDrift"
	CodeManifestFightsAutoscaler     Code = "ManifestFightsAutoscaler"
	CodeManifestFightsServiceScale   Code = "ManifestFightsServiceScale"
	CodeMultipleAutoscalers          Code = "MultipleAutoscalers"
	CodeAutoscalerDisabledAtZero     Code = "AutoscalerDisabledAtZero"
	CodeAutoscalerAtLimit            Code = "AutoscalerAtLimit"
	CodeAutoscalerMetricsUnavailable Code = "AutoscalerMetricsUnavailable"
	CodeAutoscalerTargetMissing      Code = "AutoscalerTargetMissing"
	CodeOverlappingSelector          Code = "OverlappingSelector"
	CodeOwnerNotReady                Code = "OwnerNotReady"
	CodeWorkloadNotReady             Code = "WorkloadNotReady"
	CodeUpdateHeld                   Code = "UpdateHeld"
	CodeDrainBlocked                 Code = "DrainBlocked"
	CodeWakeUpMissed                 Code = "WakeUpMissed"
	CodeVerticalAutoscalerConflict   Code = "VerticalAutoscalerConflict"
	CodePodDeletionFailed            Code = "PodDeletionFailed"
	CodeQuotaBlocked                 Code = "QuotaBlocked"
	CodePodCreationFailed            Code = "PodCreationFailed"
	CodeOwnedByOperator              Code = "OwnedByOperator"
	CodeScalingHalted                Code = "ScalingHalted"
	CodeRolloutAborted               Code = "RolloutAborted"
	CodeRolloutPaused                Code = "RolloutPaused"
	CodeProgressDeadlineExceeded     Code = "ProgressDeadlineExceeded"
	CodePodsNotReady                 Code = "PodsNotReady"
	CodeReplicaSetCollisions         Code = "ReplicaSetCollisions"
	CodeAutoscalerNotReady           Code = "AutoscalerNotReady"
	CodeAutoscalerPaused             Code = "AutoscalerPaused"
	CodeManifestDiffers              Code = "ManifestDiffers"
	CodeWritersFighting              Code = "WritersFighting"
	CodeAutoscalerIntentOrphaned     Code = "AutoscalerIntentOrphaned"
	CodeOutOfSync                    Code = "OutOfSync"
	CodeIntentConflict               Code = "IntentConflict"
	CodeIntentIgnored                Code = "IntentIgnored"
	CodeIntentExpired                Code = "IntentExpired"
	CodeNoBaseline                   Code = "NoBaseline"
	CodeCountRefused                 Code = "CountRefused"
	CodeDuplicateTarget              Code = "DuplicateTarget"
	CodeTargetMissing                Code = "TargetMissing"
	CodeWriteRefused                 Code = "WriteRefused"
	CodeSuspended                    Code = "Suspended"
	CodeIntentWillBeReset            Code = "IntentWillBeReset"
	CodeDeployBlocked                Code = "DeployBlocked"
	CodeApplicationOutOfSync         Code = "ApplicationOutOfSync"
	CodeReplicasDropped              Code = "ReplicasDropped"
	CodePodsDisrupted                Code = "PodsDisrupted"
	CodeAutoscalerFlapping           Code = "AutoscalerFlapping"
)

// check adds the findings of one concern to an examination. A new one is added to one of the lists below.
type check func(*examination)

// The checks, by what they need. Findings of one severity keep this order.
var (
	checksOfSurroundings = []check{
		checkOwnStatus, checkOwnersReady, checkScalers, checkVerticalAutoscalers, checkUndoneDownscale,
		checkRefusedChanges, checkHeldUpdate, checkDrain,
	}

	checksOfWorkload = []check{
		checkDrift, checkCollisions, checkPodCreation, checkPods, checkPaused, checkProgressDeadline, checkArgoRollout,
		checkFightInEvents, checkMultipleAutoscalers, checkAutoscalers, checkScaledObjects, checkAutoscalerTargets, checkManifests,
		checkFlapping, checkOverlap, checkDisruptions, checkOwner, checkDeployFailures, checkHeldOutOfSync, checkStillIgnoredBounds,
	}
	checksOfServiceScale = []check{
		checkTarget, checkDuplicateServiceScales, checkCount, checkBackOff, checkResets, checkSuspended, checkIntents,
	}
	checksWithoutServiceScale = []check{checkLeftoverBounds, checkLeftoverStop, checkLeftoverLabels, checkStillIgnoredCount}
)

// findings runs the checks that apply, and returns what they find, worst first.
func (e *examination) findings() []Finding {
	e.found = []Finding{}
	if e.workload != nil {
		e.run(checksOfSurroundings)
		e.run(checksOfWorkload)
		e.addFindingsOfOwnedWorkloads()
	}
	if e.serviceScale != nil {
		e.run(checksOfServiceScale)
	} else {
		e.run(checksWithoutServiceScale)
	}
	slices.SortStableFunc(e.found, func(a, b Finding) int { return b.Severity.Compare(a.Severity) })
	return e.found
}

func (e *examination) run(checks []check) {
	for _, check := range checks {
		check(e)
	}
}
