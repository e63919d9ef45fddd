package history

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Transcript gives a line for each write that changed something that is judged.
func (h *History) Transcript() string {
	var b strings.Builder
	last := map[string]string{}
	for o := range h.writes() {
		if line := o.describe(); line != last[o.UID] {
			last[o.UID] = line
			fmt.Fprintf(&b, "%d %s %s/%s (%.4s) %s\n", o.Revision, o.Seen.UTC().Format("15:04:05.000"), o.Kind, o.Name, o.UID, line)
		}
	}
	return b.String()
}

func (o *Object) describe() string {
	var line string
	switch {
	case o.Deleted:
		return "deleted"
	case o.Kind == Claim:
		return "exists"
	case o.Kind == Pod:
		return fmt.Sprintf("ready=%t failed=%t", o.Ready, o.Failed)
	case o.Kind == HPA:
		return fmt.Sprintf("%v %v", o.Bounds, o.Annotations)
	case o.Kind == ServiceScale:
		intents, _ := json.Marshal(o.Spec.Intents) // plain data cannot fail
		line = fmt.Sprintf("generation=%d %s observed=%d %s", o.Generation, intents, o.Status.ObservedGeneration, o.Status.WorkflowStatus)
		line += fmt.Sprintf(" target=%.4s consent=%s", o.targetUID(), o.consent()[strings.LastIndex(o.consent(), "/")+1:])
		if len(o.Status.Conditions) > 0 {
			line += " " + o.readyReason() + ": " + o.Status.Conditions[0].Message
		}
		return line
	case o.Kind == ReplicaSet:
		line = fmt.Sprintf("desired=%s max=%s", o.Annotations[DesiredAnnotation]+o.Annotations[RolloutAnnotation], o.Annotations[MaxAnnotation])
	default:
		uid, generation, _ := strings.Cut(o.carries(), "/")
		line = fmt.Sprintf("stamp=%.4s/%s", uid, generation)
		line += fmt.Sprintf(" wrote=%s entry=%t", o.Annotations[v1alpha1.ReplicasAnnotation], o.HasProductEntry)
		if raisedTo := o.raisedTo(); raisedTo != nil {
			line += fmt.Sprint(" raisedTo=", *raisedTo)
		}
	}
	line = fmt.Sprintf("replicas=%d ready=%d %s %s observed=%d/%d", o.Replicas, o.ReadyReplicas, o.Image, line, o.ObservedGeneration, o.Generation)
	if o.ByProduct {
		line += " BY THE PRODUCT"
	}
	if o.Writer != "" {
		line += " BY " + string(o.Writer)
	}
	return line
}
