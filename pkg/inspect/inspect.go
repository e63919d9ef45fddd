// Package inspect explains a workload's size from a snapshot: who wants what,
// who wrote last, and what is wrong. It reads no cluster and no clock.
package inspect

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/decide/removal"
	"github.com/servicescale/kubectl-servicescale/internal/decide/unready"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Workloads reports on each of the snapshot's Workloads.
func Workloads(s *snapshot.Snapshot) []Report {
	refs := s.Workloads()
	reports := make([]Report, len(refs))
	for i, ref := range refs {
		reports[i] = Workload(s, ref)
	}
	return reports
}

// Workload reports on one workload.
func Workload(s *snapshot.Snapshot, ref snapshot.Ref) Report {
	return examine(s, ref, ExplainOptions{}).report()
}

// ExplainOptions change what the report holds.
type ExplainOptions struct {
	// ScaleTo previews which pods a scale-down to this count removes.
	ScaleTo *int32
	// OmitContainerOutput leaves out the messages that may hold what a probe, a lifecycle
	// hook or a container printed. Set it for a report that is stored or shared.
	OmitContainerOutput bool
}

// Explain is Workload with the ReplicaSets, unready pods, metrics and recent events.
// Events and removals need a snapshot of snapshot.DepthDetail.
func Explain(s *snapshot.Snapshot, ref snapshot.Ref, opts ExplainOptions) Report {
	e := examine(s, ref, opts)
	report := e.report()
	if e.workload == nil {
		return report
	}
	report.Images, report.ReplicaSets, report.Events = e.workload.Template.Images(), e.replicaSets(), e.recentEvents()
	report.Metrics, report.UnreadyPods = e.metrics(), e.unreadyPods()
	if opts.ScaleTo != nil {
		preview := removal.Predict(e.inv, e.workload, max(*opts.ScaleTo, 0))
		report.Removals, report.RemovalNotes = []Removal{}, preview.Notes
		for _, r := range preview.Removals {
			report.Removals = append(report.Removals, Removal{Pod: r.Pod, Reason: r.Reason, Tie: r.Tie})
		}
	}
	return report
}

// examination is what the checks share about one workload. Either of workload
// and serviceScale may be nil.
type examination struct {
	inv          *inventory.Inventory
	ref          workload.Ref
	options      ExplainOptions
	workload     *workload.Workload
	serviceScale *workload.ServiceScale
	decision     bounds.Decision
	resolution   intent.Resolution
	diagnosis    drift.Diagnosis
	lastWriter   writer.Writer
	manifests    []nextapply.Manifest
	hold         *tools.Hold
	// shortfall is nil while it has all its pods.
	shortfall *unready.Shortfall
	refusal   unready.Refusal
	// autoscalers size it directly or through its ServiceScale.
	autoscalers []*workload.Autoscaler
	found       []Finding
}

func examine(s *snapshot.Snapshot, ref workload.Ref, opts ExplainOptions) *examination {
	inv := s
	e := &examination{
		inv: inv, ref: ref, options: opts, workload: drift.Counted(inv, inv.Workload(ref)), serviceScale: inv.ServiceScale(ref),
		autoscalers: inv.AutoscalersOf(ref),
		lastWriter:  writer.Writer{Basis: writer.Unknown, Why: "the workload was not read"},
	}
	if e.serviceScale != nil {
		e.decision = bounds.Decide(inv, e.serviceScale, inv.Now())
		e.resolution = e.decision.Resolution
	}
	if w := e.workload; w != nil {
		e.lastWriter, e.manifests, e.hold = writer.Last(inv, w), nextapply.Manifests(inv, w), tools.HoldOn(inv, w)
		diagnose := unready.Diagnose
		if opts.OmitContainerOutput {
			diagnose = unready.DiagnoseWithoutOutput
		}
		e.shortfall, e.refusal = diagnose(inv, w), unready.RefusalOf(inv, w)
	}
	switch {
	case !workload.MayDrift(ref):
	case e.workload == nil:
		e.diagnosis.Verdict = drift.Unknown
	default:
		e.diagnosis = drift.Diagnose(inv, e.workload)
	}
	return e
}

func (e *examination) report() Report {
	r := Report{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: "ScaleReport"},
		Subject:    e.inv.Subject(e.ref),
		Summary:    e.summary(),
		Absent:     e.workload == nil,
		LastWriter: newWriter(e.lastWriter),
		Parties:    e.parties(),
		Intents:    e.ledger(),
		Drift:      Drift(e.diagnosis.Verdict),
		Findings:   e.findings(),
		Unread:     append([]snapshot.Unread{}, e.inv.Unread()...),
	}
	if e.workload != nil {
		r.Replicas, r.NoStatus = replicasOf(e.workload), e.workload.IsManifest
	}
	if e.serviceScale != nil {
		spec := e.serviceScale.Spec
		r.ServiceScale = &ServiceScale{Name: e.serviceScale.Name, MinReplicas: spec.MinReplicas, MaxReplicas: spec.MaxReplicas, Suspended: spec.Suspend}
		r.Replicas.Desired, r.Bounds = e.desired(), e.bounds()
	}
	return r
}

func newWriter(by writer.Writer) Writer {
	return Writer{Manager: by.Manager, Basis: Basis(by.Basis), Name: by.Name, Time: by.Time.UTC(), Why: by.Why}
}

func replicasOf(w *workload.Workload) Replicas {
	replicas := Replicas{Spec: w.Replicas, Current: w.Current}
	if !w.ReadinessUnknown {
		replicas.Ready = new(w.Ready)
	}
	return replicas
}

// desired is nil unless a ServiceScale gives a count.
func (e *examination) desired() *int32 {
	if e.serviceScale == nil || e.resolution.Err != nil || e.decision.Unread != nil || e.decision.ConflictingAutoscalers != nil {
		return nil
	}
	return new(e.resolution.Count)
}

func (e *examination) bounds() *Bounds {
	s := e.decision.BoundsPlan
	if s == nil || s.Err != nil || e.resolution.Err != nil {
		return nil
	}
	b := &Bounds{Autoscaler: s.Autoscaler.Title(), Own: Range(s.Own), Current: Range(s.Current()), Desired: Range(s.Wanted)}
	switch by, changed := s.ChangedByOther(); {
	case by.Manager != "":
		b.ChangedBy = &Writer{Manager: by.Manager, Basis: BasisRecorded, Name: tools.WriterName(s.BoundsObject.AsWorkload(), by), Time: by.Time.UTC()}
	case changed:
		b.ChangedBy = &Writer{Basis: BasisUnknown, Why: "nobody owns the bound that changed"}
	}
	return b
}

func (e *examination) ledger() []Intent {
	intents := make([]Intent, len(e.resolution.Steps))
	for i, step := range e.resolution.Steps {
		intents[i] = Intent{Name: step.Name, Intent: *step.DeepCopy(), State: IntentState(step.State), By: step.By, Result: step.Result}
		if by, ok := writer.OfStoredIntent(e.inv, e.serviceScale, step.Name); ok {
			intents[i].Writer = new(newWriter(by))
		}
	}
	return intents
}

func (e *examination) add(code Code, severity Severity, fix, format string, args ...any) {
	e.found = append(e.found, Finding{Code: code, Severity: severity, Message: fmt.Sprintf(format, args...), Fix: fix})
}

func (e *examination) kubectl(words ...string) string {
	return e.inv.Origin().Command(e.ref.Namespace, words...)
}

func (e *examination) plugin(verb string, flags ...string) string {
	return e.inv.Origin().PluginCommand(verb, e.ref, flags...)
}
