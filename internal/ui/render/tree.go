package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// treeBranch is the drawing to the left of one child in the tree.
type treeBranch struct {
	// head leads the child's own line, and trunk the lines beneath it.
	head, trunk string
}

var (
	middleBranch = treeBranch{head: "├─ ", trunk: "│  "}
	lastBranch   = treeBranch{head: "└─ ", trunk: "   "}
)

// detail returns a line of escaped text beneath the child.
func (b treeBranch) detail(escaped string) string {
	return indent + b.trunk + indent + escaped + "\n"
}

// Tree shows the workload's pod counts, beneath them its ReplicaSets, and then the pods that are not ready.
// Old ReplicaSets without pods are only counted.
func (s Style) Tree(r *inspect.Report) string {
	if r.Absent || r.NoStatus {
		return ""
	}
	shown := slices.DeleteFunc(slices.Clone(r.ReplicaSets), isOldAndEmpty)
	hidden := len(r.ReplicaSets) - len(shown)

	var rows annotatedRows
	counts := podCounts(r.Replicas)
	if r.NoSize {
		counts = fmt.Sprintf("%d current, %s ready", r.Replicas.Current, Count(r.Replicas.Ready))
	}
	rows.add([]string{Name(&r.Subject), counts, s.driftNote(r.Drift)}, "")
	if lacksNewReplicaSet(r) {
		rows.add([]string{middleBranch.head + "(new template)", "has no ReplicaSet"}, s.imagesLine(middleBranch, r.Images))
	}
	for i := range shown {
		replicaSet := &shown[i]
		branch := middleBranch
		if i == len(shown)-1 && hidden == 0 {
			branch = lastBranch
		}
		var details string
		// The images tell revisions apart, so a new ReplicaSet that stands alone needs none.
		if len(shown) > 1 || !replicaSet.New {
			details = s.imagesLine(branch, replicaSet.Images)
		}
		if replicaSet.Drift != "" {
			details += branch.detail(s.paint(palette.Yellow, "drift: "+text.Line(replicaSet.Drift)))
		}
		rows.add([]string{branch.head + text.Line(replicaSet.Name), podCounts(replicaSet.Replicas), revisionNote(replicaSet)}, details)
	}

	out := rows.align(indent, blockGap)
	if hidden > 0 {
		out += indent + lastBranch.head + s.paint(palette.Faint, text.Count(hidden, "old ReplicaSet")+" at 0") + "\n"
	}
	return out + s.unreadyPods(r.UnreadyPods)
}

func isOldAndEmpty(replicaSet inspect.ReplicaSet) bool {
	return !replicaSet.New && replicaSet.Replicas.Spec == 0 && replicaSet.Replicas.Current == 0
}

// lacksNewReplicaSet reports whether a Deployment or Rollout has ReplicaSets, and none for its current template.
func lacksNewReplicaSet(r *inspect.Report) bool {
	hasNew := slices.ContainsFunc(r.ReplicaSets, func(replicaSet inspect.ReplicaSet) bool { return replicaSet.New })
	// Only a Deployment or a Rollout has a verdict on drift.
	return r.Drift != "" && len(r.ReplicaSets) > 0 && !hasNew
}

func podCounts(replicas inspect.Replicas) string {
	return fmt.Sprintf("%d wanted, %d current, %s ready", replicas.Spec, replicas.Current, Count(replicas.Ready))
}

// imagesLine lists images beneath a child of the tree. It returns nothing if there are none.
func (s Style) imagesLine(branch treeBranch, images []string) string {
	if len(images) == 0 {
		return ""
	}
	return branch.detail(s.paint(palette.Faint, text.Line(strings.Join(images, ", "))))
}

// driftNote returns "drift: Stuck" and its like, or nothing for a kind that cannot drift.
func (s Style) driftNote(drift inspect.Drift) string {
	switch drift {
	case "":
		return ""
	case inspect.DriftClean:
		return "no drift"
	case inspect.DriftStuck:
		return s.paint(palette.Red, "drift: Stuck")
	case inspect.DriftLatent:
		return s.paint(palette.Yellow, "drift: Latent")
	default:
		return "drift: " + text.Line(string(drift))
	}
}

// revisionNote returns "new, revision 3". In a Rollout, a ReplicaSet's role takes the place of "new" or "old".
func revisionNote(replicaSet *inspect.ReplicaSet) string {
	var note string
	switch {
	case replicaSet.Role != "":
		note = text.Line(replicaSet.Role)
	case replicaSet.New:
		note = "new"
	default:
		note = "old"
	}
	if replicaSet.Revision != "" {
		note += ", revision " + text.Line(replicaSet.Revision)
	}
	return note
}

// unreadyPods returns a line for each group of pods that are not ready. It leaves out the
// detail of a group that is a problem, since the finding gives it.
func (s Style) unreadyPods(groups []inspect.PodGroup) string {
	const mostNames = 3
	var out strings.Builder
	for _, group := range groups {
		names := group.Names[:min(len(group.Names), mostNames)]
		if more := group.Count - len(names); more > 0 {
			names = append(slices.Clone(names), fmt.Sprintf("%d more", more))
		}
		line := text.List(names) + ": " + group.State
		if !group.Problem && group.Detail != "" {
			line += "; " + group.Detail
		}
		out.WriteString(s.wrap(indent+"not ready: ", indent+indent, line))
	}
	return out.String()
}
