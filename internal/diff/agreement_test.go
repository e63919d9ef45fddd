package diff_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/diff"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/source/dump"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// capture is a dump of a real cluster.
type capture struct {
	// objects is the dump as JSON Lines, which is faster to read again and again.
	objects string
	live    *snapshot.Snapshot
}

// eachCapture runs a test on every captured case and example.
func eachCapture(t *testing.T, test func(*testing.T, capture)) {
	paths, err := filepath.Glob("../../testdata/cases/*/*/objects.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range append(paths, "../../examples/incident.yaml", "../../examples/drop.yaml", "../../compat/v1alpha1/bounds.yaml") {
		t.Run(strings.TrimPrefix(path, "../../"), func(t *testing.T) {
			objects := relevantObjects(t, path)
			test(t, capture{objects: objects, live: load(t, objects, nil, details.DepthHistory)})
		})
	}
}

// relevantObjects returns a dump's objects but for pods and events, which have no say in an apply.
func relevantObjects(t *testing.T, path string) string {
	t.Helper()
	var objects strings.Builder
	err := dump.Walk(t.Context(), []string{path}, nil, dump.Visitor{Object: func(found dump.Object) error {
		if found.Kind != "Pod" && found.Kind != "Event" {
			objects.WriteString(string(found.JSON) + "\n")
		}
		return nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	return objects.String()
}

func load(t *testing.T, objects string, files []string, depth details.Depth) *snapshot.Snapshot {
	t.Helper()
	loaded, err := snapshot.LoadFiles(t.Context(), append(files, "-"), strings.NewReader(objects), snapshot.Options{Depth: depth, Now: now})
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

// answers are what the three commands say of one workload, given a dump and a manifest.
type answers struct {
	diff diff.Diff
	// reports are by the command's name.
	reports map[string]inspect.Report
}

const manifestFile = "next.json"

func (c capture) ask(t *testing.T, ref workload.Ref, manifest string) answers {
	t.Helper()
	file := filepath.Join(t.TempDir(), manifestFile)
	if err := os.WriteFile(file, []byte(manifest), 0o600); err != nil {
		t.Fatal(err)
	}
	manifests, err := diff.ReadManifests(t.Context(), []string{file}, nil, diff.ReadOptions{Namespace: ref.Namespace})
	if err != nil {
		t.Fatal(err)
	}
	return answers{
		diff: diff.Predict(c.live, manifests, nextapply.Options{})[0],
		reports: map[string]inspect.Report{
			"get":     inspect.Workload(load(t, c.objects, []string{file}, details.DepthFindings), ref),
			"explain": inspect.Explain(load(t, c.objects, []string{file}, details.DepthHistory), ref, inspect.ExplainOptions{}),
		},
	}
}

// manifestOf returns an object's manifest, with the given members of a JSON spec.
func manifestOf(meta *workload.Meta, spec ...string) string {
	return fmt.Sprintf(`{"apiVersion": %q, "kind": %q, "metadata": {"namespace": %q, "name": %q}, "spec": {%s}}`,
		meta.APIVersion, meta.Kind, meta.Namespace, meta.Name, strings.Join(spec, ", "))
}

// The verdicts on a count, apart from "sets N".
const (
	keeps     = "keeps"
	conflicts = "conflicts"
	unsure    = "unsure"
)

func verdictOfDiff(d diff.Diff) string {
	switch {
	case d.To == nil:
		return unsure
	case *d.To != *d.From:
		return fmt.Sprintf("sets %d", *d.To)
	case d.Outcome == diff.Conflict:
		return conflicts
	}
	return keeps
}

var (
	manifestCodes = []inspect.Code{inspect.CodeManifestDiffers, inspect.CodeManifestFightsAutoscaler, inspect.CodeManifestFightsServiceScale}
	saysNoChange  = regexp.MustCompile(`[Oo]nce it is scaled|that changes that number`)
	saysUnsure    = regexp.MustCompile(`may drop it|, or fails with a conflict|may keep the live count|unless .* (keeps the live|lookup for its) count|not certain`)
	saysConflict  = regexp.MustCompile(`fail(s|ed) with a conflict`)
	saysNewCount  = regexp.MustCompile(`(?:sets it back|sets the count|which has no replicas, drops it) to (\d+)`)
)

// verdictOfReport reads the finding that names a manifest as its reader would.
func verdictOfReport(report inspect.Report, manifest string) string {
	for _, finding := range report.Findings {
		if !slices.Contains(manifestCodes, finding.Code) || !strings.Contains(finding.Message, manifest) {
			continue
		}
		switch count := saysNewCount.FindStringSubmatch(finding.Message); {
		case saysNoChange.MatchString(finding.Message):
		case saysUnsure.MatchString(finding.Message):
			return unsure
		case saysConflict.MatchString(finding.Message):
			return conflicts
		case count == nil:
			return "unreadable: " + finding.Message
		case count[1] != fmt.Sprint(report.Replicas.Spec):
			return "sets " + count[1]
		}
	}
	return keeps
}

// reportedWorkloads are those whose findings speak of manifests. The others are sized by an owner or a tool, and say so instead.
func (c capture) reportedWorkloads() (workloads []*workload.Workload) {
	for _, ref := range c.live.Workloads() {
		w := c.live.Workload(ref)
		if w == nil || w.Controller != nil || c.live.RolloutUsing(ref) != nil {
			continue
		}
		if tools.HoldOn(c.live, w) == nil && tools.WhyReverted(w) == "" {
			workloads = append(workloads, w)
		}
	}
	return workloads
}

// wantEach fails unless each kind of answer came up, so that agreement is not for want of cases.
func wantEach(t *testing.T, seen map[string]int, kinds ...string) {
	t.Helper()
	t.Log(seen)
	for _, kind := range kinds {
		if seen[kind] == 0 {
			t.Errorf("no case gives %q; they give %v", kind, slices.Sorted(maps.Keys(seen)))
		}
	}
}

func TestDiffGetAndExplainAgreeOnTheCount(t *testing.T) {
	seen := map[string]int{}
	eachCapture(t, func(t *testing.T, c capture) {
		for _, w := range c.reportedWorkloads() {
			for _, spec := range []string{``, `"replicas": null`, fmt.Sprintf(`"replicas": %d`, w.Replicas), `"replicas": 77`} {
				answers := c.ask(t, w.Ref, manifestOf(&w.Meta, spec))
				want := verdictOfDiff(answers.diff)
				seen[want]++
				for command, report := range answers.reports {
					if got := verdictOfReport(report, manifestFile); got != want {
						t.Errorf("%s with {%s}: diff %s, but %s %s\n%s\n%+v", w.Ref, spec, want, command, got, answers.diff.Message, report.Findings)
					}
				}
			}
		}
	})
	wantEach(t, seen, keeps, conflicts, unsure, "sets 1", "sets 77")
}

// With no file, explain speaks of the manifest that was applied last. diff is given that same manifest.
func TestDiffAndExplainAgreeOnAManifestThatIsAppliedAgain(t *testing.T) {
	seen := map[string]int{}
	eachCapture(t, func(t *testing.T, c capture) {
		for _, w := range c.reportedWorkloads() {
			applied := nextapply.Manifests(c.live, w)
			if len(applied) != 1 || applied[0].Count != nextapply.Sets {
				continue
			}
			again := c.ask(t, w.Ref, manifestOf(&w.Meta, fmt.Sprintf(`"replicas": %d`, applied[0].Replicas))).diff
			want := verdictOfDiff(again)
			seen[strings.Fields(want)[0]]++
			report := inspect.Explain(c.live, w.Ref, inspect.ExplainOptions{})
			if got := verdictOfReport(report, applied[0].Name); got != want {
				t.Errorf("%s: diff %s, but explain %s\n%s\n%+v", w.Ref, want, got, again.Message, report.Findings)
			}
		}
	})
	wantEach(t, seen, keeps, conflicts, "sets")
}

// autoscalerManifests returns an autoscaler's manifest with its minimum as it is, left out, null and changed, and with another maximum.
func autoscalerManifests(t *testing.T, c capture, a *workload.Autoscaler) []string {
	t.Helper()
	target, err := json.Marshal(c.live.Workload(a.Target).TargetRef())
	if err != nil {
		t.Fatal(err)
	}
	minField, maxField, _ := a.BoundFields()
	manifest := func(maximum int32, members ...string) string {
		return manifestOf(&a.Meta, append(members, `"scaleTargetRef": `+string(target), fmt.Sprintf("%q: %d", maxField, maximum))...)
	}
	minimum := func(value string) string { return fmt.Sprintf("%q: %s", minField, value) }
	asItIs := minimum(fmt.Sprint(a.Min))
	return []string{
		manifest(a.Max, asItIs), manifest(a.Max), manifest(a.Max, minimum("null")), manifest(88, minimum("77")), manifest(88, asItIs), manifest(1),
	}
}

// ownAutoscaler returns a workload's only autoscaler as it is stored, or nil. Of KEDA's two, that is the ScaledObject.
func (c capture) ownAutoscaler(ref workload.Ref) *workload.Autoscaler {
	autoscalers := c.live.Autoscalers(ref)
	if len(autoscalers) != 1 || autoscalers[0].KEDA.IsPaused() {
		return nil
	}
	stored := autoscalers[0].Ref
	if name := autoscalers[0].ScaledObject; name != "" {
		stored = workload.ScaledObjectKind.Ref(ref.Namespace, name)
	}
	autoscaler, _ := c.live.Get(stored).(*workload.Autoscaler)
	return autoscaler
}

var (
	saysNewBounds = regexp.MustCompile(`gets the bounds (\d+) to (\d+)`)
	showsBounds   = regexp.MustCompile(`^between \d+ and \d+`)
)

func boundsOfDiff(d diff.Diff, live *workload.Autoscaler) string {
	switch bounds := saysNewBounds.FindStringSubmatch(d.Message); {
	case d.Outcome == diff.Conflict:
		return conflicts
	case bounds != nil:
		return "between " + bounds[1] + " and " + bounds[2]
	case d.Outcome == diff.Unknown:
		return unsure
	}
	return fmt.Sprintf("between %d and %d", live.Min, live.Max)
}

func boundsOfReport(report inspect.Report) string {
	for _, gap := range report.Unread {
		if gap.Resource == workload.NextApplyGap && strings.Contains(gap.Reason, "may change") {
			return unsure
		}
		if gap.Resource == workload.NextApplyGap {
			return conflicts
		}
	}
	i := slices.IndexFunc(report.Parties, func(party inspect.Party) bool { return party.Role == inspect.RoleAutoscaler })
	return showsBounds.FindString(report.Parties[i].Detail)
}

func TestDiffGetAndExplainAgreeOnTheBounds(t *testing.T) {
	seen := map[string]int{}
	eachCapture(t, func(t *testing.T, c capture) {
		for _, ref := range c.live.Workloads() {
			autoscaler := c.ownAutoscaler(ref)
			if autoscaler == nil {
				continue
			}
			for _, manifest := range autoscalerManifests(t, c, autoscaler) {
				answers := c.ask(t, ref, manifest)
				want := boundsOfDiff(answers.diff, autoscaler)
				seen[want]++
				for command, report := range answers.reports {
					if got := boundsOfReport(report); got != want {
						t.Errorf("%s: diff %s, but %s %s\n%s", manifest, want, command, got, answers.diff.Message)
					}
				}
			}
		}
	})
	wantEach(t, seen, conflicts, unsure, "between 77 and 88")
}
