// Package diff reports what applying manifests does to each count: at once, as package
// nextapply predicts it, and then through an autoscaler or a ServiceScale. It only reads.
package diff

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Diff is the ScaleDiff of one workload.
type Diff struct {
	metav1.TypeMeta   `json:",inline"`
	inventory.Subject `json:",inline"`
	// Applier is left out if the workload has no record of one, and none was named.
	Applier nextapply.ApplierName `json:"applier,omitempty"`
	// From is the live count, and To the count straight after the apply. Either is left out if it is not known.
	From *int32 `json:"from,omitempty"`
	To   *int32 `json:"to,omitempty"`
	// Next is another count that an autoscaler or a ServiceScale then moves it to.
	Next    *int32  `json:"next,omitempty"`
	Outcome Outcome `json:"outcome"`
	// OnlyGrows marks a change that adds pods, and that is in no doubt and undoes no intent.
	OnlyGrows bool   `json:"onlyGrows,omitempty"`
	Message   string `json:"message,omitempty"`
	// Fix is a command that helps to avoid the change.
	Fix string `json:"fix,omitempty"`
}

// Outcome sums up a Diff.
type Outcome string

// The values of Outcome.
const (
	Unchanged Outcome = "Unchanged"
	Created   Outcome = "Created"
	Unknown   Outcome = "Unknown"
	Conflict  Outcome = "Conflict"
	// Changed includes a count that is moved next, and intents that would no longer be in force.
	Changed Outcome = "Changed"
)

// mildestFirst ranks the outcomes.
var mildestFirst = []Outcome{Unchanged, Created, Unknown, Conflict, Changed}

// FailOn says which changes of count stop a pipeline.
type FailOn string

// The values of FailOn.
const (
	FailOnAny    FailOn = "any"
	FailOnShrink FailOn = "shrink"
)

// FailOnNames returns the values of FailOn.
func FailOnNames() []string { return []string{string(FailOnAny), string(FailOnShrink)} }

// Fails reports whether a pipeline should stop.
func (d *Diff) Fails(on FailOn) bool {
	if on == FailOnShrink && d.OnlyGrows {
		return false
	}
	return d.Outcome.isAlarm()
}

func (o Outcome) isAlarm() bool { return o != Unchanged && o != Created }

// settledCount returns Next, or else To, which must be known.
func (d *Diff) settledCount() int32 { return *cmp.Or(d.Next, d.To) }

// IsNews reports whether there is anything to say.
func (d *Diff) IsNews() bool { return d.Outcome != Unchanged || d.Message != "" }

// Predict returns a Diff for each workload that the manifests bear on, sorted.
func Predict(inv *inventory.Inventory, manifests *Manifests, opts nextapply.Options) []Diff {
	d := &deploy{inv: inv, manifests: manifests, opts: opts, related: manifests.byWorkload(inv), populated: populatedNamespaces(inv)}
	byRef := map[workload.Ref]Diff{}
	for ref := range d.related {
		byRef[ref] = d.newPrediction(ref).run()
	}
	d.predictRemovals(byRef)
	var diffs []Diff
	for _, ref := range sortedRefs(byRef) {
		diffs = append(diffs, byRef[ref])
	}
	return diffs
}

// deploy is the apply of all the manifests. It has what the predictions share, so that none goes through all objects.
type deploy struct {
	inv       *inventory.Inventory
	manifests *Manifests
	opts      nextapply.Options
	// related has the manifests of each workload's autoscalers and ServiceScales.
	related map[workload.Ref][]workload.Manifest
	// populated are the namespaces in which inv has any object.
	populated sets.Set[string]
}

// prediction is a Diff in the making.
type prediction struct {
	Diff
	*deploy
	ref workload.Ref
	// live is nil if the workload does not exist, or was not read.
	live *workload.Workload
	// after is the workload and what is around it, as the apply leaves them.
	after *inventory.Inventory
	// clauses say what happens, and advice what to do about it. They make up the Message.
	clauses []string
	advice  string
	// mayHarm reports that a clause tells of a conflict, a doubt, or a change other than growth.
	mayHarm bool
}

func (d *deploy) newPrediction(ref workload.Ref) *prediction {
	return &prediction{
		Diff: Diff{
			TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: "ScaleDiff"},
			Subject:  d.inv.Subject(ref),
			Applier:  d.opts.Applier,
			Outcome:  Unchanged,
		},
		deploy: d,
		ref:    ref,
		live:   d.inv.Workload(ref),
		after:  d.inv.Subset(ref),
	}
}

// run applies the workload's manifest, then those of its autoscalers and ServiceScales, and then lets those act.
func (p *prediction) run() Diff {
	if p.live == nil {
		p.createWorkload()
	} else {
		p.applyWorkload()
	}
	// What autoscalers and ServiceScales do cannot be predicted from an unknown count.
	if p.To != nil {
		p.applyRelated()
		p.pruneRelated()
		p.noteFollowUp()
	}
	return p.finish()
}

// finish sums up the clauses.
func (p *prediction) finish() Diff {
	p.OnlyGrows = p.Outcome == Changed && !p.mayHarm
	p.Message = text.Sentences(p.clauses...)
	if p.advice != "" {
		p.Message += ". " + p.advice
	}
	return p.Diff
}

// say adds a clause to the message, and raises the outcome if the clause's is worse.
func (p *prediction) say(outcome Outcome, format string, args ...any) {
	if slices.Index(mildestFirst, outcome) > slices.Index(mildestFirst, p.Outcome) {
		p.Outcome = outcome
	}
	p.mayHarm = p.mayHarm || outcome.isAlarm()
	p.clauses = append(p.clauses, fmt.Sprintf(format, args...))
}

// sayResized adds a clause that tells of a count in place of another.
func (p *prediction) sayResized(from, to int32, clause string) {
	p.Outcome = Changed
	p.mayHarm = p.mayHarm || to < from
	p.clauses = append(p.clauses, clause)
}

// whyMayExist says why an object that is not in the inventory may exist all the same, here or in the namespace
// that was meant. It returns "" if the object is known not to exist.
func (p *prediction) whyMayExist(ref workload.Ref) string {
	kind := workload.KindOf(ref)
	if p.inv.Origin().Live {
		if why, isUnread := p.inv.Subset(ref, p.ref).WhyUnread(kind); isUnread {
			return kind.Resource + " could not be read: " + why
		}
	} else if !p.inv.WasListed(kind) && !p.createsNamespace(ref.Namespace) {
		return "the dump has no " + kind.Resource + ", so add them to it unless " + ref.String() + " is the first"
	}
	return p.whyNotInNamespace(ref.Namespace)
}
