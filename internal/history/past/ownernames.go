package past

import (
	"regexp"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// kedaHPAPrefix goes before a ScaledObject's name in the name that KEDA gives its HPA by default.
const kedaHPAPrefix = "keda-hpa-"

// generated is the alphabet of Kubernetes' template hashes and random suffixes.
const generated = "[bcdfghjklmnpqrstvwxz2456789]"

// generatedNames are the forms in which controllers name a dependent after its workload. The group is the workload's name.
var generatedNames = []struct {
	dependent *workload.Kind
	form      *regexp.Regexp
	owners    []*workload.Kind
}{
	{
		dependent: workload.ReplicaSet,
		form:      regexp.MustCompile("^(.+)-" + generated + "{6,10}$"),
		owners:    []*workload.Kind{workload.Deployment, workload.Rollout},
	},
	{
		dependent: workload.PodKind,
		form:      regexp.MustCompile("^(.+)-" + generated + "{6,10}-" + generated + "{5}$"),
		owners:    []*workload.Kind{workload.Deployment, workload.Rollout},
	},
	{
		dependent: workload.PodKind,
		form:      regexp.MustCompile("^(.+)-" + generated + "{5}$"),
		owners:    []*workload.Kind{workload.ReplicaSet, workload.ReplicationController, workload.CloneSet},
	},
	{
		dependent: workload.PodKind,
		form:      regexp.MustCompile("^(.+)-[0-9]+$"),
		owners:    []*workload.Kind{workload.StatefulSet},
	},
}

// ownersByGeneratedName returns the workloads whose controllers could have given a ReplicaSet or a pod this name.
func ownersByGeneratedName(name snapshot.Name) []snapshot.Name {
	var owners []snapshot.Name
	for _, rule := range generatedNames {
		mayBeOfKind := name.Type == "" || rule.dependent.IsCalled(name.Type)
		parts := rule.form.FindStringSubmatch(name.Name)
		if !mayBeOfKind || parts == nil {
			continue
		}
		for _, kind := range rule.owners {
			owners = append(owners, snapshot.Name{Type: kind.Resource, Name: parts[1], Namespace: name.Namespace})
		}
	}
	return owners
}

// ownersByAnyName returns the workloads that an object of this name probably belongs to. It takes an autoscaler or a
// ServiceScale to be named after its target, as most are, and a ReplicaSet or a pod to have a generated name.
func ownersByAnyName(name snapshot.Name) []snapshot.Name {
	target, isKEDAs := strings.CutPrefix(name.Name, kedaHPAPrefix)
	mayBeKEDAs := name.Type == "" && isKEDAs
	if target != "" && (hasTarget(name) || mayBeKEDAs) {
		return []snapshot.Name{{Name: target, Namespace: name.Namespace}}
	}
	return ownersByGeneratedName(name)
}

// hasTarget reports whether a name has the type of a ServiceScale or an autoscaler.
func hasTarget(name snapshot.Name) bool {
	return slices.ContainsFunc(workload.RelatedKinds(), func(kind *workload.Kind) bool { return kind.IsCalled(name.Type) })
}

// dependentsIn returns the objects that a report shows to belong to its workload.
func dependentsIn(report *inspect.Report, namespace string) []workload.Ref {
	var dependents []workload.Ref
	add := func(kind *workload.Kind, name string) { dependents = append(dependents, kind.Ref(namespace, name)) }
	if report.ServiceScale != nil {
		add(workload.ServiceScaleKind, report.ServiceScale.Name)
	}
	// A report has an autoscaler only by its title, as workload.Autoscaler.Title gives it.
	for _, party := range report.Parties {
		if party.Role != inspect.RoleAutoscaler {
			continue
		}
		if name, isHPA := strings.CutPrefix(party.Name, "HPA "); isHPA {
			add(workload.HPAKind, name)
		}
		if name, isScaledObject := strings.CutPrefix(party.Name, "KEDA ScaledObject "); isScaledObject {
			add(workload.ScaledObjectKind, name)
			add(workload.HPAKind, kedaHPAPrefix+name)
		}
	}
	for _, replicaSet := range report.ReplicaSets {
		add(workload.ReplicaSet, replicaSet.Name)
	}
	for _, group := range report.UnreadyPods {
		for _, name := range group.Names {
			add(workload.PodKind, name)
		}
	}
	return dependents
}
