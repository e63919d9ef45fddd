package evidence

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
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
	if described := DescribeSettings(n.Settings); described != "" {
		settings = "it has " + described
	}
	if status := DescribeStatus(Statements(n.Generic)); status != "" {
		state = "it " + status
	} else if !n.HasStatus && strings.HasPrefix(n.Relation, refersTo) {
		state = "it has no status, so nothing has acted on it"
	}
	return text.Sentences(settings, state)
}

// Failure continues a sentence on a scaler with its failures, or returns "". It leaves
// those of a part of the workload's own operator to the owner, which knows what they mean.
func (n *Neighbour) Failure(inv *inventory.Inventory, w *workload.Workload) string {
	// "get" does not read the other namespaces.
	isElsewhere := n.Namespace != "" && n.Namespace != w.Namespace
	isOfOwnOperator := w.Owner != nil && inv.IsOwnedBy(&n.Meta, w.Owner.Ref)
	if n.isGuess || isElsewhere || isOfOwnOperator {
		return ""
	}
	return DescribeStatus(slices.DeleteFunc(Statements(n.Generic), func(s Statement) bool { return !s.IsFailure || s.MayBePast }))
}

// Wants returns the count that a scaler says it asks for, or nil.
func (n *Neighbour) Wants() *int32 {
	return n.Number("status.desiredReplicas", "status.desiredScale", "status.expectReplicas", "status.targetReplicas")
}

// Scalers returns the objects of the kinds that "get" lists too, and that act on a workload, its autoscalers or its owners.
func Scalers(inv *inventory.Inventory, w *workload.Workload) []Neighbour {
	subjects := subjectsAround(inv, w)
	names := []string{""}
	for _, subject := range subjects {
		names = append(names, subject.Name)
	}
	isAutoscaled := len(inv.AutoscalersOf(w.Ref)) > 0
	var scalers []Neighbour
	for _, g := range inv.ScalersNaming(w.Namespace, names...) {
		scaler := Neighbour{Generic: g, Relation: howTargets(g, subjects), IsScaler: !tools.IsVerticalAutoscaler(g), isRelevant: true}
		if len(g.Targets) == 0 {
			scaler.Relation = howSelects(g, w)
		}
		if len(g.Targets) == 0 && len(g.Selectors) == 0 {
			scaler.Relation = howMayCover(g, w, isAutoscaled)
			scaler.isGuess = true
		}
		if scaler.Relation != "" && !slices.Contains(subjects, g.Ref) {
			scalers = append(scalers, scaler)
		}
	}
	return scalers
}

// subjectsAround returns a workload, and then the objects through which its count may be set: its autoscalers and its owners.
func subjectsAround(inv *inventory.Inventory, w *workload.Workload) []workload.Ref {
	subjects := []workload.Ref{w.Ref}
	for _, a := range inv.AutoscalersOf(w.Ref) {
		subjects = append(subjects, a.Ref)
		if a.ScaledObject != "" {
			subjects = append(subjects, workload.ScaledObjectKind.Ref(a.Namespace, a.ScaledObject))
		}
	}
	for _, owner := range inv.Owners(&w.Meta) {
		subjects = append(subjects, owner.Ref)
	}
	return subjects
}

// howTargets says which of the subjects an object refers to, or returns "". The first subject is the workload.
func howTargets(g *workload.Generic, subjects []workload.Ref) string {
	switch i := slices.IndexFunc(subjects, g.RefersTo); {
	case i < 0:
		return ""
	case i == 0:
		return "targets it"
	default:
		return "targets " + title(subjects[i])
	}
}

// howMayCover says how a scaler with no target and no selector may apply to a workload, or returns "". It may act
// on a whole namespace, as a schedule does, and counts only where the workload shows a sign of it.
func howMayCover(g *workload.Generic, w *workload.Workload, isAutoscaled bool) string {
	switch {
	case hasWritten(g, w) && !isAutoscaled:
		return "is of the tool that last scaled it"
	case w.Replicas == 0 && g.Namespace == w.Namespace && putsToSleep.MatchString(g.Kind):
		return "may apply to its whole namespace"
	}
	return ""
}

// putsToSleep matches the kinds that take a whole namespace to 0.
var putsToSleep = regexp.MustCompile(`(?i)sleep|hibernat|downscal|shutdown|turndown|schedule`)

// hasWritten reports whether the field manager of a workload's count is named in the API group of an object.
func hasWritten(g *workload.Generic, w *workload.Workload) bool {
	owner, isRecorded := w.LastOwner()
	return isRecorded && slices.Contains(strings.Split(g.Group, "."), owner.Manager)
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
	statements := Statements(g)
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

// missingNameIn returns the Secret or ConfigMap that an object may make, and that an unready pod does not find, or "".
func (s *surroundings) missingNameIn(g *workload.Generic) string {
	for _, name := range g.Makes {
		complaint := strconv.Quote(name) + " not found"
		isInStatus := func(c workload.Container) bool { return strings.Contains(c.Message, complaint) }
		isInEvent := func(event *workload.Event) bool { return strings.Contains(event.Message, complaint) }
		for _, pod := range s.unreadyPods() {
			if slices.ContainsFunc(pod.Unready.Containers, isInStatus) || slices.ContainsFunc(s.inv.Events(&pod.Meta), isInEvent) {
				return name
			}
		}
	}
	return ""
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

// namesInTemplate returns the names by which the workload's pods may refer to other objects: the values of their labels
// and annotations, and the names of their Secrets and ConfigMaps, which an operator makes from an object of the same name.
func (s *surroundings) namesInTemplate() sets.Set[string] {
	names := sets.New[string]()
	for _, pod := range s.unreadyPods() {
		names.Insert(slices.Collect(maps.Values(pod.Labels))...)
	}
	template := s.w.Template.Decode()
	if template == nil {
		return names
	}
	names.Insert(slices.Collect(maps.Values(template.Labels))...)
	names.Insert(slices.Collect(maps.Values(template.Annotations))...)
	for _, volume := range template.Spec.Volumes {
		switch {
		case volume.Secret != nil:
			names.Insert(volume.Secret.SecretName)
		case volume.ConfigMap != nil:
			names.Insert(volume.ConfigMap.Name)
		}
	}
	for _, container := range slices.Concat(template.Spec.InitContainers, template.Spec.Containers) {
		names.Insert(secretsOf(&container)...)
	}
	return names
}

func secretsOf(container *corev1.Container) (names []string) {
	for _, source := range container.EnvFrom {
		if source.SecretRef != nil {
			names = append(names, source.SecretRef.Name)
		}
	}
	for _, variable := range container.Env {
		if variable.ValueFrom != nil && variable.ValueFrom.SecretKeyRef != nil {
			names = append(names, variable.ValueFrom.SecretKeyRef.Name)
		}
	}
	return names
}

// describeNeighbours returns an item for each neighbour but the scalers, which a report lists among the parties.
func describeNeighbours(neighbours []Neighbour, namespace string) (items []Item) {
	for _, n := range neighbours {
		if !n.IsScaler {
			subject := n.Title()
			if n.Namespace != "" && n.Namespace != namespace {
				subject += ", in namespace " + n.Namespace + ","
			}
			message := text.Sentences(subject+" "+n.Relation, n.Describe())
			items = append(items, Item{About: n.Ref, Message: message, Quote: firstMessage(n.Generic), IsRelevant: n.isRelevant})
		}
	}
	return items
}
