package evidence

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// sizingWords are in the annotations and labels of the tools that stop workloads, or that note the count they took.
var sizingWords = text.AnyOf(
	"replica", "scal(e|ing|er)", "previous", "original", "zero",
	"sleep", "hibernat", "idl(e|ing)", "snooze", "park", "wake",
	"suspend", "pause", "shut-?down", "stop", `\benabled?$`,
	"(up|down)-?time", "schedul", "ttl", "expir",
)

// mark is an annotation or a label.
type mark struct {
	key, value string
	isLabel    bool
}

func (m mark) String() string {
	const longestValue = 80
	return m.key + "=" + text.Cut(strings.Join(strings.Fields(m.value), " "), longestValue)
}

// title returns "label KEY" or "annotation KEY".
func (m mark) title() string {
	if m.isLabel {
		return "label " + m.key
	}
	return "annotation " + m.key
}

// marksOf returns an object's annotations and labels, sorted. It leaves out this plugin's, and any that may hold a secret.
func marksOf(meta *workload.Meta, annotations map[string]string) (marks []mark) {
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		marks = append(marks, mark{key: key, value: annotations[key]})
	}
	for _, key := range slices.Sorted(maps.Keys(meta.Labels)) {
		marks = append(marks, mark{key: key, value: meta.Labels[key], isLabel: true})
	}
	return slices.DeleteFunc(marks, func(m mark) bool {
		return strings.Contains(m.key, v1alpha1.Group) || workload.MayHoldSecret(m.key, m.value)
	})
}

// countWords are in the marks that may explain a count other than 0.
var countWords = regexp.MustCompile(`(?i)replica|scal(e|ing|er)`)

// tellsOfCount reports whether an annotation is named for a count, or notes a patch of one, as a policy engine does.
func (m mark) tellsOfCount() bool {
	isManifest := strings.HasPrefix(m.value, "{")
	notesPatch := strings.Contains(m.value, "replicas") && !isManifest
	return !m.isLabel && (countWords.MatchString(m.key) || notesPatch)
}

// GroupsInMarks returns the domains of a workload's labels and annotations. A tool that
// acts on it from another namespace has its API group among those.
func GroupsInMarks(w *workload.Workload) (domains []string) {
	for _, m := range marksOf(&w.Meta, w.Annotations) {
		if domain, _, hasDomain := strings.Cut(m.key, "/"); hasDomain {
			domains = append(domains, domain)
		}
	}
	return domains
}

// markNaming names the workload's label or annotation that is of an object's API group and has its name, or "".
func markNaming(w *workload.Workload, g *workload.Generic) string {
	for _, m := range marksOf(&w.Meta, w.Annotations) {
		domain, _, hasDomain := strings.Cut(m.key, "/")
		if m.value == g.Name && hasDomain && isOfSameProject(domain, g.Group) {
			return m.title()
		}
	}
	return ""
}

// isOfSameProject reports whether two domains end in the same two names, as app.example.dev and core.example.dev do.
func isOfSameProject(a, b string) bool {
	project := func(domain string) string {
		names := strings.Split(domain, ".")
		return strings.Join(names[max(len(names)-2, 0):], ".")
	}
	return project(a) == project(b)
}

// marks returns the annotations and labels that may say who sized the workload, with its namespace's if it is at 0.
func (s *surroundings) marks() (items []Item) {
	w := s.w
	own := marksOf(&w.Meta, w.Annotations)
	// The tool that sized it may use any words, but it keeps to its own domain.
	writer, _ := w.LastOwner()
	own = slices.DeleteFunc(own, func(m mark) bool {
		isOfWriter := s.isOfUnknownWriter() && isNamedAfter(m.key, writer.Manager)
		return !sizingWords.MatchString(m.key) && !m.tellsOfCount() && !isOfWriter
	})
	if len(own) > 0 {
		isRelevant := w.Replicas == 0 || s.isOfUnknownWriter() || slices.ContainsFunc(own, mark.tellsOfCount)
		items = append(items, Item{About: w.Ref, Message: w.String() + " is marked " + listMarks(own), IsRelevant: isRelevant})
	}
	namespace := s.inv.Generic(workload.NamespaceKind.Ref("", w.Namespace))
	if namespace == nil || w.Replicas > 0 {
		return items
	}
	shared := marksOf(&namespace.Meta, namespace.Annotations)
	shared = slices.DeleteFunc(shared, func(m mark) bool { return !sizingWords.MatchString(m.key) })
	if len(shared) > 0 {
		items = append(items, Item{About: namespace.Ref, Message: "its namespace is marked " + listMarks(shared), IsRelevant: true})
	}
	return items
}

// isNamedAfter reports whether a key has the first word of a field manager's name.
func isNamedAfter(key, manager string) bool {
	words := strings.FieldsFunc(strings.ToLower(manager), func(r rune) bool { return !unicode.IsLetter(r) })
	const shortestName = 5
	return len(words) > 0 && len(words[0]) >= shortestName && strings.Contains(key, words[0])
}

// isOfUnknownWriter reports whether nothing that is known, such as a deploy, a person or an autoscaler, wrote the count.
func (s *surroundings) isOfUnknownWriter() bool {
	w := s.w
	if w.Owner != nil || len(s.inv.AutoscalersOf(w.Ref)) > 0 || !w.HasManagedFields {
		return false
	}
	writer, _ := w.LastOwner()
	return tools.ByManager(writer.Manager) == nil && !strings.HasPrefix(writer.Manager, tools.KubectlManager) && !writer.IsReconciler()
}

func listMarks(marks []mark) string {
	var described []string
	for _, m := range marks {
		described = append(described, m.String())
	}
	return text.Several(described)
}
