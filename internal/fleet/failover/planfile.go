package failover

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/dump"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// The limits of a plan file. docs/failover.md states them.
const (
	maxFileSize = 256 << 10
	maxTiers    = 100
	maxPercent  = 10_000
)

const planKind = "FailoverPlan"

// planFile is version 1 of the format. Every later release must read it.
type planFile struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name string `json:"name"`
		// Labels and Annotations are for the user's own tools.
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
		// Namespace is known only to be refused.
		Namespace string `json:"namespace"`
	} `json:"metadata"`
	Spec struct {
		Tiers []tierEntry `json:"tiers"`
	} `json:"spec"`
}

type tierEntry struct {
	Selector jsontext.Value `json:"selector"`
	Percent  jsontext.Value `json:"percent"`
	Kinds    []string       `json:"kinds"`
}

// ReadPlan reads the one plan in a YAML or JSON file. Errors start with the file's name.
func ReadPlan(ctx context.Context, name string, r io.Reader) (*Plan, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	case len(data) > maxFileSize:
		return nil, fmt.Errorf("%s is larger than a plan's limit of %d KiB; a dump goes after --local -f", name, maxFileSize>>10)
	}
	var plan *Plan
	err = dump.Read(ctx, name, bytes.NewReader(data), dump.Visitor{Strict: true, Object: func(found dump.Object) (err error) {
		if plan != nil {
			return errors.New("a second object follows the plan; keep one plan in a file")
		}
		plan, err = decodePlan(found)
		return err
	}})
	switch {
	case errors.Is(err, dump.ErrNoObjects), err == nil && plan == nil:
		return nil, fmt.Errorf(`%s holds no plan; one starts with "apiVersion: %s" and "kind: %s"`, name, v1alpha1.APIVersion, planKind)
	case err != nil:
		return nil, err
	}
	return plan, nil
}

func decodePlan(found dump.Object) (*Plan, error) {
	var file planFile
	switch err := workload.UnmarshalStrict(found.JSON, &file); {
	case found.Kind != planKind:
		return nil, fmt.Errorf("kind must be %s", planKind)
	case found.APIVersion != v1alpha1.APIVersion:
		return nil, fmt.Errorf("apiVersion must be %s", v1alpha1.APIVersion)
	case err != nil:
		return nil, err
	case file.Metadata.Namespace != "":
		return nil, errors.New("a plan has no metadata.namespace; remove it, and say where to run with -n or -A")
	case len(file.Spec.Tiers) == 0:
		return nil, errors.New(`spec.tiers is empty; list at least one, such as {selector: "tier=4", percent: 0}`)
	case len(file.Spec.Tiers) > maxTiers:
		return nil, fmt.Errorf("spec.tiers passes the limit of %d; join tiers with a selector such as 'tier in (0,1)'", maxTiers)
	}
	if err := checkPlanName(file.Metadata.Name); err != nil {
		return nil, err
	}
	plan := &Plan{Name: file.Metadata.Name}
	for i, entry := range file.Spec.Tiers {
		tier, err := entry.toTier()
		if err != nil {
			return nil, fmt.Errorf("spec.tiers.%d.%w", i, err)
		}
		plan.Tiers = append(plan.Tiers, tier)
	}
	return plan, nil
}

// checkPlanName is CheckName for a name from a file, which its error does not quote.
func checkPlanName(name string) error {
	switch {
	case name == "":
		return errors.New("metadata.name: the name is missing; give one such as west-down")
	case CheckName(name) != nil:
		return fmt.Errorf("metadata.name is not valid: use 1 to %d lower-case letters, digits or '-', starting and ending with a letter or digit", maxNameLength)
	}
	return nil
}

// toTier's errors start with the name of the field.
func (e tierEntry) toTier() (tier Tier, err error) {
	if tier.Selector, err = parseSelector(e.Selector); err != nil {
		return tier, err
	}
	if tier.Percent, err = parsePercent(e.Percent); err != nil {
		return tier, err
	}
	tier.Kinds, err = parseKinds(e.Kinds)
	return tier, err
}

func parsePercent(value jsontext.Value) (int32, error) {
	var percent *float64
	isNumber := len(value) == 0 || workload.UnmarshalStrict(value, &percent) == nil
	switch {
	case !isNumber:
		return 0, errors.New("percent must be a whole number such as 200, with no quotes or % sign")
	case percent == nil:
		return 0, errors.New("percent is missing; 0 stops the tier, 100 keeps it and 200 doubles it")
	case *percent < 0 || *percent > maxPercent || *percent != math.Trunc(*percent):
		return 0, fmt.Errorf("percent must be a whole number from 0 to %d; it is the new size, so 25 keeps a quarter", maxPercent)
	}
	return int32(*percent), nil
}

func parseSelector(value jsontext.Value) (labels.Selector, error) {
	const example = `"tier=4" or "tier in (0,1)"`
	var written string
	if len(value) > 0 && workload.UnmarshalStrict(value, &written) != nil {
		return nil, errors.New("selector must be one line of text, as for kubectl -l: " + example)
	}
	selector, err := labels.Parse(written)
	switch {
	case err != nil:
		return nil, errors.New("selector is not a label selector; write one as for kubectl -l, such as " + example)
	case selector.Empty():
		return nil, errors.New("selector is missing or empty, which would match everything; give one such as " + example)
	}
	return selector, nil
}

// parseKinds leaves StatefulSets out by default: a quorum or a shard is not spare capacity.
func parseKinds(words []string) ([]*workload.Kind, error) {
	if words == nil {
		return slices.DeleteFunc(workload.Kinds(), func(kind *workload.Kind) bool { return kind.HoldsState }), nil
	}
	if len(words) == 0 {
		return nil, errors.New("kinds is empty, which would match nothing; list some or leave it out")
	}
	var kinds []*workload.Kind
	for i, word := range words {
		kind := workload.KindCalled(word)
		if !slices.Contains(workload.Kinds(), kind) {
			var known []string
			for _, kind := range workload.Kinds() {
				known = append(known, kind.Name)
			}
			return nil, fmt.Errorf("kinds.%d is not a kind that can be scaled; those are %s", i, text.List(known))
		}
		kinds = append(kinds, kind)
	}
	return kinds, nil
}
