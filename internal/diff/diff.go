// Package diff reports what applying manifests does to each count: at once, as package
// nextapply predicts it, and then through an autoscaler or a ServiceScale. It only reads.
package diff

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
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
	Message string  `json:"message,omitempty"`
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

// Fails reports whether a pipeline should stop.
func (d *Diff) Fails() bool { return d.Outcome != Unchanged && d.Outcome != Created }

// IsNews reports whether there is anything to say.
func (d *Diff) IsNews() bool { return d.Outcome != Unchanged || d.Message != "" }

// Predict returns a Diff for each workload that the manifests bear on.
func Predict(inv *inventory.Inventory, manifests *Manifests, opts nextapply.Options) []Diff {
	var diffs []Diff
	for _, ref := range manifests.workloads(inv) {
		diffs = append(diffs, newPrediction(inv, manifests, opts, ref).run())
	}
	return diffs
}

// prediction is a Diff in the making.
type prediction struct {
	Diff
	inv       *inventory.Inventory
	manifests *Manifests
	opts      nextapply.Options
	ref       workload.Ref
	// live is nil if the workload does not exist, or was not read.
	live *workload.Workload
	// after is the workload and what is around it, as the apply leaves them.
	after *inventory.Inventory
	// clauses say what happens, and advice what to do about it. They make up the Message.
	clauses []string
	advice  string
}

func newPrediction(inv *inventory.Inventory, manifests *Manifests, opts nextapply.Options, ref workload.Ref) *prediction {
	return &prediction{
		Diff: Diff{
			TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: "ScaleDiff"},
			Subject:  inv.Subject(ref),
			Applier:  opts.Applier,
			Outcome:  Unchanged,
		},
		inv:       inv,
		manifests: manifests,
		opts:      opts,
		ref:       ref,
		live:      inv.Workload(ref),
		after:     inv.Subset(ref),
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
	p.Message = strings.Join(p.clauses, "; ")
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
	p.clauses = append(p.clauses, fmt.Sprintf(format, args...))
}

// whyMayExist says why an object that is not in the inventory may exist all the same. It returns "" if the object is
// known not to exist.
func (p *prediction) whyMayExist(ref workload.Ref) string {
	kind := workload.KindOf(ref)
	if p.inv.Origin().Live {
		if why, isUnread := p.inv.Subset(ref, p.ref).WhyUnread(kind); isUnread {
			return kind.Resource + " could not be read: " + why
		}
		return ""
	}
	if !p.inv.WasListed(kind) {
		return "the dump has no " + kind.Resource + ", so add them to it unless " + ref.String() + " is the first"
	}
	if !hasNamespace(p.inv, ref.Namespace) {
		return "the dump has nothing in namespace " + ref.Namespace + "; name the right one with -n"
	}
	return ""
}

func hasNamespace(inv *inventory.Inventory, namespace string) bool {
	for object := range inventory.Each[workload.Object](inv) {
		if object.Metadata().Namespace == namespace {
			return true
		}
	}
	return false
}
