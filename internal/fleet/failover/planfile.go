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

// tierEntry is a tier as it is written. Some fields stay undecoded, so that their errors can say what to write.
type tierEntry struct {
	Selector jsontext.Value `json:"selector"`
	Percent  jsontext.Value `json:"percent"`
	TakeOver jsontext.Value `json:"takeOver"`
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
	decodeOnlyObject := func(found dump.Object) (err error) {
		if plan != nil {
			return errors.New("a second object follows the plan; keep one plan in a file")
		}
		plan, err = decodePlan(found)
		return err
	}
	err = dump.Read(ctx, name, bytes.NewReader(data), dump.Visitor{Strict: true, Object: decodeOnlyObject})
	if err != nil && !errors.Is(err, dump.ErrNoObjects) {
		return nil, err
	}
	if plan == nil {
		return nil, fmt.Errorf(`%s holds no plan; one starts with "apiVersion: %s" and "kind: %s"`, name, v1alpha1.APIVersion, planKind)
	}
	return plan, nil
}

// decodePlan checks an object of a plan file, and returns it as a Plan.
func decodePlan(found dump.Object) (*Plan, error) {
	if found.Kind != planKind {
		return nil, fmt.Errorf("kind must be %s", planKind)
	}
	if found.APIVersion != v1alpha1.APIVersion {
		return nil, fmt.Errorf("apiVersion must be %s", v1alpha1.APIVersion)
	}
	var file planFile
	if err := workload.UnmarshalStrict(found.JSON, &file); err != nil {
		return nil, err
	}
	if err := file.check(); err != nil {
		return nil, err
	}
	plan := &Plan{Name: file.Metadata.Name}
	for i, entry := range file.Spec.Tiers {
		tier, err := entry.toTier()
		if err != nil {
			return nil, fmt.Errorf("spec.tiers.%d.%w", i, err)
		}
		tier.index = i
		plan.Tiers = append(plan.Tiers, tier)
	}
	return plan, nil
}

// check checks all of the file but what its tiers hold.
func (f *planFile) check() error {
	switch {
	case f.Metadata.Namespace != "":
		return errors.New("a plan has no metadata.namespace; remove it, and say where to run with -n or -A")
	case len(f.Spec.Tiers) == 0:
		return errors.New(`spec.tiers is empty; list at least one, such as {selector: "tier=4", percent: 0}`)
	case len(f.Spec.Tiers) > maxTiers:
		return fmt.Errorf("spec.tiers passes the limit of %d; join tiers with a selector such as 'tier in (0,1)'", maxTiers)
	}
	return checkPlanName(f.Metadata.Name)
}

// checkPlanName checks a plan's metadata.name. Its error does not quote the name, since no error about a file quotes a value.
func checkPlanName(name string) error {
	switch {
	case name == "":
		return errors.New("metadata.name: the name is missing; give one such as west-down")
	case CheckName(name) != nil:
		return errors.New("metadata.name is not valid: " + nameRule())
	}
	return nil
}

// toTier checks and converts an entry. Its errors start with the name of the field.
func (e tierEntry) toTier() (Tier, error) {
	selector, err := parseSelector(e.Selector)
	if err != nil {
		return Tier{}, err
	}
	percent, takesOver, err := e.parseSize()
	if err != nil {
		return Tier{}, err
	}
	kinds, err := parseKinds(e.Kinds)
	if err != nil {
		return Tier{}, err
	}
	return Tier{Selector: selector, Percent: percent, TakesOver: takesOver, Kinds: kinds}, nil
}

// parseSize reads percent, or takeOver in its place.
func (e tierEntry) parseSize() (percent int32, takesOver bool, err error) {
	if len(e.TakeOver) > 0 && workload.UnmarshalStrict(e.TakeOver, &takesOver) != nil {
		return 0, false, errors.New("takeOver must be true, with no quotes")
	}
	if !takesOver {
		percent, err = parsePercent(e.Percent)
		return percent, false, err
	}
	if len(e.Percent) > 0 {
		return 0, false, errors.New("takeOver takes the place of percent; remove one of them")
	}
	return unchangedPercent, true, nil
}

func parsePercent(value jsontext.Value) (int32, error) {
	var percent *float64
	if len(value) > 0 {
		if err := workload.UnmarshalStrict(value, &percent); err != nil {
			return 0, errors.New("percent must be a whole number such as 200, with no quotes or % sign")
		}
	}
	if percent == nil {
		return 0, errors.New("percent is missing; 0 stops the tier, 100 keeps it and 200 doubles it")
	}
	isWhole := *percent == math.Trunc(*percent)
	if !isWhole || *percent < 0 || *percent > maxPercent {
		return 0, fmt.Errorf("percent must be a whole number from 0 to %d; it is the new size, so 25 keeps a quarter", maxPercent)
	}
	return int32(*percent), nil
}

func parseSelector(value jsontext.Value) (labels.Selector, error) {
	const example = `"tier=4" or "tier in (0,1)"`
	var written string
	if len(value) > 0 {
		if err := workload.UnmarshalStrict(value, &written); err != nil {
			return nil, errors.New("selector must be one line of text, as for kubectl -l: " + example)
		}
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

// parseKinds returns the kinds that a tier names. If it names none, those are all
// but StatefulSets: a quorum or a shard is not spare capacity.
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
			return nil, fmt.Errorf("kinds.%d is not a kind that can be scaled; those are %s", i, text.List(kindNames()))
		}
		kinds = append(kinds, kind)
	}
	return kinds, nil
}

func kindNames() []string {
	var names []string
	for _, kind := range workload.Kinds() {
		names = append(names, kind.Name)
	}
	return names
}
