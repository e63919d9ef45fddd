package past

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/disruption"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/audit"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// possibleOwners returns the workloads whose controllers could have given a pod its name, the likeliest first.
func possibleOwners(pod workload.Ref) []workload.Ref {
	var owners []workload.Ref
	for _, rule := range generatedNames {
		parts := rule.form.FindStringSubmatch(pod.Name)
		if rule.dependent != workload.PodKind || parts == nil {
			continue
		}
		for _, kind := range rule.owners {
			owners = append(owners, kind.Ref(pod.Namespace, parts[1]))
		}
	}
	return owners
}

// ownerOfEvicted returns the workload of an evicted pod, by the pod's name: one that the log has, or else a
// Deployment or a StatefulSet. The names that other kinds give are also those of DaemonSets and Jobs.
func ownerOfEvicted(eviction *audit.Request, logged sets.Set[history.Key]) (owner history.Key, found bool) {
	owners := possibleOwners(eviction.Ref)
	i := slices.IndexFunc(owners, func(ref workload.Ref) bool { return logged.Has(history.Key{Context: eviction.Context, Ref: ref}) })
	if i < 0 {
		i = slices.IndexFunc(owners, func(ref workload.Ref) bool {
			return workload.Deployment.Matches(ref) || workload.StatefulSet.Matches(ref)
		})
	}
	if i < 0 {
		return history.Key{}, false
	}
	return history.Key{Context: eviction.Context, Ref: owners[i]}, true
}

// addEvictions adds the evictions in an audit log that are of the selected workloads' pods.
func (p *Past) addEvictions(log *audit.Log, selected *selection) {
	logged := sets.New[history.Key]()
	for _, r := range log.Requests {
		logged.Insert(keyOf(r))
	}
	for _, eviction := range firstOfEachPod(log.Evictions) {
		owner, found := ownerOfEvicted(eviction, logged)
		if !found {
			continue
		}
		selected.noteWorkload(owner)
		if selected.has(owner) {
			p.Disruptions = append(p.Disruptions, entryOfEviction(owner, eviction))
		}
	}
	if len(p.Disruptions) > 0 {
		p.Assumptions = append(p.Assumptions, "An evicted pod is taken to belong to the workload that it is named after.")
	}
}

// firstOfEachPod returns evictions oldest first, without the repeats for a pod that was still terminating.
// One that may have been a dry run hides only those that follow at once.
func firstOfEachPod(evictions []*audit.Request) []*audit.Request {
	slices.SortStableFunc(evictions, func(a, b *audit.Request) int { return a.Time.Compare(b.Time) })
	var distinct []*audit.Request
	lastOf := map[history.Key]*audit.Request{}
	for _, eviction := range evictions {
		last := lastOf[keyOf(eviction)]
		lastOf[keyOf(eviction)] = eviction
		if last == nil || !isRepeat(last, eviction) {
			distinct = append(distinct, eviction)
		}
	}
	return distinct
}

// isRepeat reports whether an eviction is of the same pod as the one before it with that name.
func isRepeat(earlier, next *audit.Request) bool {
	if earlier.Effect == audit.MayDelete {
		return next.Time.Sub(earlier.Time) <= time.Second
	}
	return disruption.IsSamePod(
		disruption.Disruption{Pod: earlier.Name, Time: earlier.Time},
		disruption.Disruption{Pod: next.Name, Time: next.Time},
	)
}

func entryOfEviction(owner history.Key, eviction *audit.Request) *history.Entry {
	kind := workload.KindOf(owner.Ref)
	subject := inventory.Subject{
		Context:  owner.Context,
		Metadata: inventory.Metadata{Namespace: owner.Namespace},
		Target:   v1alpha1.TargetRef{APIVersion: kind.APIVersion(kind.Versions[0]), Kind: owner.Kind, Name: owner.Name},
	}
	e := history.NewEntry(history.TypeDisrupted, subject, eviction.Time)
	e.Disruption = &history.Disruption{Action: disruption.Evicted, Pod: eviction.Name}
	e.Source = history.SourceAuditLog
	e.AuditID = eviction.ID
	e.Possible = eviction.Effect == audit.MayDelete
	sender := writer.Request{User: eviction.User, Impersonated: eviction.Impersonated, UserAgent: eviction.UserAgent}
	e.Writer = new(writer.OfRequest(sender))
	return e
}
