package inspect

import (
	"fmt"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fight"
	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

func checkManifests(e *examination) {
	w := e.workload
	code, rival := CodeManifestFightsAutoscaler, text.Few(writer.Titles(e.autoscalers))
	if e.serviceScale != nil && e.decision.BoundsPlan == nil && !e.decision.AtRest {
		code, rival = CodeManifestFightsServiceScale, "ServiceScale "+e.serviceScale.Name
	}
	if e.hold != nil && !e.hold.IsDownscaler {
		return
	} else if why := tools.WhyReverted(w); why != "" && rival != "" {
		e.add(code, SeverityWarning, e.kubectl("get", workload.Arg(w.Ref), "--show-labels"), "%s sizes it, but %s", rival, why)
		return
	}
	for i := range e.manifests {
		switch m := &e.manifests[i]; {
		case !m.HasReplicas(), m.Count == nextapply.MaySet && m.Replicas == w.Replicas && !e.isLastWriter(m):
		case rival == "":
			e.addIfDiffers(m)
		case m.Count == nextapply.MaySet:
			_, command := m.Advice(e.inv.Origin(), w)
			e.add(code, SeverityInfo, command, "%s sizes it, and %s applied replicas: %d; unless it keeps the live count, with %s, %s",
				rival, m.Name, m.Replicas, m.Tool.Exemption, m.NextApply(w, e.inv.AsOf()))
		default:
			advice, command := m.Advice(e.inv.Origin(), w)
			e.add(code, SeverityWarning, command, "%s sizes it, but its manifest (%s) has replicas: %d, so %s. %s", rival, m.Name, m.Replicas, m.NextApply(w, e.inv.AsOf()), advice)
		}
	}
}

func (e *examination) isLastWriter(m *nextapply.Manifest) bool {
	return m.Tool != nil && tools.ByManager(e.lastWriter.Manager) == m.Tool
}

func (e *examination) addIfDiffers(m *nextapply.Manifest) {
	w, hold := e.workload, e.hold
	look := e.kubectl("get", workload.Arg(w.Ref), "-o", "yaml", "--show-managed-fields")
	switch last, _ := w.LastOwner(); {
	case w.Controller != nil, e.inv.RolloutUsing(w.Ref) != nil:
	case hold != nil && hold.Restores != nil && *hold.Restores == w.Replicas && w.Replicas < m.Replicas && *hold.Replicas == w.Replicas:
		e.add(CodeManifestDiffers, SeverityWarning, look,
			"%s holds %d, the count of its downtime, so it will stay there although its manifest (%s) has replicas: %d; correct the annotation, or apply the manifest again",
			hold.SavedIn, *hold.Restores, m.Name, m.Replicas)
	case hold != nil, m.Replicas == w.Replicas && m.OmittedBy == "", m.OmittedBy != "" && w.Replicas == 1:
	case tools.IsAutoscaler(last) && !e.inv.WasListed(workload.HPAKind):
		e.add(CodeManifestFightsAutoscaler, SeverityInfo, e.kubectl("get", "hpa"),
			"an autoscaler that was not read set it to %d, but its manifest (%s) has replicas: %d, so %s", w.Replicas, m.Name, m.Replicas, m.NextApply(w, e.inv.AsOf()))
	case m.Count == nextapply.MaySet:
		e.add(CodeManifestDiffers, SeverityInfo, look, "it is set to %d, and %s applied replicas: %d; unless it keeps the live count, with %s, %s",
			w.Replicas, m.Name, m.Replicas, m.Tool.Exemption, m.NextApply(w, e.inv.AsOf()))
	case m.OmittedBy != "":
		e.add(CodeManifestDiffers, SeverityWarning, look, "it is set to %d, and its manifest (%s) has replicas, so %s", w.Replicas, m.Name, m.NextApply(w, e.inv.AsOf()))
	default:
		e.add(CodeManifestDiffers, SeverityWarning, look, "it is set to %d, but its manifest (%s) has replicas: %d, so %s; if %[1]d is meant to last, put it in the manifest",
			w.Replicas, m.Name, m.Replicas, m.NextApply(w, e.inv.AsOf()))
	}
}

func checkFightInEvents(e *examination) {
	w := e.workload
	if len(e.autoscalers) != 1 || e.hold != nil || e.serviceScale != nil && (e.decision.BoundsPlan == nil || e.serviceScale.Generation > 1) {
		// Once intents have been written, events cannot tell the reconciler's counts from a rival's.
		return
	}
	a := e.autoscalers[0]
	undone, ok := fight.InEvents(w, e.inv.Events(&w.Meta), e.inv.Events(&a.Meta), e.inv.AsOf())
	if !ok {
		return
	}
	suspects, wasActive := e.suspects(undone.Last)
	// Once, with no tool at work, is a person's slip and no fight.
	if undone.Times == 1 && !wasActive {
		return
	}
	what := "changed"
	if undone.Pushed > 0 {
		what = fmt.Sprintf("set to %d", undone.Pushed)
	}
	if undone.BelowMinimum {
		what += ", below the minimum"
	}
	who := "events name no writer, so look for what else scales it"
	if len(suspects) > 0 {
		who = text.List(suspects) + " also writes it and is the likely cause (inferred); have it keep the live count, or take replicas out of its manifest, which may drop it to 1 once"
	}
	when := "at " + undone.Last.UTC().Format(time.RFC3339)
	if undone.Times > 1 {
		when = fmt.Sprintf("%d times, last %s", undone.Times, when)
	}
	e.add(CodeWritersFighting, SeverityWarning, e.plugin("watch"), "the count was %s (%s), and %s put it back to %d; %s",
		what, when, a.Title(), undone.Restored, who)
}

// suspects are the appliers that may set a count. wasActive reports one that wrote just before a time.
func (e *examination) suspects(at time.Time) (names []string, wasActive bool) {
	const justBefore = 2 * time.Minute
	note := func(name string, entry *workload.FieldOwner) {
		names = append(names, name)
		wasActive = wasActive || entry != nil && at.Sub(entry.Time).Abs() < justBefore
	}
	entries := slices.Concat(e.workload.FieldOwners, e.workload.OtherManagers)
	for _, m := range e.manifests {
		switch {
		case m.Count == nextapply.Omits || m.Count == nextapply.KeepsLive:
		case m.Tool != nil && m.Tool.EntryOn(e.workload) != nil:
			note(m.Name, m.Tool.EntryOn(e.workload))
		default:
			note(m.Name, nil)
		}
	}
	for i, entry := range entries {
		if name := tools.WriterName(e.workload, entry); tools.ByManager(entry.Manager) == nil && !entry.ViaScale && (entry.ServerSide || slices.Contains(names, name)) {
			note(name, &entries[i])
		}
	}
	slices.Sort(names)
	return slices.Compact(names), wasActive
}
