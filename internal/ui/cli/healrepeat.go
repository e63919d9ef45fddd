package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
)

// repeat heals at every interval until it is interrupted. Each cluster has a loop of its own, which
// goes on after a failure and prints only what is new.
func (o *healOptions) repeat(ctx context.Context) error {
	if o.mayAsk() && !o.scope.namesOneWorkload() {
		question := fmt.Sprintf("Heal all drift %s every %s, without asking again?", o.scope.where(), o.every)
		if err := o.confirm("", question); err != nil {
			return err
		}
	}
	o.yes = true

	lastRepairs, answered := eachSource(o.scope, func(src *source) ([]heal.Repair, error) {
		return o.keepHealing(ctx, src)
	})
	if answered < len(o.scope.sources) {
		return errReported
	}
	endedOnFailure := slices.ContainsFunc(lastRepairs, func(r heal.Repair) bool { return r.Err != nil })
	if endedOnFailure {
		return errWatchFailed
	}
	return nil
}

// keepHealing heals one cluster at every interval until ctx ends, and returns the repairs of the
// last complete pass. It returns an error only if it cannot print.
func (o *healOptions) keepHealing(ctx context.Context, src *source) ([]heal.Repair, error) {
	ticker := time.NewTicker(o.every)
	defer ticker.Stop()
	var previous []heal.Repair
	for {
		repairs, err := o.healSource(ctx, src)
		if err != nil && ctx.Err() == nil {
			src.reportError(err)
		}
		if news := newsAmong(repairs, previous); len(news) > 0 {
			if err := o.print(news); err != nil {
				return nil, err
			}
		}
		if ctx.Err() == nil {
			previous = repairs
		}
		select {
		case <-ctx.Done():
			return previous, nil
		case <-ticker.C:
		}
	}
}

// newsAmong returns the repairs that are worth printing after the previous pass: every workload that was
// healed, and any other that needs patches and whose message has changed.
func newsAmong(repairs, previous []heal.Repair) []heal.Repair {
	previousMessages := map[workload.Ref]string{}
	for i := range previous {
		previousMessages[previous[i].Ref()] = previous[i].Message
	}
	var news []heal.Repair
	for i := range repairs {
		repair := &repairs[i]
		wasInterrupted := errors.Is(repair.Err, context.Canceled)
		if len(repair.Patches) == 0 || wasInterrupted {
			continue
		}
		if repair.Outcome == heal.Healed || repair.Message != previousMessages[repair.Ref()] {
			news = append(news, *repair)
		}
	}
	return news
}
