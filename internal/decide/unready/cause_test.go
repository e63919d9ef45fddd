package unready

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func ago(age time.Duration) time.Time { return now.Add(-age) }

// podEdit changes one thing about a pod.
type podEdit func(*unreadyPod)

// pendingPod returns a pod on a live cluster that was created and scheduled a minute ago.
func pendingPod(edits ...podEdit) *unreadyPod {
	report := &workload.PodReport{Since: ago(time.Minute)}
	pod := &unreadyPod{
		Pod:    &workload.Pod{Meta: workload.Meta{Created: report.Since}, Node: "n", Phase: corev1.PodPending, Unready: report},
		report: report,
		asOf:   now,
		isLive: true,
	}
	for _, edit := range edits {
		edit(pod)
	}
	return pod
}

func aged(age time.Duration) podEdit {
	return func(p *unreadyPod) {
		p.Created = ago(age)
		p.report.Since = p.Created
	}
}

func unschedulable(message string) podEdit {
	return func(p *unreadyPod) {
		p.Node = ""
		p.report.Unscheduled = corev1.PodReasonUnschedulable
		p.report.SchedulerMessage = message
	}
}

func ended(reason, message string) podEdit {
	return func(p *unreadyPod) {
		p.Phase = corev1.PodFailed
		p.report.Reason, p.report.Message = reason, message
	}
}

func terminating(pastGracePeriod time.Duration) podEdit {
	return func(p *unreadyPod) {
		p.Deleting = true
		p.report.GoneBy = ago(pastGracePeriod)
	}
}

func with(container workload.Container) podEdit {
	return func(p *unreadyPod) { p.report.Containers = append(p.report.Containers, container) }
}

// warning adds a Warning that began some time ago and has just been repeated.
func warning(reason, message string, age time.Duration) podEdit {
	return func(p *unreadyPod) {
		p.events = append(p.events, &workload.Event{Reason: reason, Message: message, Warning: true, First: ago(age), Time: now})
	}
}

func event(reason string) podEdit {
	return func(p *unreadyPod) {
		p.events = append(p.events, &workload.Event{Reason: reason, First: now, Time: now})
	}
}

var (
	running  = with(workload.Container{Name: "app", Running: true})
	crashing = with(workload.Container{Name: "app", Waiting: "CrashLoopBackOff", Restarts: 3, Exit: &workload.Exit{Reason: "Error"}})
	noCPU    = unschedulable("3 Insufficient cpu.")
)

func fromFiles(p *unreadyPod)       { p.isLive = false }
func followsAnother(p *unreadyPod)  { p.followsAnother = true }
func containersReady(p *unreadyPod) { p.report.ContainersReady = true }

func TestCause(t *testing.T) {
	const lasts, passes = true, false
	exited := func(exit workload.Exit) podEdit {
		return with(workload.Container{Running: true, Restarts: 2, Exit: &exit})
	}
	gated := func(p *unreadyPod) { p.report.Unscheduled = corev1.PodReasonSchedulingGated }
	preempting := func(p *unreadyPod) { p.report.Preempting = true }
	unmetGate := func(p *unreadyPod) { p.report.UnmetGate = "lb" }
	failedMount := warning("FailedMount", "timed out", 0)
	for name, test := range map[string]struct {
		pod     *unreadyPod
		state   string
		lasting bool
	}{
		"stopping in time":     {pendingPod(terminating(time.Minute)), "terminating", passes},
		"stopping too long":    {pendingPod(terminating(2 * time.Minute)), "terminating", lasts},
		"evicted":              {pendingPod(ended("Evicted", "low on memory")), "no longer running (Evicted)", passes},
		"rejected as evicted":  {pendingPod(ended("Evicted", "Pod was rejected: x")), "rejected by the node (Evicted)", lasts},
		"ended with no reason": {pendingPod(ended("", "")), "no longer running (Failed)", passes},

		"gated":                    {pendingPod(gated), "held by a scheduling gate", passes},
		"no room":                  {pendingPod(noCPU), "unschedulable", lasts},
		"no room, in a fresh dump": {pendingPod(noCPU, aged(0), fromFiles), "unschedulable", lasts},
		"a node is coming":         {pendingPod(noCPU, event("TriggeredScaleUp")), "waiting for a new node", passes},
		"a node is not, after all": {pendingPod(noCPU, aged(0), event("Nominated"), event("FailedScaleUp")), "unschedulable", lasts},
		"preempting":               {pendingPod(noCPU, preempting), "waiting for the pods that it preempts", passes},
		"room is being freed":      {pendingPod(noCPU, followsAnother), "waiting for an older pod to stop", passes},
		"room would not help":      {pendingPod(unschedulable("untolerated taint"), followsAnother), "unschedulable", lasts},

		"crashing":          {pendingPod(crashing), "in CrashLoopBackOff", lasts},
		"killed by a probe": {pendingPod(crashing, warning("Unhealthy", "Liveness probe failed", 0)), "in CrashLoopBackOff (killed by a probe)", lasts},
		"between back-offs": {pendingPod(exited(workload.Exit{Reason: "OOMKilled", Time: now})), "in CrashLoopBackOff (OOMKilled)", lasts},
		"after a long run":  {pendingPod(exited(workload.Exit{Time: now, Ran: time.Hour})), "running but not ready", passes},
		"crashed long ago":  {pendingPod(aged(2*time.Hour), exited(workload.Exit{Time: ago(time.Hour)})), "running but not ready", passes},
		"was ready since":   {pendingPod(exited(workload.Exit{Time: ago(2 * time.Minute)})), "running but not ready", passes},
		"no image":          {pendingPod(with(workload.Container{Waiting: "ErrImagePull"})), "in ImagePullBackOff", lasts},
		"a bad spec":        {pendingPod(with(workload.Container{Waiting: "InvalidImageName"})), "in InvalidImageName", lasts},

		"a readiness gate":   {pendingPod(containersReady, unmetGate), "waiting for the readiness gate lb", passes},
		"a lost node":        {pendingPod(containersReady), "on a node that is not ready", lasts},
		"an init container":  {pendingPod(with(workload.Container{Name: "db", IsInit: true, Running: true})), "still running the init container db", passes},
		"a failing probe":    {pendingPod(running, warning("Unhealthy", "Readiness probe failed", 0)), "failing the readiness probe", passes},
		"a mount, once":      {pendingPod(failedMount), "unable to start (FailedMount)", passes},
		"a mount, for long":  {pendingPod(warning("FailedMount", "timed out", 3*time.Minute)), "unable to start (FailedMount)", lasts},
		"a missing Secret":   {pendingPod(warning("FailedMount", `secret "a" not found`, 0)), "unable to start (FailedMount)", lasts},
		"a mount that works": {pendingPod(failedMount, event("Pulling")), "still pulling an image", passes},
		"scheduled at last":  {pendingPod(warning("FailedScheduling", "", time.Hour)), "still starting", passes},
	} {
		if got := test.pod.cause(); got.State != test.state || got.Lasting != test.lasting {
			t.Errorf("%s: got %+v, want %q and Lasting %t", name, got, test.state, test.lasting)
		}
	}
}

func TestHowLongALivePodMayBeUnschedulable(t *testing.T) {
	for message, allowed := range map[string]time.Duration{
		"3 Insufficient cpu.":                               15 * time.Second,
		"3 node(s) had untolerated taint {spot: }.":         15 * time.Second,
		"pod has unbound immediate PersistentVolumeClaims.": 2 * time.Minute,
	} {
		for age, want := range map[time.Duration]bool{allowed: false, allowed + time.Second: true} {
			if got := pendingPod(unschedulable(message), aged(age)).cause(); got.Lasting != want {
				t.Errorf("%q after %s: %+v", message, age, got)
			}
		}
	}
}

func TestWhatAContainerMayHavePrintedCanBeLeftOut(t *testing.T) {
	const output = "hunter2"
	startError := &workload.Exit{Reason: "StartError", Message: output}
	for name, pod := range map[string]*unreadyPod{
		"a readiness probe": pendingPod(running, warning("Unhealthy", "Readiness probe failed: "+output, 0)),
		"a liveness probe":  pendingPod(crashing, warning("Unhealthy", "Liveness probe failed: connection refused "+output, 0)),
		"a hook":            pendingPod(with(workload.Container{Waiting: "PostStartHookError", Message: output})),
		"the runtime":       pendingPod(with(workload.Container{Waiting: "CrashLoopBackOff", Exit: startError})),
		"a volume plugin":   pendingPod(warning("FailedMount", output, 0)),
		"a pod that ended":  pendingPod(ended("", output)),
	} {
		if got := pod.cause().Detail; !strings.Contains(got, output) {
			t.Errorf("%s, with output: got %q", name, got)
		}
		pod.omitsOutput = true
		if got := pod.cause().Detail; strings.Contains(got, output) {
			t.Errorf("%s, without output: got %q", name, got)
		}
	}
}
