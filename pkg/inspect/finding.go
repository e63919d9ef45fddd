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
)

// check adds the findings of one concern. A new one is listed in findings.
type check func(*examination)

func (e *examination) findings() []Finding {
	var checks []check
	if e.workload != nil {
		checks = append(checks, checkDrift, checkCollisions, checkPodCreation, checkPods, checkRollout, checkArgoRollout, checkFightInEvents, checkManifests,
			checkAutoscalers, checkScaledObjects, checkAutoscalerTargets, checkOverlap, checkOwner)
	}
	if e.serviceScale != nil {
		checks = append(checks, checkTarget, checkCount, checkIntents)
	} else {
		checks = append(checks, checkLeftoverBounds, checkLeftoverStop)
	}
	e.found = []Finding{}
	for _, run := range checks {
		run(e)
	}
	slices.SortStableFunc(e.found, func(a, b Finding) int { return b.Severity.Compare(a.Severity) })
	return e.found
}
