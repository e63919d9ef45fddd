package plan

import (
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// annotateFailback adds to an edit that removes a failover's intent the annotation by which
// an interrupted failback is found again.
func (e *Edit) annotateFailback(before *workload.ServiceScale) {
	for _, name := range e.Unset {
		_, isStored := before.Spec.Intents[name]
		if isStored && strings.HasPrefix(name, intent.FailoverPrefix) {
			e.Annotations = before.AnnotationsAfterRemoving(name)
		}
	}
}

// annotateWithheldRemoval adds the same annotation to an edit that removes any other intent, if the count is then withheld.
// By it "unset --all" tells that count from one that another intent has left, which its flags must not release.
func (e *Edit) annotateWithheldRemoval(name string) {
	after := e.Plan(e.After)
	isWithheld := after.Blocker != nil || after.returnsToRaisedCount()
	if isWithheld && after.IsOutOfSync(after.Target) {
		e.Annotations = labels.Merge(e.Annotations, e.Before.AnnotationsAfterRemoving(name))
	}
}

// rebaseFailovers gives each failover's floor or cap that the edit sets the base of the failovers in force, because
// they compound only if they start from one count. The base comes from the other intents, so the edit becomes conditional.
func (e *Edit) rebaseFailovers(before *workload.ServiceScale) {
	for name, in := range e.Set {
		if !intent.IsFailoverLimit(in) {
			continue
		}
		e.IfUnchanged = true
		others := intent.Unset(name).Apply(before.Spec).Intents
		if base, overlaps := intent.FailoverBase(others, e.view.Now()); overlaps {
			e.Set[name] = intent.Rebased(in, base)
		}
	}
}
