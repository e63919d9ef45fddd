package autoscaling

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// answerTime is how long a controller may take to act on a change. An HPA is synced every 15 seconds by default.
const answerTime = time.Minute

// The words that several obstacles share.
const (
	readLogsOfKEDA = "Read the logs of KEDA's operator"
	hpaController  = "the HPA controller in kube-controller-manager"
)

// Obstacle says why an autoscaler cannot act.
type Obstacle struct {
	// State is a few words, such as "it cannot read its target".
	State string
	// Message completes a sentence that starts with the autoscaler. It is empty while there is nothing to report yet.
	Message string
	// MayPass reports that its controller may not have had time to get over it.
	MayPass bool
	// IsOfKEDA reports that the ScaledObject shows more than its HPA.
	IsOfKEDA bool
}

// FindObstacle returns what keeps one of a workload's autoscalers from acting, other than its metrics and its
// triggers. One that lasts comes before one that may pass. It reads neither pods nor Events.
func FindObstacle(inv *inventory.Inventory, a *workload.Autoscaler, w *workload.Workload) (Obstacle, bool) {
	if a.Deleting || w.Deleting || a.KEDA.IsPaused() {
		return Obstacle{}, false
	}
	obstacles := []Obstacle{
		inConditions(inv, a, w), ofScaledObject(inv, a, w), leftAtZero(inv, a, w),
		inSilence(inv, a), outsideBounds(inv, a, w), inStaleStatus(inv, a, w),
	}
	obstacles = slices.DeleteFunc(obstacles, func(o Obstacle) bool { return o == Obstacle{} })
	if len(obstacles) == 0 {
		return Obstacle{}, false
	}
	if lasting := slices.IndexFunc(obstacles, func(o Obstacle) bool { return !o.MayPass }); lasting >= 0 {
		return obstacles[lasting], true
	}
	return obstacles[0], true
}

// inConditions quotes an HPA's false AbleToScale or ScalingActive.
func inConditions(inv *inventory.Inventory, a *workload.Autoscaler, w *workload.Workload) Obstacle {
	condition := a.Obstacle
	// At 0 the controller does not get as far as ScalingActive.
	isLeftOver := condition.Type == workload.ScalingActive && w.Replicas == 0
	if condition.Type == "" || isLeftOver {
		return Obstacle{}
	}
	var obstacle Obstacle
	var inability string
	switch condition.Reason {
	case workload.FailedGetScale:
		inability = "cannot read its target"
		// A deploy may create the HPA first. Its next sync finds the target, and brings that within bounds.
		obstacle.MayPass = isYoung(inv, w.Created) && strings.Contains(condition.Message, "not found")
	case workload.FailedUpdateScale:
		inability = "cannot write its count"
		obstacle.MayPass = workload.TellsOfConflict(condition.Message)
	case workload.AmbiguousSelector:
		inability = "shares pods with another HPA"
	default:
		inability = "cannot act"
	}
	obstacle.State = "it " + inability
	obstacle.Message = text.Sentences(inability+", so it does not follow load", describeExcess(a, w), quote(a, condition))
	return obstacle
}

// quote returns a sentence with a condition in its own words.
func quote(a *workload.Autoscaler, condition workload.Obstacle) string {
	reporter := "It"
	if a.ScaledObject != "" && a.Is(workload.HPAKind) {
		reporter = "Its HPA " + a.Name
	}
	words := condition.Type + "=False"
	if condition.Reason != "" {
		words += " (" + condition.Reason + ")"
	}
	if condition.Message != "" {
		words += ": " + condition.Message
	}
	return reporter + " reports " + words
}

// ofScaledObject finds a ScaledObject that is not failing, and yet does not autoscale.
func ofScaledObject(inv *inventory.Inventory, a *workload.Autoscaler, w *workload.Workload) Obstacle {
	keda := &a.KEDA
	// A ScaledObject that has an HPA has been merged into it.
	isAlone := a.Is(workload.ScaledObjectKind)
	_, hasGap := inv.WhyUnread(workload.HPAKind)
	lacksHPA := isAlone && inv.WasListed(workload.HPAKind) && !hasGap
	obstacle := Obstacle{IsOfKEDA: true, MayPass: isYoung(inv, specWritten(a))}
	switch {
	case keda.IsFailing():
		return Obstacle{}
	case keda.IsStillPaused:
		obstacle.State = "it still reports that it is paused"
		fact := describeStalePause(keda)
		hasHPA := !isAlone || (keda.NamesHPA && !lacksHPA)
		if !hasHPA {
			fact += ". It has no HPA, so nothing autoscales the workload"
		}
		obstacle.Message = text.Sentences(fact, describeExcess(a, w), readLogsOfKEDA)
		// With an HPA it scales all the same, except perhaps from 0, which leftAtZero finds.
		obstacle.MayPass = obstacle.MayPass || hasHPA
	case lacksHPA && keda.IsReady && !keda.ReportsPause:
		obstacle.State = "it has no HPA"
		obstacle.Message = "is Ready but has no HPA, so nothing scales the workload beyond its minimum. " + readLogsOfKEDA
	case isAlone && keda.Obstacle.Type != "":
		// HPAActive only repeats the HPA's own condition, which is the fresher where it was read.
		obstacle.State = "it cannot act"
		obstacle.Message = "cannot act, so it does not follow load. " + quote(a, keda.Obstacle)
		// New pods have no metrics at first, and only the HPA records since when.
		obstacle.MayPass = saysPodsLackMetrics(keda.Obstacle.Message)
	default:
		return Obstacle{}
	}
	return obstacle
}

// describeStalePause completes a sentence about a ScaledObject that reports a pause which nothing asks for.
func describeStalePause(keda *workload.KEDA) string {
	const fact = "still reports that it is paused, although "
	if keda.FalsePause != "" {
		return fact + "its annotation " + keda.FalsePause + " is false; try removing that"
	}
	return fact + "no annotation asks for that"
}

// leftAtZero finds a count of 0 that KEDA should have raised at any of its polls.
func leftAtZero(inv *inventory.Inventory, a *workload.Autoscaler, w *workload.Workload) Obstacle {
	keda, polling := &a.KEDA, a.KEDA.Polling
	isAtZero := a.Target == w.Ref && w.Replicas == 0 && w.WasObserved && w.Overlay == nil
	shouldPoll := keda.IsStillPaused || (keda.IsReady && !keda.ReportsPause)
	isFree := shouldPoll && !keda.IsFailing() && !keda.ScaleOutPaused
	if polling == nil || a.IsUnapplied || !isAtZero || !isFree {
		return Obstacle{}
	}
	why := describeExcess(a, w)
	isActive := ptr.Deref(keda.Active, false)
	if isActive {
		why = "a trigger is active"
	}
	lastChange := slices.MaxFunc([]time.Time{w.Updated, specWritten(a), polling.LastActive}, time.Time.Compare)
	if why == "" || !hasLasted(inv, lastChange.Add(polling.Interval)) {
		return Obstacle{}
	}
	var pause string
	if keda.IsStillPaused {
		pause = "it " + describeStalePause(keda)
	}
	return Obstacle{
		State:   "it has not started it",
		Message: text.Sentences("has not raised the count from 0", why, pause, readLogsOfKEDA),
		// Without managedFields, the minimum may just have been raised.
		MayPass:  !isActive && a.SpecWritten.IsZero(),
		IsOfKEDA: true,
	}
}

// inSilence finds an autoscaler that its controller has not reported on.
func inSilence(inv *inventory.Inventory, a *workload.Autoscaler) Obstacle {
	if !a.IsUnobserved {
		return Obstacle{}
	}
	obstacle := Obstacle{State: "its controller has not reported on it", IsOfKEDA: a.Is(workload.ScaledObjectKind)}
	controller := hpaController
	if obstacle.IsOfKEDA {
		controller = "KEDA's operator"
	}
	obstacle.MayPass = !hasLasted(inv, a.Updated)
	if !isYoung(inv, a.Updated) {
		obstacle.Message = "has no status for its present spec, so it may not be acting at all. See that " + controller + " runs"
		if obstacle.IsOfKEDA {
			obstacle.Message += ", and watches this namespace"
		}
	}
	return obstacle
}

// outsideBounds finds a count that an HPA should have corrected by now, whatever its metrics.
func outsideBounds(inv *inventory.Inventory, a *workload.Autoscaler, w *workload.Workload) Obstacle {
	excess := describeExcess(a, w)
	if excess == "" || !hasHadTimeToSee(inv, a, w) || !hasLasted(inv, specWritten(a)) {
		return Obstacle{}
	}
	if a.SpecWritten.IsZero() {
		return Obstacle{
			State:   "the count is outside its bounds",
			Message: text.Sentences("has not enforced its bounds so far", excess, "without managedFields, nothing shows for how long"),
			MayPass: true,
		}
	}
	return Obstacle{
		State: "it does not enforce its bounds",
		Message: text.Sentences("has not enforced its bounds", excess,
			"see that its controller runs, and that no admission webhook or other writer undoes its writes"),
	}
}

// inStaleStatus finds an HPA whose status is about a count that the workload has long since left. Each sync rewrites it.
func inStaleStatus(inv *inventory.Inventory, a *workload.Autoscaler, w *workload.Workload) Obstacle {
	// Without managedFields, nothing says when the count changed.
	knowsTimes := !a.SpecWritten.IsZero()
	hasSeenCount := a.Current > 0 || a.Disabled
	isOfOtherCount := hasSeenCount && a.Current != w.Replicas && a.Desired != w.Replicas
	isQuiet := hasHadTimeToSee(inv, a, w) && hasLasted(inv, a.Updated)
	if !knowsTimes || !isOfOtherCount || !isQuiet {
		return Obstacle{}
	}
	return Obstacle{
		State: "its status is out of date",
		Message: fmt.Sprintf("still reports a count of %d, where it is %d, so it may not be acting at all. See that %s runs",
			a.Current, w.Replicas, hpaController),
	}
}

// hasHadTimeToSee reports whether an HPA that targets a running workload should know of its present count.
func hasHadTimeToSee(inv *inventory.Inventory, a *workload.Autoscaler, w *workload.Workload) bool {
	isLiveHPA := a.Is(workload.HPAKind) && !a.Created.IsZero() && a.Target == w.Ref
	isRunning := w.Replicas > 0 && w.WasObserved && w.Observed && w.Overlay == nil
	return isLiveHPA && isRunning && hasLasted(inv, w.Updated)
}

// specWritten returns the latest time at which an autoscaler's spec or annotations may have changed.
func specWritten(a *workload.Autoscaler) time.Time {
	return cmp.Or(a.SpecWritten, a.Updated)
}

// describeExcess returns "the count is 1, below its minimum of 2", or "" for a count that the bounds allow.
// Bounds that have not been applied cannot be exceeded.
func describeExcess(a *workload.Autoscaler, w *workload.Workload) string {
	count := w.Replicas
	isIdle := a.KEDA.IdleAt != nil && count == *a.KEDA.IdleAt
	switch {
	case a.Target != w.Ref || a.IsUnapplied || isIdle:
		return ""
	case count < a.Min:
		return fmt.Sprintf("the count is %d, below its minimum of %d", count, a.Min)
	case count > a.Max:
		return fmt.Sprintf("the count is %d, above its maximum of %d", count, a.Max)
	}
	return ""
}

// isYoung reports whether a controller is known not to have had time to answer a change.
func isYoung(inv *inventory.Inventory, change time.Time) bool {
	return inv.AtLatest().Sub(change) <= answerTime
}

// hasLasted reports whether a controller is known to have had time to answer a change.
func hasLasted(inv *inventory.Inventory, change time.Time) bool {
	return inv.AsOf().Sub(change) > answerTime
}
