package diff

import (
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// applyHeldCount reports on a workload whose count the API server keeps within what the intents allow.
func (p *prediction) applyHeldCount(count *nextapply.CountPrediction, held *nextapply.HeldCount) {
	p.To = &held.After.Replicas
	p.after.Put(held.After)
	asks := fmt.Sprintf("the manifest asks for %d", count.Stated.Replicas)
	if count.Stated.IsOmitted {
		asks = "the manifest leaves replicas out"
	}
	isOverruled := *p.To != count.Stated.Replicas
	if isOverruled && !count.Stated.IsOmitted {
		p.forgetRelease(p.live)
	}
	switch {
	case *p.To != *p.From && isOverruled:
		p.sayResized(*p.From, *p.To, fmt.Sprintf("%s, and %s lets it go as far as %d", asks, holder(held.Hold), *p.To))
	case *p.To != *p.From:
		p.sayResized(*p.From, *p.To, fmt.Sprintf("%s, which %s allows", count.Describe(), holder(held.Hold)))
	case isOverruled && !held.Hold.HasRange():
		p.say(Unchanged, "%s, but %s holds the count that its autoscaler has set", asks, holder(held.Hold))
	case isOverruled:
		p.say(Unchanged, "%s, but %s holds it at %d", asks, holder(held.Hold), *p.To)
	case settle(p.after, p.ref).count != settle(p.inv, p.ref).count:
		p.say(Unchanged, "%s, which the intents then work on", asks)
	}
}

// noteHeldBounds reports each bound of an autoscaler that the hold keeps from taking the manifest's value.
func (p *prediction) noteHeldBounds(live *workload.Autoscaler, merge *nextapply.MergePrediction) {
	if len(merge.HeldBounds) > 0 {
		p.forgetRelease(live)
	}
	for _, bound := range merge.HeldBounds {
		asks := fmt.Sprintf("the manifest of %s leaves %s out", live.Title(), bound.Field)
		if bound.Asked != nil {
			asks = fmt.Sprintf("the manifest of %s asks for %s: %d", live.Title(), bound.Field, *bound.Asked)
		}
		holds := "keeps it out"
		if bound.Value != nil {
			holds = fmt.Sprintf("holds it at %d", *bound.Value)
		}
		p.say(Unchanged, "%s, but %s %s", asks, holder(merge.Hold), holds)
	}
}

// forgetRelease takes the records of an object's Helm release out of p.after. The upgrade supersedes them,
// and a larger size in one would otherwise be trusted over the hold's new note.
func (p *prediction) forgetRelease(object workload.Deployable) {
	for _, revision := range p.after.RevisionsOfRelease(object) {
		p.after.Delete(revision.Ref)
	}
}

// holder names the intent behind a hold.
func holder(hold *workload.Hold) string {
	if hold.Intent == "" {
		return "an intent"
	}
	return "intent " + hold.Intent
}
