package screen

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/charmbracelet/x/ansi"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// narrowestName is the least room that any name is given.
const narrowestName = 5

// places has the names that say which workload is meant, and where it is.
type places struct {
	contexts, namespaces, workloads *nameSet
}

// learn takes the names of a frame's clusters, and of the workloads that its rows and changes
// have in a namespace. That is empty for all namespaces.
func (p *places) learn(frame *Frame, namespace string) {
	contexts := sets.New[string]()
	namespaces := sets.New[string]()
	workloads := sets.New[string]()
	add := func(key history.Key) {
		if key.Name != "" && isInNamespace(key.Namespace, namespace) {
			namespaces.Insert(key.Namespace)
			workloads.Insert(shortName(key.Ref))
		}
	}
	for _, connection := range frame.Connections {
		contexts.Insert(connection.Context)
	}
	for _, row := range frame.Rows {
		add(row.Key)
	}
	for _, change := range frame.Recent {
		add(change.Key())
	}
	p.contexts = p.contexts.replacedBy(contexts)
	p.namespaces = p.namespaces.replacedBy(namespaces)
	p.workloads = p.workloads.replacedBy(workloads)
}

// isInNamespace reports whether a namespace is the chosen one. An empty choice stands for all.
func isInNamespace(namespace, chosen string) bool { return chosen == "" || chosen == namespace }

// shortName returns "sts/db", or the bare name for a Deployment, which is the commonest kind. It is not escaped.
func shortName(ref workload.Ref) string {
	if workload.Deployment.Matches(ref) || ref.Kind == "" {
		return ref.Name
	}
	kind := workload.KindOf(ref)
	if kind != nil && len(kind.ShortNames) > 0 {
		return kind.ShortNames[0] + "/" + ref.Name
	}
	return ref.String()
}

// placeColumns returns the name's column, after the context's and the namespace's if there are several of those.
func placeColumns[R any](p *places, keyOf func(R) history.Key) []column[R] {
	const contextWidth, namespaceWidth, nameWidth = 10, 9, 14
	var columns []column[R]
	if p.contexts.hasSeveral() {
		contextOf := func(row R) string { return keyOf(row).Context }
		columns = append(columns, nameColumn("CONTEXT", contextWidth, p.contexts, contextOf))
	}
	if p.namespaces.hasSeveral() {
		namespaceOf := func(row R) string { return keyOf(row).Namespace }
		columns = append(columns, nameColumn("NAMESPACE", namespaceWidth, p.namespaces, namespaceOf))
	}
	nameOf := func(row R) string { return shortName(keyOf(row).Ref) }
	return append(columns, nameColumn("NAME", nameWidth, p.workloads, nameOf))
}

// nameColumn returns a column that starts at a width, grows to fit the longest name, and otherwise shortens the names.
func nameColumn[R any](title string, width int, names *nameSet, nameOf func(R) string) column[R] {
	const widest = 48
	wanted := clamp(names.widest, len(title), widest)
	return column[R]{
		title:     title,
		narrowest: narrowestName,
		width:     min(wanted, width),
		wanted:    wanted,
		cell:      func(row R, width int) string { return names.shorten(nameOf(row), width) },
	}
}

// labelColumns returns the columns that name a workload in a list of changes. They take up to two fifths of the screen.
func (p *places) labelColumns(screenWidth int) []column[history.Key] {
	itself := func(key history.Key) history.Key { return key }
	return layOut(placeColumns(p, itself), screenWidth*2/5)
}

// title returns "deployment/web in shop on east", with the names shortened to fit a width. It names the context only if there are several.
func (p *places) title(key history.Key, width int) string {
	parts := []column[history.Key]{
		titlePart("", p.workloads, key.String(), shortName(key.Ref)),
		titlePart(" in ", p.namespaces, key.Namespace, key.Namespace),
	}
	if p.contexts.hasSeveral() {
		parts = append(parts, titlePart(" on ", p.contexts, key.Context, key.Context))
	}
	narrowColumns(parts, widthOfColumns(parts)-width)
	title := palette.Bold.Render(parts[0].cell(key, parts[0].width))
	for _, part := range parts[1:] {
		title += part.title + part.cell(key, part.width)
	}
	return title
}

// titlePart returns a part of a title that follows some words. It shows whole if that fits, or else a name of a set.
func titlePart(words string, names *nameSet, whole, name string) column[history.Key] {
	whole = text.Line(whole)
	cell := func(_ history.Key, width int) string {
		if ansi.StringWidth(whole) <= width {
			return whole
		}
		return names.shorten(name, width)
	}
	return column[history.Key]{title: words, gap: len(words), width: ansi.StringWidth(whole), narrowest: narrowestName, cell: cell}
}

// clusterName returns a workload's context in full, escaped.
func clusterName(key history.Key) string { return text.Line(cmp.Or(key.Context, "(no context)")) }

// placeLines names a workload's cluster and namespace in full, for a dialog. They share a line if they fit a width.
func placeLines(key history.Key, width int) []string {
	cluster := palette.Bold.Render(clusterName(key))
	namespace := palette.Bold.Render(text.Line(key.Namespace))
	if line := fmt.Sprintf("Cluster %s, namespace %s", cluster, namespace); ansi.StringWidth(line) <= width {
		return []string{line}
	}
	return slices.Concat(linesOf("Cluster "+cluster, width), linesOf("Namespace "+namespace, width))
}
