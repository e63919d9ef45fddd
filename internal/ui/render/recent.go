package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// Explained is what "explain" prints.
type Explained struct {
	inspect.Report
	// History is oldest first.
	History []*history.Entry `json:"history,omitempty"`
}

// latest is nil unless the last change of count is certain, and led to the present one.
func (r *Explained) latest() *history.Entry {
	for _, e := range slices.Backward(r.History) {
		if e.Type == history.TypeScaled && !e.Possible && e.To != nil && *e.To == r.Replicas.Spec {
			return e
		} else if e.Type != history.TypeIntent && e.Type != history.TypeGap {
			break
		}
	}
	return nil
}

// RecentChange is a sentence on a Scaled with a To. It is not escaped.
func (s Style) RecentChange(e *history.Entry) string {
	what := fmt.Sprintf("was scaled to %d", *e.To)
	if e.From != nil && *e.From > *e.To {
		what = fmt.Sprintf("fell from %d to %d", *e.From, *e.To)
	} else if e.From != nil {
		what = fmt.Sprintf("rose from %d to %d", *e.From, *e.To)
	}
	age := text.Count(int(max(s.Now.Sub(e.Time.Time), 0).Seconds()), "second")
	if minutes := int(s.Now.Sub(e.Time.Time).Minutes()); minutes > 90 {
		age = duration.HumanDuration(s.Now.Sub(e.Time.Time))
	} else if minutes > 0 {
		age = text.Count(minutes, "minute")
	}
	return fmt.Sprintf("%s %s, %s ago%s, by %s.", e.Key().String(), what, age, e.Doubts(), e.Who())
}

// timeline is the earlier changes, among the Events that they do not stand for. It keeps "explain" to one screen.
func (s Style) timeline(r *Explained) string {
	type dated struct {
		time  time.Time
		words string
	}
	var lines []dated
	latest := r.latest()
	earlier := slices.DeleteFunc(slices.Clone(r.History), func(e *history.Entry) bool { return !e.IsWrite() || e == latest })
	for _, e := range slices.Backward(joinSteps(earlier)) {
		lines = append(lines, dated{e.Time.Time, e.Describe()})
	}
	for _, event := range r.Events {
		message := event.Message
		if name, isHPA := strings.CutPrefix(event.About, "horizontalpodautoscaler/"); isHPA {
			message = "HPA " + name + ": " + message
		}
		if event.Count > 1 {
			message += fmt.Sprintf(" (x%d)", event.Count)
		}
		isTold := len(earlier) > 0 || latest != nil
		if event.Reason != workload.ScalingReason && (!isTold || event.Reason != workload.RescaleReason && event.Reason != "Scaled") {
			lines = append(lines, dated{event.Time, message})
		}
	}
	slices.SortStableFunc(lines, func(a, b dated) int { return b.time.Compare(a.time) })
	lines = lines[:min(len(lines), 4-2*min(len(r.Findings), 1))]
	var out strings.Builder
	width := 0
	for _, line := range lines {
		width = max(width, len(s.Relative(line.time)))
	}
	for _, line := range lines {
		age := fmt.Sprintf("%s%-*s  ", indent, width, s.Relative(line.time))
		out.WriteString(s.wrap(age, strings.Repeat(" ", len(age)), line.words))
	}
	return out.String()
}

// joinSteps makes one change of an autoscaler's climb, which would crowd out what came before.
func joinSteps(changes []*history.Entry) (joined []*history.Entry) {
	isStep := func(e *history.Entry) bool {
		return e.From != nil && e.To != nil && e.Writer.Manager == workload.HPAManager
	}
	for _, e := range changes {
		if n := len(joined) - 1; n >= 0 && isStep(joined[n]) && isStep(e) && *joined[n].To == *e.From && *joined[n].From < *e.From == (*e.From < *e.To) {
			run := *e
			run.From, joined[n] = joined[n].From, &run
		} else {
			joined = append(joined, e)
		}
	}
	return joined
}

// howToFindUser is empty unless the latest change is of a kind that people make, with nobody on record.
func (s Style) howToFindUser(r *Explained) string {
	e := r.latest()
	if e == nil || e.Writer.Basis != inspect.BasisUnknown && !strings.HasPrefix(e.Writer.Manager, "kubectl") && e.Writer.Revision == 0 {
		return ""
	}
	command := text.Command("kubectl", "servicescale", "history", r.Ref().String(), "-n", r.Metadata.Namespace, "--audit-log", "FILE")
	return s.message("Only the API server's audit log has the user:", command)
}
