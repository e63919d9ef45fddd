package autoscaling

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// recent is how far back an HPA's rescales count.
const recent = time.Hour

// rescale is an HPA's Event for a change of count.
type rescale struct {
	workload.Scaling
	// why is the reason in its message, which may be empty.
	why string
}

// metricSelector matches the selector that the controller prints, in Go's syntax, after the name of an external metric.
var metricSelector = regexp.MustCompile(`\((nil|<nil>|&LabelSelector\{.*\})\)`)

// rescalesIn returns the rescales among an HPA's Events, in the same order.
func rescalesIn(events []*workload.Event) []rescale {
	var rescales []rescale
	for _, event := range events {
		if scaling, ok := event.Scaling(); ok {
			_, why, _ := strings.Cut(event.Message, "reason:")
			rescales = append(rescales, rescale{Scaling: scaling, why: strings.TrimSpace(metricSelector.ReplaceAllString(why, ""))})
		}
	}
	return rescales
}

// direction returns the way that metrics moved the count. It is empty if a bound did, or no reason is given.
func (r rescale) direction() direction {
	switch {
	case strings.HasSuffix(r.why, "above target"):
		return up
	case strings.HasSuffix(r.why, "below target"):
		return down
	}
	return ""
}

// Reason is what an HPA gave as the cause of its last change. It is zero if that is not known.
type Reason struct {
	// Quote is a sentence with the HPA's own words, and Brief has just the few that matter.
	Quote, Brief string
}

// aroundMetric matches what the controller puts around the name of the metric that made it grow.
var aroundMetric = regexp.MustCompile(`^\w+ metric |( container)? resource( utilization \(percentage of request\))?| above target$`)

// LastReason returns the reason for an HPA's last change, from its Events, which are earliest first.
func LastReason(hpa *workload.Autoscaler, events []*workload.Event) Reason {
	rescales := rescalesIn(events)
	if len(rescales) == 0 {
		return Reason{}
	}
	last := rescales[len(rescales)-1]
	// The Event and lastScaleTime are stamped apart. Kubernetes drops Events in a burst, so the newest may be of an earlier change.
	const sameTime = 2 * time.Second
	isOfEarlierChange := hpa.LastScale.Sub(last.Time) > sameTime
	if last.why == "" || isOfEarlierChange {
		return Reason{}
	}
	return Reason{
		Quote: fmt.Sprintf("its reason for last scaling, to %d: %q", last.To, last.why),
		Brief: last.briefly(),
	}
}

// briefly gives the reason for a rescale in a few words.
func (r rescale) briefly() string {
	switch {
	case r.Exceeded == workload.Minimum:
		return "it last grew to meet its minimum"
	case r.Exceeded == workload.Maximum:
		return "it last shrank to meet its maximum"
	case r.direction() == up:
		return "it last grew on " + aroundMetric.ReplaceAllString(r.why, "")
	case r.direction() == down:
		return "it last shrank, being below target"
	}
	return "its last reason: " + r.why
}

// GrowthInRollout says that an HPA grew on its pods' own usage just after a rollout began, or returns "".
// Events are the HPA's, and replicaSets the workload's, both earliest first.
func GrowthInRollout(events []*workload.Event, replicaSets []*workload.Workload, asOf time.Time) string {
	if len(replicaSets) < 2 {
		return ""
	}
	const startup = 5 * time.Minute
	newest := replicaSets[len(replicaSets)-1]
	rescales := rescalesIn(events)
	i := slices.IndexFunc(rescales, func(r rescale) bool { return r.direction() == up && !r.Time.Before(newest.Created) })
	if i < 0 {
		return ""
	}
	growth := rescales[i]
	resource, _, _ := strings.Cut(growth.why, " ")
	delay := growth.Time.Sub(newest.Created)
	isOnUsage := resource == "cpu" || resource == "memory"
	if !isOnUsage || delay > startup || asOf.Sub(growth.Time) > recent {
		return ""
	}
	cure := "a stabilization window for scaleUp"
	if resource == "cpu" {
		// The controller sets aside the cpu of a pod that is not ready yet, but not its memory.
		cure = "a startup probe or " + cure
	}
	return fmt.Sprintf("it grew on %s %s into the rollout of revision %s, perhaps only since new pods use more as they start; "+
		"%s prevents that",
		resource, duration.HumanDuration(delay), newest.RevisionAnnotations.Revision, cure)
}
