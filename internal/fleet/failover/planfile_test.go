package failover

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
)

const cleanPlan = `apiVersion: servicescale.dev/v1alpha1
kind: FailoverPlan
metadata:
  name: west-down
spec:
  tiers:
  - selector: "tier=4"
    percent: 0
  - selector: tier=3
    percent: 25
  - selector: tier in (0,1)
    percent: 200
`

func describe(p *Plan) []string {
	lines := []string{p.Name}
	for _, tier := range p.Tiers {
		line := fmt.Sprintf("%s %d", tier.Selector, tier.Percent)
		for _, kind := range tier.Kinds {
			line += " " + kind.Name
		}
		lines = append(lines, line)
	}
	return lines
}

func mustRead(t testing.TB, content string) *Plan {
	t.Helper()
	plan, err := ReadPlan(t.Context(), "plan.yaml", strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func contentOf(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func edit(old, replacement string) string { return strings.Replace(cleanPlan, old, replacement, 1) }

func TestVersion1PlanStillOpens(t *testing.T) {
	want := []string{
		"west-down",
		"tier=4 0 Deployment StatefulSet",
		"!exempt,tier=3 25 Deployment ReplicaSet ReplicationController CloneSet Rollout",
		"tier in (0,1) 200 Deployment CloneSet Rollout ReplicaSet ReplicationController",
	}
	if diff := cmp.Diff(want, describe(mustRead(t, contentOf(t, "testdata/plan-v1.yaml")))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestPlansAsPeopleSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(cleanPlan, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	for name, content := range map[string]string{
		"the example":       contentOf(t, "../../../examples/west-down.yaml"),
		"CR alone":          strings.ReplaceAll("# For the west\n"+cleanPlan, "\n", "\r"),
		"CRLF":              strings.ReplaceAll(cleanPlan, "\n", "\r\n"),
		"byte order mark":   "\ufeff" + cleanPlan,
		"UTF-16LE":          utf16(unicode.LittleEndian),
		"UTF-16BE":          utf16(unicode.BigEndian),
		"comments":          "# For the west\n" + edit("25", "25 # a quarter"),
		"document markers":  "---\n" + cleanPlan + "---\n",
		"no final newline":  strings.TrimSpace(cleanPlan),
		"spaces":            edit("tier=3", "tier = 3  "),
		"folded selector":   edit("tier in (0,1)", ">\n      tier in\n      (0, 1)"),
		"zero for decimals": edit("25", "25.0"),
		"JSON": `{"apiVersion": "servicescale.dev/v1alpha1", "kind": "FailoverPlan", "metadata": {"name": "west-down"}, "spec": {"tiers": [
			{"selector": "tier=4", "percent": 0}, {"selector": "tier=3", "percent": 25}, {"selector": "tier in (0,1)", "percent": 200.0}]}}`,
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(describe(mustRead(t, cleanPlan)), describe(mustRead(t, content))); diff != "" {
				t.Errorf("(-clean +got):\n%s", diff)
			}
		})
	}
}

func TestTakeOverInPlaceOfPercent(t *testing.T) {
	for name, c := range map[string]struct {
		size               string
		percent            int32
		takesOver, mayGrow bool
	}{
		"true":                 {size: "takeOver: true", percent: 100, takesOver: true, mayGrow: true},
		"false, and growth":    {size: "takeOver: false\n    percent: 101", percent: 101, mayGrow: true},
		"false, and no growth": {size: "takeOver: false\n    percent: 100", percent: 100},
	} {
		t.Run(name, func(t *testing.T) {
			p := mustRead(t, edit("percent: 200", c.size))
			if tier := p.Tiers[2]; tier.Percent != c.percent || tier.TakesOver != c.takesOver {
				t.Errorf("got the tier %+v", tier)
			}
			if p.TakesOver() != c.takesOver || p.MayGrow() != c.mayGrow {
				t.Errorf("TakesOver is %t, and MayGrow is %t", p.TakesOver(), p.MayGrow())
			}
		})
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for name, c := range map[string]struct{ content, want string }{
		"percent sign":         {edit("200", "200%"), "spec.tiers.2.percent must be a whole number"},
		"quoted percent":       {edit("200", `"200"`), "spec.tiers.2.percent must be a whole number"},
		"fraction":             {edit("25", "0.25"), "spec.tiers.1.percent must be a whole number"},
		"leading zero":         {edit("25", "025"), "plan.yaml:10: YAML does not read a number with a leading zero"},
		"negative":             {edit("25", "-75"), "25 keeps a quarter"},
		"past the limit":       {edit("200", "10001"), "from 0 to 10000"},
		"no percent":           {edit("    percent: 25\n", ""), "spec.tiers.1.percent is missing"},
		"blank percent":        {edit("percent: 25", "percent:"), "spec.tiers.1.percent is missing"},
		"percent twice":        {edit("percent: 25", "percent: 25\n    percent: 50"), "percent"},
		"quoted takeOver":      {edit("percent: 25", `takeOver: "true"`), "spec.tiers.1.takeOver must be true, with no quotes"},
		"takeOver of a number": {edit("percent: 25", "takeOver: 50"), "spec.tiers.1.takeOver must be true"},
		"takeOver of a name":   {edit("percent: 25", "takeOver: west"), "spec.tiers.1.takeOver must be true"},
		"takeOver and percent": {edit("25", "25\n    takeOver: true"), "spec.tiers.1.takeOver takes the place of percent"},
		"takeOver false alone": {edit("percent: 25", "takeOver: false"), "spec.tiers.1.percent is missing"},
		"blank takeOver":       {edit("percent: 25", "takeOver:"), "spec.tiers.1.percent is missing"},
		"lower-case takeover":  {edit("percent: 25", "takeover: true"), `unknown field "spec.tiers.1.takeover"`},
		"misspelt key":         {edit("percent: 25", "precent: 25"), `unknown field "spec.tiers.1.precent"`},
		"capital key":          {edit("tiers", "Tiers"), `unknown field "spec.Tiers"`},
		"kind for kinds":       {edit("25", "25\n    kind: StatefulSet"), `unknown field "spec.tiers.1.kind"`},
		"no selector":          {edit("selector: tier=3\n    ", ""), "spec.tiers.1.selector is missing or empty"},
		"blank selector":       {edit("tier=3", `" "`), "spec.tiers.1.selector is missing or empty"},
		"null selector":        {edit("tier=3", ""), "spec.tiers.1.selector is missing or empty"},
		"matchLabels":          {edit("tier=3", `{matchLabels: {tier: "3"}}`), "as for kubectl -l"},
		"bad selector":         {edit("(0,1)", "(0,1"), "spec.tiers.2.selector is not a label selector"},
		"unquoted negation":    {edit("tier=3", "!exempt"), "quote"},
		"unquoted negation, 2": {edit("tier=3", "!exempt, tier=3"), "quote"},
		"unquoted negation, 3": {edit("tier=3", "! exempt"), "quote"},
		"unquoted in braces":   {edit("selector: tier=3\n    percent: 25", "{selector: tier=3,team=a, percent: 25}"), "spec.tiers.1 has an unknown field with no value"},
		"curly quotes":         {edit(`"tier=4"`, "“tier=4”"), "quote"},
		"tab":                  {edit("    percent: 25", "\tpercent: 25"), "tab"},
		"unknown kinds":        {edit("25", "25\n    kinds: [DaemonSet]"), "spec.tiers.1.kinds.0 is not a kind"},
		"ServiceScale kinds":   {edit("25", "25\n    kinds: [ServiceScale]"), "spec.tiers.1.kinds.0 is not a kind"},
		"empty kinds":          {edit("25", "25\n    kinds: []"), "kinds is empty"},
		"kinds as a word":      {edit("25", "25\n    kinds: StatefulSet"), "spec.tiers.1.kinds must be a list"},
		"no tiers":             {strings.Split(cleanPlan, "  tiers")[0], "spec.tiers is empty"},
		"too many tiers":       {cleanPlan + strings.Repeat("  - {selector: a, percent: 1}\n", maxTiers-2), "limit of 100"},
		"no name":              {edit("  name: west-down\n", ""), "metadata.name: the name is missing"},
		"capital name":         {edit("west-down", "West Down"), "lower-case"},
		"long name":            {edit("west-down", strings.Repeat("w", 55)), "1 to 54"},
		"namespace":            {edit("spec:", "  namespace: shop\nspec:"), "-n or -A"},
		"another kind":         {edit("FailoverPlan", "Deployment"), "kind must be FailoverPlan"},
		"a later version":      {edit("v1alpha1", "v2"), "apiVersion must be servicescale.dev/v1alpha1"},
		"no header":            {"spec:" + strings.Split(cleanPlan, "spec:")[1], "kind: FailoverPlan"},
		"empty":                {"", "holds no plan"},
		"two plans":            {cleanPlan + "---\n" + cleanPlan, "one plan in a file"},
		"tiers cut off by ---": {edit("  - selector: tier=3", "---\n  - selector: tier=3"), "plan.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			plan, err := ReadPlan(t.Context(), "plan.yaml", strings.NewReader(c.content))
			if err == nil {
				t.Fatalf("read as %q", describe(plan))
			}
			t.Log(err)
			if !strings.Contains(err.Error(), c.want) || !strings.HasPrefix(err.Error(), "plan.yaml") {
				t.Errorf("want the file's name and %q", c.want)
			}
		})
	}
}

func TestRefusalsQuoteNoValue(t *testing.T) {
	for _, content := range []string{
		edit("FailoverPlan", "hunter2"),
		edit("v1alpha1", "hunter2"),
		edit("west-down", "_hunter2"),
		edit("25", "hunter2"),
		edit("25", "4711471"),
		edit("percent: 25", "takeOver: hunter2"),
		edit("25", "04711471"),
		edit("tier=3", "a=b=hunter2"),
		edit("25", "25\n    kinds: [hunter2]"),
		edit("selector: tier=3\n    percent: 25", "{selector: a,hunter2, percent: 25}"),
	} {
		_, err := ReadPlan(t.Context(), "plan.yaml", strings.NewReader(content))
		if err == nil || strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "4711471") {
			t.Errorf("got %v from:\n%s", err, content)
		}
	}
}

type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += len(p)
	return len(p), nil
}

func TestEndlessInputIsRefusedAtTheLimit(t *testing.T) {
	var input endless
	_, err := ReadPlan(t.Context(), "plan.yaml", io.MultiReader(strings.NewReader(cleanPlan), &input))
	if err == nil || !strings.Contains(err.Error(), "256 KiB") || input.read > maxFileSize {
		t.Errorf("got %v after %d bytes", err, input.read)
	}
}

func FuzzReadPlan(f *testing.F) {
	f.Add([]byte(cleanPlan))
	f.Add([]byte(edit("percent: 200", "takeOver: true")))
	f.Add([]byte(contentOf(f, "testdata/plan-v1.yaml")))
	f.Add([]byte(`{"apiVersion":"servicescale.dev/v1alpha1","kind":"FailoverPlan","metadata":{"name":"a"},"spec":{"tiers":[{"selector":"a>1","percent":1}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		plan, err := ReadPlan(t.Context(), "plan.yaml", bytes.NewReader(data))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "plan.yaml") {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		if err := intent.ValidateName(intentNameOf(plan.Name)); err != nil || len(plan.Tiers) == 0 || len(plan.Tiers) > maxTiers {
			t.Fatalf("accepted %q: %v", describe(plan), err)
		}
		for _, tier := range plan.Tiers {
			if tier.Selector.Empty() || tier.Percent < 0 || tier.Percent > maxPercent || len(tier.Kinds) == 0 {
				t.Fatalf("accepted %q", describe(plan))
			}
		}
	})
}
