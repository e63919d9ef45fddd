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

// Tier scales the workloads that it matches by a percentage.
type Tier struct {
	Selector labels.Selector
	Percent  int32
	Kinds    []*workload.Kind
}

// tierOf returns the first tier that matches, or nil.
func (p *Plan) tierOf(w *workload.Workload) *Tier {
	for i := range p.Tiers {
		if tier := &p.Tiers[i]; slices.ContainsFunc(tier.Kinds, w.Is) && tier.Selector.Matches(w.Labels) {
			return tier
		}
	}
	return nil
}

func (p *Plan) covers(kind *workload.Kind) bool {
	return slices.ContainsFunc(p.Tiers, func(tier Tier) bool { return slices.Contains(tier.Kinds, kind) })
}

// IntentName returns the intent that the named failover writes.
func IntentName(failover string) string { return intentPrefix + failover }

// NameOf returns the failover that an intent belongs to, if any.
func NameOf(name string) (string, bool) { return strings.CutPrefix(name, intentPrefix) }

// CheckName checks the name of a failover.
func CheckName(name string) error {
	if name == "" {
		return errors.New("the name is missing; give one such as west-down")
	}
	if len(name) > maxNameLength || len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("%.80q is not a failover's name: use 1 to %d lower-case letters, digits or '-', starting and ending with a letter or digit",
			name, maxNameLength)
	}
	return nil
}

// takesForLackOfLabels reports whether the tier matches a workload because a label
// is missing, as "tier notin (0,1)" does. Beside a label that is there, "!exempt" means just that.
func (t *Tier) takesForLackOfLabels(w *workload.Workload) bool {
	requirements, _ := t.Selector.Requirements()
	hasAny := false
	for i := range requirements {
		has := w.Labels.Has(requirements[i].Key())
		if !has && requirements[i].Operator() != selection.DoesNotExist {
			return true
		}
		hasAny = hasAny || has
	}
	return !hasAny
}
