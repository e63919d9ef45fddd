package action

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fit"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// Fitting makes a Changes say whether its growth will fit. The preview and the run share one forecast.
type Fitting struct {
	// Room is nil for a cluster, which is read only if something grows.
	Room *Room
	// WithoutNodes selects nodes to suppose gone, and may be nil.
	WithoutNodes labels.Selector
	// Patience is how long a preview or a finished run waits for the forecast.
	Patience time.Duration
	// Err is set if the forecast could not be made.
	Err error

	isStarted bool
	// forecast is nil if nothing grows.
	forecast *Forecast
}

// startForecast starts the forecast for some planned changes, unless there is one.
func (c *Changes) startForecast(ctx context.Context, planned []apply.Change) {
	f := c.Fitting
	if f.isStarted {
		return
	}
	f.isStarted = true
	question := fit.Question{WithoutNodes: f.WithoutNodes}
	for _, resize := range Resizes(c.Snapshot, planned) {
		if resize.To != resize.From || f.WithoutNodes != nil {
			question.Resizes = append(question.Resizes, fit.Resize{Resize: resize, Shrinks: resize.To < resize.From})
		}
	}
	if !question.NeedsNodes() {
		return
	}
	if f.Room == nil {
		f.Room = ReadRoom(ctx, c.Cluster)
	}
	f.forecast = f.Room.Forecast(ctx, c.Snapshot, question)
}

// forecastBeforeWriting starts the forecast of a run that has had no preview. It gives the list of pods a moment
// to begin, since a later one would miss the pods that the growth preempts.
func (c *Changes) forecastBeforeWriting(ctx context.Context) {
	const headStart = 500 * time.Millisecond
	if c.Fitting == nil || c.Fitting.isStarted || c.Options.DryRun != apply.DryRunNone {
		return
	}
	plain := *c
	plain.Fitting = nil
	plain.Policies = nil
	plain.Warn = func(string, ...any) {}
	c.startForecast(ctx, plain.Preview(ctx))
	if c.Fitting.forecast != nil {
		awaitClosed(ctx, c.Fitting.Room.reading.Begun(), headStart)
	}
}

// addFits gives each change that grows its forecast.
func (c *Changes) addFits(ctx context.Context, changes []apply.Change) {
	if c.Fitting == nil {
		return
	}
	c.startForecast(ctx, changes)
	forecast := c.Fitting.forecast
	if forecast == nil || !slices.ContainsFunc(changes, func(change apply.Change) bool { return change.GoesAhead() }) {
		return
	}
	answer, err := forecast.Await(ctx, c.Fitting.Patience)
	if err != nil {
		c.Fitting.Err = err
		return
	}
	forecast.AddTo(changes, answer)
	for i := range changes {
		changes[i].Warn(shortfallWarning(changes[i].Fit))
	}
}

// AddTo gives each change its part of an answer, unless it has not come out as it was planned.
func (f *Forecast) AddTo(changes []apply.Change, answer *fit.Answer) {
	planned := map[workload.Ref]int32{}
	for _, resize := range f.question.Resizes {
		planned[resize.Ref] = resize.To
	}
	for i := range changes {
		change := &changes[i]
		change.Fit = nil
		if change.GoesAhead() && change.To != nil && *change.To == planned[change.Ref()] {
			change.Fit = answer.Workloads[change.Ref()]
		}
	}
}

// shortfallWarning warns of pods that will not fit, or returns "". The forecast may be nil.
func shortfallWarning(forecast *fit.Fit) string {
	if forecast == nil || !forecast.Verdict.IsShort() {
		return ""
	}
	return fmt.Sprintf("only %d of its %s will fit", forecast.Fits, text.Count(forecast.Replicas, "pod"))
}
