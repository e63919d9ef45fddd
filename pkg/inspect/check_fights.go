package inspect

import (
	"fmt"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fight"
	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// checkFightInEvents reports a count that the workload's only autoscaler has had to put back, as events show.
func checkFightInEvents(e *examination) {
	if len(e.autoscalers) != 1 || e.hold != nil || e.mayHaveBeenReconciled() {
		return
	}
	w, autoscaler := e.workload, e.autoscalers[0]
	undone, wasUndone := fight.InEvents(w, e.inv.Events(&w.Meta), e.inv.Events(&autoscaler.Meta), e.inv.AsOf())
	if !wasUndone {
		return
	}
	suspects := e.suspects()
	wroteJustBefore := func(s suspect) bool { return undone.Last.Sub(s.lastWrite).Abs() < 2*time.Minute }
	// Once, with no tool at work, is a person's slip and no fight.
	if undone.Times == 1 && !slices.ContainsFunc(suspects, wroteJustBefore) {
		return
	}

	what := "changed"
	if undone.Pushed > 0 {
		what = fmt.Sprintf("set to %d", undone.Pushed)
	}
	if undone.BelowMinimum {
		what += ", below the minimum"
	}
	when := "at " + undone.Last.UTC().Format(time.RFC3339)
	if undone.Times > 1 {
		when = fmt.Sprintf("%d times, last %s", undone.Times, when)
	}
	fact := fmt.Sprintf("the count was %s (%s), and %s put it back to %d", what, when, autoscaler.Title(), undone.Restored)
	e.add(CodeWritersFighting, SeverityWarning, e.plugin("watch"), "%s. %s", fact, describeSuspects(suspects))
}

// mayHaveBeenReconciled reports whether intents may have written the count. Events cannot tell such a write from a rival's.
func (e *examination) mayHaveBeenReconciled() bool {
	if e.serviceScale == nil {
		return false
	}
	// With no BoundsPlan, intents write the count itself. A later generation means that intents have been written.
	return e.decision.BoundsPlan == nil || e.serviceScale.Generation > 1
}

// suspect is an applier that may set the count.
type suspect struct {
	name string
	// lastWrite is zero if it is not known.
	lastWrite time.Time
}

// suspects returns the appliers that may set the count. A name may come more than once.
func (e *examination) suspects() []suspect {
	w := e.workload
	var suspects []suspect
	for _, manifest := range e.manifests {
		if manifest.Count == nextapply.Omits || manifest.Count == nextapply.KeepsLive {
			continue
		}
		found := suspect{name: manifest.Name}
		if manifest.Tool != nil {
			if entry := manifest.Tool.EntryOn(w); entry != nil {
				found.lastWrite = entry.Time
			}
		}
		suspects = append(suspects, found)
	}
	// Managers that are no known tool: any that applies server-side, and those of the manifests above, for their times.
	for _, entry := range slices.Concat(w.FieldOwners, w.OtherManagers) {
		if entry.ViaScale || tools.ByManager(entry.Manager) != nil {
			continue
		}
		name := tools.WriterName(w, entry)
		isSuspect := slices.ContainsFunc(suspects, func(s suspect) bool { return s.name == name })
		if entry.ServerSide || isSuspect {
			suspects = append(suspects, suspect{name: name, lastWrite: entry.Time})
		}
	}
	return suspects
}

// describeSuspects names the likely causes of a fight, each once, and says how to end it.
func describeSuspects(suspects []suspect) string {
	if len(suspects) == 0 {
		return "Events name no writer. Look for what else scales it"
	}
	var names []string
	for _, s := range suspects {
		names = append(names, s.name)
	}
	slices.Sort(names)
	return text.List(slices.Compact(names)) + " also writes it and is the likely cause (inferred). " +
		"Have it keep the live count. Do not just delete replicas from its manifest: that may drop it to 1"
}

// checkUndoneDownscale reports a deploy tool that has put back the count while a downscaler's downtime lasts.
func checkUndoneDownscale(e *examination) {
	w, hold := e.workload, e.hold
	isDowntime := hold != nil && hold.Restores != nil && hold.Replicas != nil
	writer, isRecorded := w.LastOwner()
	if !isDowntime || !isRecorded || w.Replicas <= *hold.Replicas {
		return
	}
	if tool := tools.ByManager(writer.Manager); tool != nil && tools.IsDeploy(writer) && tool != tools.Helm {
		e.add(CodeWritersFighting, SeverityWarning, e.plugin("history"),
			"%s scaled it down, as its annotation %s shows, and %s has put it back to %d. They will keep undoing each other. "+
				"Have %[3]s keep the live count, or exclude the workload from the downscaler",
			hold.Name, hold.SavedIn, tool.Title(w), w.Replicas)
	}
}
