package screen

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// verb is what a request asks for.
type verb int

const (
	verbHeal verb = iota
	verbSet
	verbUnset
	verbUndo
	// verbExplainUnadopted writes nothing. It only says why a workload without a ServiceScale has no intent to remove.
	verbExplainUnadopted
)

// request is an action on one workload.
type request struct {
	verb verb
	on   history.Key
	// name, intent and lifetime describe the intent to set. An unset has only the name.
	name     string
	intent   v1alpha1.Intent
	lifetime time.Duration
	// beforeDrop is the count before the drop that the row showed. It is nil if the undo is of the last change alone.
	beforeDrop *int32
	// adopts marks a set on a workload that had no ServiceScale when it was asked for.
	adopts bool
	// agreed is the plan that was confirmed. Without one, nothing is written.
	agreed string
}

// undoOf returns the request that undoes the drop which a row shows, or else its last change.
func undoOf(row *Row) request {
	r := request{verb: verbUndo}
	if row.hasDropped() {
		r.beforeDrop = &row.Report.Drop.From
	}
	return r
}

func (r request) String() string {
	switch r.verb {
	case verbHeal:
		return "Heal " + r.on.String()
	case verbSet:
		if r.adopts {
			return fmt.Sprintf("Adopt %s and set intent %s", r.on.String(), r.name)
		}
		return fmt.Sprintf("Set intent %s on %s", r.name, r.on.String())
	case verbUnset:
		return fmt.Sprintf("Remove intent %s from %s", r.name, r.on.String())
	case verbUndo:
		if r.beforeDrop != nil {
			return fmt.Sprintf("Undo the drop of %s from %d", r.on.String(), *r.beforeDrop)
		}
		return "Undo the last change of " + r.on.String()
	default:
		return "Intents of " + r.on.String()
	}
}

// snapshotOptions returns the options that load what the request needs of its workload.
func (r request) snapshotOptions() snapshot.Options {
	kind := schema.GroupKind{Group: r.on.Group, Kind: r.on.Kind}.String()
	opts := snapshot.Options{
		Namespace: r.on.Namespace,
		Names:     []snapshot.Name{{Type: kind, Name: r.on.Name}},
		Depth:     details.DepthCounts,
	}
	opts.Internal.ForWrite = r.verb != verbHeal
	if r.verb == verbHeal {
		opts.Depth = snapshot.DepthDrift
	}
	return opts
}

// command returns the dry run of the same request from a shell, with a flag that permits what the screen withholds.
func (r request) command(origin inventory.Origin, permission string) string {
	switch r.verb {
	case verbUndo:
		if r.beforeDrop != nil {
			return origin.PluginCommand("undo", r.on.Ref, "--to", history.Count(r.beforeDrop), permission)
		}
		return origin.PluginCommand("undo", r.on.Ref, permission)
	case verbUnset:
		return origin.PluginCommand("unset", r.on.Ref, "--intent", r.name, permission)
	default:
		return origin.PluginCommand("set", r.on.Ref, append(r.flagsOfSet(), permission)...)
	}
}

func (r request) flagsOfSet() []string {
	flags := append([]string{"--intent", r.name}, intent.Flags(r.intent)...)
	if r.lifetime > 0 {
		flags = append(flags, "--for", r.lifetime.String())
	}
	if r.intent.Reason != "" {
		flags = append(flags, "--reason", r.intent.Reason)
	}
	if r.adopts {
		flags = append(flags, "--adopt")
	}
	return flags
}
