// Package inspect explains a workload's size from a snapshot: who wants what,
// who wrote last, and what is wrong. It reads no cluster and no clock.
package inspect

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/decide/evidence"
	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/decide/unready"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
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

// Workload reports on one workload. The reference of a ServiceScale stands for its target.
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
	// ChangedBy names whoever a history shows to have set the present count.
	// It is the inferred last writer where the snapshot shows none.
	ChangedBy string
}

// Explain is Workload with the ReplicaSets, unready pods, metrics, recent events and evidence.
// Events, evidence and removals need a snapshot of snapshot.DepthDetail.
func Explain(s *snapshot.Snapshot, ref snapshot.Ref, opts ExplainOptions) Report {
	e := examine(s, ref, opts)
	report := e.report()
	if e.workload == nil {
		return report
	}
	report.Images = e.workload.Template.Images()
	report.ReplicaSets = e.replicaSets()
	report.Events = e.recentEvents()
	report.Metrics = e.metrics()
	report.UnreadyPods = e.unreadyPods()
	// An Event may quote what a container printed.
	if !opts.OmitContainerOutput {
		report.Evidence = e.evidence(&report)
	}
	if opts.ScaleTo != nil {
		report.Removals, report.RemovalNotes = e.removals(*opts.ScaleTo)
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
	// owners are nearest first. scalers are the objects of other kinds that size it or its pods.
	owners  []evidence.Owner
	scalers []evidence.Neighbour
	found   []Finding
}

// examine makes the decisions about one workload that its report and its checks draw on.
func examine(inv *inventory.Inventory, ref workload.Ref, opts ExplainOptions) *examination {
	if named, ok := inv.Get(ref).(*workload.ServiceScale); ok {
		ref = named.Target()
	}
	e := &examination{
		inv:         inv,
		ref:         ref,
		options:     opts,
		workload:    drift.WithReplicaSetCounts(inv, inv.Workload(ref)),
		autoscalers: inv.AutoscalersOf(ref),
		lastWriter:  writer.Writer{Basis: writer.Unknown, Why: "the workload was not read"},
	}
	if serviceScales := inv.ServiceScales(ref); len(serviceScales) > 0 {
		e.serviceScale = serviceScales[0]
		e.decision = bounds.Decide(inv, e.serviceScale, inv.Now())
		e.resolution = e.decision.Resolution
	}
	if e.workload != nil {
		e.examineWorkload()
	} else if workload.MayDrift(ref) {
		e.diagnosis.Verdict = drift.Unknown
	}
	return e
}

// examineWorkload makes the decisions that need the workload itself.
func (e *examination) examineWorkload() {
	inv, w := e.inv, e.workload
	e.lastWriter = writer.Credited(inv, w)
	if e.lastWriter.Basis == writer.Unknown && e.options.ChangedBy != "" {
		e.lastWriter = writer.OfLastKnownChange(e.options.ChangedBy)
	}
	// What is known of manifests is about spec.replicas.
	if w.Generic == nil || w.Generic.Number("spec.replicas") != nil {
		e.manifests = nextapply.Manifests(inv, w)
	}
	e.hold = tools.HoldOn(inv, w)
	e.scalers = evidence.Scalers(inv, w)
	e.refusal = unready.RefusalOf(inv, w)
	if e.options.OmitContainerOutput {
		e.shortfall = unready.DiagnoseWithoutOutput(inv, w)
	} else {
		e.shortfall = unready.Diagnose(inv, w)
	}
	isStoppedOnPurpose := w.Generic != nil && evidence.IsStopped(w.Generic.Generic) && len(inv.PodsOf(w)) == 0
	if isStoppedOnPurpose {
		e.shortfall = nil
	}
	hasFailingPods := e.shortfall != nil && e.shortfall.IsProblem()
	e.owners = evidence.Owners(inv, w, hasFailingPods || e.refusal != "")
	if workload.MayDrift(e.ref) {
		e.diagnosis = drift.Diagnose(inv, w)
	}
}

func (e *examination) report() Report {
	report := Report{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: "ScaleReport"},
		Subject:    e.inv.Subject(e.ref),
		Summary:    e.summary(),
		Absent:     e.workload == nil,
		LastWriter: NewWriter(e.lastWriter),
		Parties:    e.parties(),
		Intents:    e.intents(),
		Drift:      Drift(e.diagnosis.Verdict),
		Findings:   e.findings(),
		Unread:     append([]snapshot.Unread{}, e.inv.Unread()...),
	}
	if e.workload != nil {
		report.Replicas = replicasOf(e.workload)
		report.LastWriter.Commit = writer.Commit(e.inv, e.workload, e.lastWriter)
		report.NoSize = e.workload.Generic != nil && !e.workload.Generic.HasSize
		report.NoStatus = e.workload.IsManifest
	}
	if e.shortfall != nil && e.shortfall.MayBeProblem() && !report.HasProblem() {
		gap := snapshot.Unread{Resource: inventory.DumpTimeGap, Reason: "it does not show for how long pods have been unready"}
		report.Unread = append(report.Unread, gap)
	}
	if e.serviceScale != nil {
		spec := e.serviceScale.Spec
		report.ServiceScale = &ServiceScale{
			Name: e.serviceScale.Name, MinReplicas: spec.MinReplicas, MaxReplicas: spec.MaxReplicas, Suspended: spec.Suspend,
		}
		report.Replicas.Desired = e.desired()
		report.Bounds = e.bounds()
		report.Hold = e.held()
	}
	return report
}

// NewWriter returns a writer as a report has it.
func NewWriter(by writer.Writer) Writer {
	return Writer{Manager: by.Manager, Basis: by.Basis, Name: by.Name, Time: by.Time.UTC(), Why: by.Why, Through: by.Through}
}

func replicasOf(w *workload.Workload) Replicas {
	replicas := Replicas{Spec: w.Replicas, Current: w.Current}
	if !w.ReadinessUnknown {
		replicas.Ready = new(w.Ready)
	}
	return replicas
}

// desired returns the count that the ServiceScale gives, or nil if there is none or it gives none.
func (e *examination) desired() *int32 {
	if e.serviceScale == nil || e.resolution.Err != nil || e.decision.Unread != nil || e.decision.ConflictingAutoscalers != nil {
		return nil
	}
	return new(e.resolution.Count)
}

// bounds returns what the intents make of the autoscaler's bounds, or nil if they do not act on any.
func (e *examination) bounds() *Bounds {
	boundsPlan := e.decision.BoundsPlan
	if boundsPlan == nil || boundsPlan.Err != nil || e.resolution.Err != nil {
		return nil
	}
	return &Bounds{
		Autoscaler: boundsPlan.Autoscaler.Title(),
		Own:        Range(boundsPlan.Own),
		Current:    Range(boundsPlan.Current()),
		Desired:    Range(boundsPlan.Wanted),
		ChangedBy:  e.writerOfChangedBounds(),
	}
}

// writerOfChangedBounds returns whoever has changed a bound that the intents had moved, or nil if nobody has.
func (e *examination) writerOfChangedBounds() *Writer {
	boundsPlan := e.decision.BoundsPlan
	owner, wasChanged := boundsPlan.ChangedByOther()
	switch {
	case owner.Manager != "":
		name := tools.WriterName(boundsPlan.BoundsObject, owner)
		return &Writer{Manager: owner.Manager, Basis: BasisRecorded, Name: name, Time: owner.Time.UTC()}
	case wasChanged:
		return &Writer{Basis: BasisUnknown, Why: "nobody owns the bound that changed"}
	}
	return nil
}

// intents describes each intent, with what became of it and who wrote it.
func (e *examination) intents() []Intent {
	intents := make([]Intent, len(e.resolution.Steps))
	for i, step := range e.resolution.Steps {
		intents[i] = Intent{Name: step.Name, Intent: *step.DeepCopy(), State: IntentState(step.State), By: step.By, Result: step.Result}
		if by, ok := writer.OfStoredIntent(e.inv, e.serviceScale, step.Name); ok {
			intents[i].Writer = new(NewWriter(by))
		}
	}
	return intents
}

// add records a finding, whose message is formatted as by fmt.Sprintf.
func (e *examination) add(code Code, severity Severity, fix, format string, args ...any) {
	message := text.WithoutPasswords(fmt.Sprintf(format, args...))
	e.found = append(e.found, Finding{Code: code, Severity: severity, Message: message, Fix: fix})
}

// kubectl returns a kubectl command line in the workload's namespace.
func (e *examination) kubectl(words ...string) string {
	return e.inv.Origin().Command(e.ref.Namespace, words...)
}

// plugin returns a command line of this plugin for the workload.
func (e *examination) plugin(verb string, flags ...string) string {
	return e.inv.Origin().PluginCommand(verb, e.ref, flags...)
}

// commandToDescribe returns the command "kubectl describe" for an object of any kind.
func (e *examination) commandToDescribe(ref workload.Ref) string {
	return e.inv.Origin().Command(ref.Namespace, "describe", workload.Arg(ref))
}

// commandToShow returns the command that prints an object of any kind.
func (e *examination) commandToShow(ref workload.Ref) string {
	return e.inv.Origin().Command(ref.Namespace, "get", workload.Arg(ref), "-o", "yaml")
}

// withoutOutput cuts a sentence off before the message that it quotes, if container output is omitted.
// An operator may copy a container's last words into a condition.
func (e *examination) withoutOutput(sentence string) string {
	if e.options.OmitContainerOutput {
		sentence, _, _ = strings.Cut(sentence, ": ")
	}
	return sentence
}
