package nextapply

import (
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Failure is Argo CD's or Flux's own report that it cannot apply an object.
type Failure struct {
	// Title names the tool and its object, to which Source refers.
	Title   string
	Source  workload.Ref
	Message string
}

// Failures returns a Failure for each tool that is failing on an object. A tool that has been paused is not failing.
func Failures(inv *inventory.Inventory, object workload.Deployable) (failures []Failure) {
	for _, d := range deployersOf(inv, object) {
		if d.Source == nil || d.Source.Frozen {
			continue
		}
		i := slices.IndexFunc(d.Source.Failures, func(failure workload.Failure) bool { return isAbout(failure, d.marks.Ref) })
		if i >= 0 {
			failures = append(failures, Failure{Title: d.Tool.Title(object), Source: d.Source.Ref, Message: d.Source.Failures[i].Message})
		}
	}
	return failures
}

// isAbout reports whether a failure is about an object. Flux says so only in its message, in its own words or in Helm's.
func isAbout(failure workload.Failure, ref workload.Ref) bool {
	if failure.Object != (workload.Ref{}) {
		return failure.Object == ref
	}
	name := ref.Namespace + "/" + ref.Name
	words := strings.FieldsFunc(failure.Message, func(r rune) bool { return strings.ContainsRune(" \n,:;[]", r) })
	for i, word := range words {
		// Helm 4 says "shop/web apps/v1, Kind=Deployment".
		isInHelm4sWords := word == name && i+2 < len(words) && words[i+2] == "Kind="+ref.Kind
		if isInHelm4sWords || word == ref.Kind+"/"+name {
			return true
		}
	}
	byHelm3 := fmt.Sprintf("%q with kind %s:", ref.Name, ref.Kind)
	byAPIServer := fmt.Sprintf("%s.%s %q is invalid", ref.Kind, ref.Group, ref.Name)
	// Those two give no namespace. A Kustomization's message starts with the whole name, which has been ruled out.
	isOfOtherObject := len(words) > 0 && strings.Count(words[0], "/") == 2
	return !isOfOtherObject && (strings.Contains(failure.Message, byHelm3) || strings.Contains(failure.Message, byAPIServer))
}
