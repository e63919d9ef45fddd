package evidence

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// Neighbour is an object of any kind that points at a workload, or that the workload points at.
type Neighbour struct {
	*workload.Generic
	// Relation completes a sentence on it, as "targets it" does.
	Relation string
	// IsScaler marks an object that sets the workload's count, or may.
	IsScaler   bool
	isRelevant bool
	// isGuess marks a scaler that neither names nor selects the workload.
	isGuess bool
}

// refersTo starts the Relation of an object that is about one pod.
const refersTo = "refers to "

// Describe returns a sentence on the neighbour's settings and one on its status. It is empty if there are neither.
func (n *Neighbour) Describe() string {
	var settings, state string
	if described := describeSettings(n.Settings); described != "" {
		settings = "it has " + described
	}
	if status := describeStatus(statementsOf(n.Generic)); status != "" {
		state = "it " + status
	} else if !n.HasStatus && strings.HasPrefix(n.Relation, refersTo) {
		state = "it has no status, so nothing has acted on it"
	}
	return text.Sentences(settings, state)
}

// howTargets says which of the subjects an object refers to, or returns "". The first subject is the workload.
func howTargets(g *workload.Generic, subjects []workload.Ref) string {
	switch i := slices.IndexFunc(subjects, g.RefersTo); {
	case i < 0:
		return ""
	case i == 0:
		return "targets it"
	default:
		return "targets " + subjects[i].KindAndName()
	}
}

// howSelects says whether an object selects a workload or its pods, or returns "".
func howSelects(g *workload.Generic, w *workload.Workload) string {
	selects := func(set labels.Set) bool {
		return slices.ContainsFunc(g.Selectors, func(selector labels.Selector) bool { return len(set) > 0 && selector.Matches(set) })
	}
	switch {
	case selects(w.Template.Labels):
		return "selects its pods"
	case selects(w.Labels):
		return "selects it"
	}
	return ""
}

// actsOnPods matches the kinds that remove, hold back or place the pods that they select.
var actsOnPods = regexp.MustCompile(`(?i)chaos|budget|disrupt|evict|spread|rollout|canary|quota|queue|podgroup|sidecar|placement`)

// neighbours returns the scalers, and then all other objects that point at the workload or that its pods need.
func (s *surroundings) neighbours() []Neighbour {
	found := Scalers(s.inv, s.w)
	subjects := subjectsAround(s.inv, s.w)
	needed := s.namesInTemplate()
	for _, g := range s.inv.Generics() {
		isListed := slices.ContainsFunc(found, func(n Neighbour) bool { return n.Generic == g })
		isSelfOrOwner := g.Ref == s.w.Ref || s.inv.IsOwnedBy(&s.w.Meta, g.Ref)
		if isListed || isSelfOrOwner || workload.IsNamespace(g.Ref) {
			continue
		}
		if relation, isRelevant := s.relationOf(g, subjects, needed); relation != "" {
			found = append(found, Neighbour{Generic: g, Relation: relation, isRelevant: isRelevant})
		}
	}
	return found
}

// relationOf says what an object has to do with the workload, or returns "". needed are the names in its template.
func (s *surroundings) relationOf(g *workload.Generic, subjects []workload.Ref, needed sets.Set[string]) (how string, isRelevant bool) {
	statements := statementsOf(g)
	hasTrouble := slices.ContainsFunc(statements, func(statement Statement) bool { return statement.IsTrouble })
	explainsTrouble := hasTrouble && s.isTroubled
	isElsewhere := g.Namespace != "" && g.Namespace != s.w.Namespace
	switch {
	case g.RefersTo(s.w.Ref):
		return howTargets(g, subjects), len(g.Settings) > 0 || hasTrouble || s.isTroubled
	case howTargets(g, subjects) != "":
		return howTargets(g, subjects), explainsTrouble
	case s.unreadyPodTargetedBy(g) != "":
		return refersTo + s.unreadyPodTargetedBy(g), true
	case slices.Contains(g.Managed, s.w.Ref):
		return "lists it among the objects that it manages", explainsTrouble || len(g.Sizes()) > 0 || s.isOfUnknownWriter()
	case markNaming(s.w, g) != "":
		return "is named in its " + markNaming(s.w, g), s.isTroubled && len(statements) > 0 || len(g.Sizes()) > 0
	case isElsewhere:
		return "", false
	case s.ownsAutoscaler(g):
		return "owns its autoscaler, and will undo a change to that", true
	case howSelects(g, s.w) != "":
		return howSelects(g, s.w), explainsTrouble || actsOnPods.MatchString(g.Kind)
	case s.missingNameIn(g) != "":
		return "names " + s.missingNameIn(g) + ", which its pods lack" + tools.WhenSecretIsMade(g), true
	case s.isDependent(g):
		hasSizeForOwner := s.w.Generic != nil && !s.w.Generic.HasSize && g.TopLevelSize() != nil
		return "belongs to it", hasSizeForOwner || explainsTrouble
	case hasTrouble && needed.Has(g.Name):
		return "is named in its pods", s.isTroubled
	}
	return "", false
}

// unreadyPodTargetedBy names the first unready pod that an object refers to, or returns "".
func (s *surroundings) unreadyPodTargetedBy(g *workload.Generic) string {
	for _, pod := range s.pods {
		if pod.Unready != nil && g.RefersTo(pod.Ref) {
			return "pod " + pod.Name
		}
	}
	return ""
}

// ownsAutoscaler reports whether an object owns one of the workload's autoscalers.
func (s *surroundings) ownsAutoscaler(g *workload.Generic) bool {
	return slices.ContainsFunc(s.inv.AutoscalersOf(s.w.Ref), func(a *workload.Autoscaler) bool { return s.inv.IsOwnedBy(&a.Meta, g.Ref) })
}

// isDependent reports whether the workload owns an object, directly or through a ReplicaSet or a pod.
func (s *surroundings) isDependent(g *workload.Generic) bool {
	return g.Owner != nil && s.inv.IsOwnedBy(&g.Meta, s.w.Ref)
}

// describeNeighbours returns an item for each neighbour but the scalers, which a report lists among the parties.
func describeNeighbours(neighbours []Neighbour, namespace string) (items []Item) {
	for _, n := range neighbours {
		if !n.IsScaler {
			subject := n.KindAndName()
			if n.Namespace != "" && n.Namespace != namespace {
				subject += ", in namespace " + n.Namespace + ","
			}
			message := text.Sentences(subject+" "+n.Relation, n.Describe())
			items = append(items, Item{About: n.Ref, Message: message, Quote: firstMessage(n.Generic), IsRelevant: n.isRelevant})
		}
	}
	return items
}
