package tools

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

const kubeGreenManager = "kube-green"

// kubeGreen puts a workload to sleep and wakes it by server-side apply, and has no manifest.
var kubeGreen = &Tool{Name: "kube-green", Managers: []string{kubeGreenManager}, SizesOnPurpose: true, holds: kubeGreenHold}

// kubeGreenHold returns a Hold while kube-green has the workload at 0, and else nil.
func kubeGreenHold(_ View, w *workload.Workload) *Hold {
	isAsleep := w.Replicas == 0 && hasManager(w.FieldOwners, kubeGreenManager)
	if !isAsleep {
		return nil
	}
	return &Hold{
		Name:         "kube-green",
		Replicas:     new(int32(0)),
		Detail:       "asleep; it skips the wake-up if the count is changed meanwhile",
		Until:        "kube-green wakes it",
		IsDownscaler: true,
	}
}

// MissedWakeUp returns when a SleepInfo should have woken its workloads from their present
// sleep. It is not ok for any other object, for one that is awake, and before that time.
func MissedWakeUp(sleepInfo *workload.Generic, now time.Time) (due time.Time, ok bool) {
	// kube-green acts within a minute of the time, or not at all.
	const leeway = 5 * time.Minute
	isAsleep := sleepInfo.Kind == "SleepInfo" && sleepInfo.Setting("status.operation") == "SLEEP"
	asleepSince, err := time.Parse(time.RFC3339, sleepInfo.Setting("status.lastScheduleTime"))
	if !isAsleep || err != nil {
		return time.Time{}, false
	}
	hour, minute, _ := strings.Cut(sleepInfo.Setting("spec.wakeUpAt"), ":")
	zone := cmp.Or(sleepInfo.Setting("spec.timeZone"), "UTC")
	schedule, err := cron.ParseStandard(fmt.Sprintf("CRON_TZ=%s %s %s * * %s", zone, minute, hour, sleepInfo.Setting("spec.weekdays")))
	if err != nil {
		return time.Time{}, false
	}
	due = schedule.Next(asleepSince)
	return due, !due.IsZero() && now.Sub(due) > leeway
}
