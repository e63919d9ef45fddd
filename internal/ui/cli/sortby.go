package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"k8s.io/client-go/util/jsonpath"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// sortKey is the value that a report is sorted by. Reports that lack the value come first, as in kubectl.
type sortKey struct {
	isPresent bool
	number    float64
	text      string
}

func (k sortKey) compare(other sortKey) int {
	switch {
	case k.isPresent == other.isPresent:
		return cmp.Or(cmp.Compare(k.number, other.number), cmp.Compare(k.text, other.text))
	case k.isPresent:
		return 1
	}
	return -1
}

// sortOrder gives a report's key for --sort-by.
type sortOrder func(*inspect.Report) (sortKey, error)

// columnPaths has the field behind each column of "get" that can be sorted by, other than FINDING.
var columnPaths = map[string]string{
	"context":     "context",
	"namespace":   "metadata.namespace",
	"name":        "metadata.name",
	"replicas":    "replicas.spec",
	"current":     "replicas.current",
	"ready":       "replicas.ready",
	"last-writer": "lastWriter.name",
	"drift":       "drift",
}

// workloadPaths has the report's field for each that people know from sorting workloads with kubectl.
var workloadPaths = map[string]string{
	"spec.replicas":        "replicas.spec",
	"status.replicas":      "replicas.current",
	"status.readyReplicas": "replicas.ready",
}

const findingColumn = "finding"

func sortColumns() []string { return append(slices.Sorted(maps.Keys(columnPaths)), findingColumn) }

// parseSortOrder reads a column's name, or a JSONPath whose braces and first dot may be left out, as in kubectl.
// The order is nil for an empty text.
func parseSortOrder(sortBy string) (sortOrder, error) {
	column := strings.ToLower(sortBy)
	switch column {
	case "":
		return nil, nil
	case findingColumn:
		return byWorstFinding, nil
	}
	field := strings.TrimPrefix(strings.Trim(cmp.Or(columnPaths[column], sortBy), "{}"), ".")
	field = cmp.Or(workloadPaths[field], field)
	path := jsonpath.New("sort-by").AllowMissingKeys(true)
	if err := path.Parse("{." + field + "}"); err != nil {
		return nil, fmt.Errorf("--sort-by %q is not a JSONPath: %w", sortBy, err)
	}
	if !isFieldOfReport(field) {
		return nil, fmt.Errorf("--sort-by %q names no field of a report. Use a path in -o json, such as .replicas.spec, or a column: %s",
			sortBy, strings.Join(sortColumns(), ", "))
	}
	return func(report *inspect.Report) (sortKey, error) { return keyAt(path, report) }, nil
}

// isFieldOfReport reports whether a report's JSON may have a field. It checks a path up to its first index or filter.
func isFieldOfReport(path string) bool {
	plain, _, _ := strings.Cut(path, "[")
	object := "null"
	for _, name := range slices.Backward(strings.Split(plain, ".")) {
		object = fmt.Sprintf("{%q: %s}", name, object)
	}
	return workload.UnmarshalStrict([]byte(object), &inspect.Report{}) == nil
}

// byWorstFinding orders as the screen does. Within a rank it goes by the worst finding's code, and workloads with none come last.
func byWorstFinding(report *inspect.Report) (sortKey, error) {
	key := sortKey{number: float64(render.Rank(report)), text: string(unicode.MaxRune)}
	if len(report.Findings) > 0 {
		key.text = string(report.Findings[0].Code)
	}
	return key, nil
}

// keyAt returns the first value at a path in a report's JSON.
func keyAt(path *jsonpath.JSONPath, report *inspect.Report) (sortKey, error) {
	data, err := json.Marshal(report)
	if err != nil {
		return sortKey{}, err
	}
	var object map[string]any
	if err := json.Unmarshal(data, &object); err != nil {
		return sortKey{}, err
	}
	results, err := path.FindResults(object)
	isPastEndOfList := err != nil && strings.Contains(err.Error(), "out of bounds")
	if err != nil && !isPastEndOfList {
		return sortKey{}, err
	}
	if len(results) == 0 || len(results[0]) == 0 {
		return sortKey{}, nil
	}
	switch value := results[0][0].Interface().(type) {
	case float64:
		return sortKey{isPresent: true, number: value}, nil
	case string, bool:
		return sortKey{isPresent: true, text: fmt.Sprint(value)}, nil
	}
	return sortKey{}, errNotSortable
}

var errNotSortable = errors.New("it is a list or an object; name a number or a text in it, such as .replicas.spec")

// sortReports sorts reports in ascending order, and keeps the order of those that are equal. A nil order leaves them as they are.
func sortReports(reports []inspect.Report, order sortOrder) error {
	if order == nil {
		return nil
	}
	type keyed struct {
		key    sortKey
		report inspect.Report
	}
	all := make([]keyed, len(reports))
	for i := range reports {
		key, err := order(&reports[i])
		if err != nil {
			return fmt.Errorf("cannot sort by that field: %w", err)
		}
		all[i] = keyed{key: key, report: reports[i]}
	}
	slices.SortStableFunc(all, func(a, b keyed) int { return a.key.compare(b.key) })
	for i := range all {
		reports[i] = all[i].report
	}
	return nil
}
