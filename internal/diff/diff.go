// Package diff predicts what applying manifests does to each count. It only reads.
package diff

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Diff is the ScaleDiff of one workload.
type Diff struct {
	metav1.TypeMeta   `json:",inline"`
	inventory.Subject `json:",inline"`
	// Applier is left out if the workload has no record of one, and none was named.
	Applier Applier `json:"applier,omitempty"`
	// To is the count straight after the apply. Either is left out if it is not known.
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

// Fails reports whether a pipeline should stop.
func (d *Diff) Fails() bool { return d.Outcome != Unchanged && d.Outcome != Created }

// IsNews is false if there is nothing to say.
func (d *Diff) IsNews() bool { return d.Outcome != Unchanged || d.Message != "" }

// raise keeps the worst outcome.
func (d *Diff) raise(to Outcome) {
	if order := []Outcome{Unchanged, Created, Unknown, Conflict, Changed}; slices.Index(order, to) > slices.Index(order, d.Outcome) {
		d.Outcome = to
	}
}

// Options say how the manifests will be applied. What is left out is inferred from each live object.
type Options struct {
	Applier        Applier
	FieldManager   string
	ForceConflicts bool
}

// Predict returns a Diff for each workload that the manifests bear on.
func Predict(snap *inventory.Inventory, manifests *Manifests, opts Options) (diffs []Diff) {
	inv := snap
	for _, ref := range manifests.workloads(inv) {
		p := &prediction{inv: inv, manifests: manifests, opts: opts, ref: ref, live: inv.Workload(ref), after: inv.Subset(ref)}
		p.Diff = Diff{
			TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: "ScaleDiff"},
			Subject:  snap.Subject(ref), Applier: opts.Applier, Outcome: Unchanged,
		}
		diffs = append(diffs, p.make())
	}
	return diffs
}

// prediction is a Diff in the making.
type prediction struct {
	Diff
	inv       *inventory.Inventory
	manifests *Manifests
	opts      Options
	ref       workload.Ref
	live      *workload.Workload
	// after is the workload and what is around it, as the apply leaves them.
	after *inventory.Inventory
	// advice comes after all that is said of what happens.
	said   []string
	advice string
}

func (p *prediction) say(outcome Outcome, format string, args ...any) {
	p.raise(outcome)
	p.said = append(p.said, fmt.Sprintf(format, args...))
}

func (p *prediction) make() Diff {
	if p.live == nil {
		p.create()
	} else {
		p.applyCount()
	}
	if p.To != nil {
		p.applyRelated()
		p.followUp()
	}
	if p.Message = strings.Join(p.said, "; "); p.advice != "" {
		p.Message += ". " + p.advice
	}
	return p.Diff
}

// whyNotSeen is empty if an object that was not read can be taken not to exist.
func (p *prediction) whyNotSeen(ref workload.Ref) string {
	kind := workload.KindOf(ref)
	if why, unread := p.inv.Subset(ref, p.ref).WhyUnread(kind); unread && p.inv.Origin().Live {
		return kind.Resource + " could not be read: " + why
	} else if p.inv.Origin().Live {
		return ""
	} else if !p.inv.WasListed(kind) {
		return "the dump has no " + kind.Resource + ", so add them to it unless " + ref.String() + " is the first"
	}
	for object := range inventory.Each[workload.Object](p.inv) {
		if object.Metadata().Namespace == ref.Namespace {
			return ""
		}
	}
	return "the dump has nothing in namespace " + ref.Namespace + "; name the right one with -n"
}

func (p *prediction) create() {
	next, _ := p.manifests.objects[p.ref].(*workload.Workload)
	switch why := p.whyNotSeen(p.ref); {
	case why != "":
		p.say(Unknown, "%s", why)
	case next == nil:
		p.say(Unknown, "an autoscaler or a ServiceScale in the files targets it, but it is neither there nor in namespace %s", p.ref.Namespace)
	default:
		p.To = &next.Replicas
		p.after.Put(next)
		p.say(Created, "it is new in namespace %s", p.ref.Namespace)
	}
}
