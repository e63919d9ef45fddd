// Package failover moves capacity between tiers of workloads, and back. Deciding
// is pure: a snapshot and a plan give a Schedule, which is forecast or run.
package failover

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

const (
	intentPrefix  = intent.FailoverPrefix
	maxNameLength = validation.DNS1123LabelMaxLength - len(intentPrefix)
)

// Plan is a FailoverPlan file that has been checked.
type Plan struct {
	Name  string
	Tiers []Tier
}

// Tier scales the workloads that it matches by a percentage, or has them take over the pods of a lost cluster.
type Tier struct {
	Selector labels.Selector
	// Percent is unchangedPercent if the tier TakesOver.
	Percent   int32
	TakesOver bool
	Kinds     []*workload.Kind
	// index is its place in the plan, and so in the order of growth.
	index int
}

const unchangedPercent = 100

// TakesOver reports whether the plan needs a lost cluster.
func (p *Plan) TakesOver() bool {
	return slices.ContainsFunc(p.Tiers, func(tier Tier) bool { return tier.TakesOver })
}

// MayGrow reports whether any tier asks for more pods.
func (p *Plan) MayGrow() bool {
	return p.TakesOver() || slices.ContainsFunc(p.Tiers, func(tier Tier) bool { return tier.Percent > unchangedPercent })
}

// tierOf returns the first tier that matches, or nil.
func (p *Plan) tierOf(w *workload.Workload) *Tier {
	for i := range p.Tiers {
		if tier := &p.Tiers[i]; tier.matches(w) {
			return tier
		}
	}
	return nil
}

// covers reports whether any tier takes workloads of a kind.
func (p *Plan) covers(kind *workload.Kind) bool {
	return slices.ContainsFunc(p.Tiers, func(tier Tier) bool { return slices.Contains(tier.Kinds, kind) })
}

// intentNameOf returns the name of the intent that a failover writes.
func intentNameOf(failover string) string { return intentPrefix + failover }

// NameOf returns the name of the failover that an intent belongs to, and whether it belongs to any.
func NameOf(intentName string) (string, bool) { return strings.CutPrefix(intentName, intentPrefix) }

// CheckName checks the name of a failover.
func CheckName(name string) error {
	if name == "" {
		return errors.New("the name is missing; give one such as west-down")
	}
	if len(name) > maxNameLength || len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("%.80q is not a failover's name: %s", name, nameRule())
	}
	return nil
}

func nameRule() string {
	return fmt.Sprintf("use 1 to %d lower-case letters, digits or '-', starting and ending with a letter or digit", maxNameLength)
}

func (t *Tier) matches(w *workload.Workload) bool {
	return slices.ContainsFunc(t.Kinds, w.Is) && t.Selector.Matches(w.Labels)
}

// matchesForLackOfLabel reports, of a workload that the tier matches, whether it matches because
// a label is missing. "tier notin (0,1)" does that to a workload with no tier. "!exempt" asks
// for a missing label on purpose, so it counts only if the workload has none of the selector's labels.
func (t *Tier) matchesForLackOfLabel(w *workload.Workload) bool {
	requirements, _ := t.Selector.Requirements()
	hasAnyLabel := false
	for i := range requirements {
		requirement := &requirements[i]
		switch {
		case w.Labels.Has(requirement.Key()):
			hasAnyLabel = true
		case requirement.Operator() != selection.DoesNotExist:
			return true
		}
	}
	return !hasAnyLabel
}
