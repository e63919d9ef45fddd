package inspect

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fit"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Report says why a workload has its size. Its text comes from the cluster
// unescaped, so clean it before it reaches a terminal.
type Report struct {
	metav1.TypeMeta `json:",inline"`
	Subject         `json:",inline"`

	// Summary gives the size, and why. A second sentence says what is held, if anything is.
	Summary string `json:"summary"`
	// Absent reports that the workload itself was not found or could not be
	// read, so that only its ServiceScale is reported and the counts are unknown.
	Absent bool `json:"absent,omitempty"`
	// NoStatus marks a manifest, of whose pods nothing is known.
	NoStatus bool `json:"noStatus,omitempty"`
	// NoSize marks an object that has no field for its number of pods. Replicas.Spec is then the number that it runs.
	NoSize     bool     `json:"noSize,omitempty"`
	Replicas   Replicas `json:"replicas"`
	LastWriter Writer   `json:"lastWriter"`
	// Parties are all that have a say in the count.
	Parties      []Party       `json:"parties"`
	ServiceScale *ServiceScale `json:"serviceScale,omitempty"`
	// Intents lists those that were applied, in order, and then the others.
	Intents []Intent `json:"intents"`
	// Bounds is set if it has a ServiceScale and one autoscaler targets it.
	Bounds *Bounds `json:"bounds,omitempty"`
	// Hold is set while the API server keeps its count or bounds against deploys.
	Hold *Hold `json:"hold,omitempty"`
	// Drift is set for Deployments and Rollouts.
	Drift Drift `json:"drift,omitempty"`
	// Drop is set with the finding ReplicasDropped. That takes a history, so only the plugin's commands set it.
	Drop *Drop `json:"drop,omitempty"`
	// Findings are ordered worst first.
	Findings []Finding `json:"findings"`

	// Images, those of the workload's own template, are set by Explain.
	Images []string `json:"images,omitempty"`
	// ReplicaSets and Events, newest first, are set by Explain.
	ReplicaSets []ReplicaSet `json:"replicaSets,omitempty"`
	Events      []Event      `json:"events,omitempty"`
	// Metrics and UnreadyPods are set by Explain.
	Metrics     []Metric   `json:"metrics,omitempty"`
	UnreadyPods []PodGroup `json:"unreadyPods,omitempty"`
	// Evidence, the relevant first, is set by Explain.
	Evidence []Evidence `json:"evidence,omitempty"`
	// Removals, first to go first, and what is uncertain about them, are set by
	// Explain with ExplainOptions.ScaleTo.
	Removals     []Removal `json:"removals,omitzero"`
	RemovalNotes []string  `json:"removalNotes,omitempty"`
	// Fit says how many pods of a larger count will find a node. That takes all nodes and pods, so only the plugin's commands set it.
	Fit *Fit `json:"fit,omitempty"`

	Unread []snapshot.Unread `json:"unread"`
}

// Subject names the workload that a result is about, by its Metadata (namespace and
// name), kubeconfig Context and Target. Its method Ref returns that workload.
type Subject = inventory.Subject

// Metadata is the namespace and name of a workload.
type Metadata = inventory.Metadata

// Fit is a forecast for a count: the Replicas that are asked for, how many of them find a node (Fits), how many
// other pods that Preempts, a Verdict, a Message, and what was NotChecked.
type Fit = fit.Fit

// Replicas counts pods.
type Replicas struct {
	// Desired is what the intents give; set only with a ServiceScale.
	Desired *int32 `json:"desired,omitempty"`
	Spec    int32  `json:"spec"`
	Current int32  `json:"current"`
	// Ready is nil for a kind that does not say.
	Ready *int32 `json:"ready,omitempty"`
}

// Basis says how a writer is known.
type Basis = writer.Basis

// The values of Basis.
const (
	BasisRecorded = writer.Recorded
	BasisInferred = writer.Inferred
	BasisUnknown  = writer.Unknown
)

// Writer is whoever wrote a count or an intent.
type Writer struct {
	// Manager is the field manager; set only when Recorded.
	Manager string `json:"manager,omitempty"`
	Basis   Basis  `json:"basis"`
	// Name is the writer in words a person knows, such as "HPA web".
	Name string `json:"name,omitempty"`
	// Time is when the writer last changed anything on the object, if known.
	Time time.Time `json:"time,omitzero"`
	// Commit is the revision that Argo CD or Flux was applying at that Time, if known; for a HelmRelease, the chart's version.
	Commit string `json:"commit,omitempty"`
	// Why says why no writer is recorded, or what the record leaves open.
	Why string `json:"why,omitempty"`
	// Through names the autoscaler that wrote the count, if the writer only moved its bounds.
	Through string `json:"through,omitempty"`
}

// Drop is a fall of the count by half or more that neither an intent nor autoscaling explains.
type Drop struct {
	From int32 `json:"from"`
	To   int32 `json:"to"`
	// Time and Writer are those of the last step, if it fell in several.
	Time   time.Time `json:"time"`
	Writer Writer    `json:"writer"`
	// Cause says what makes the fall a finding.
	Cause string `json:"cause"`
}

// Role is the kind of say that a party has.
type Role string

// The values of Role.
const (
	RoleManifest     Role = "Manifest"
	RoleAutoscaler   Role = "Autoscaler"
	RoleDownscaler   Role = "Downscaler"
	RoleOwner        Role = "Owner"
	RoleServiceScale Role = "ServiceScale"
)

// Party is something that sets the count, or will.
type Party struct {
	Name string `json:"name"`
	Role Role   `json:"role"`
	// Replicas is the number that it wants; nil if that cannot be read.
	Replicas *int32 `json:"replicas,omitempty"`
	Detail   string `json:"detail,omitempty"`
	// Note is a sentence on how it comes to that number, or what it will do.
	Note string `json:"note,omitempty"`
}

// Metric is one of an autoscaler's, with its latest reading.
type Metric struct {
	// Autoscaler is the Name of its Party.
	Autoscaler string `json:"autoscaler"`
	Name       string `json:"name"`
	// Current is empty without a reading. Both are as a person writes them, such as "60%".
	Current string `json:"current,omitempty"`
	Target  string `json:"target"`
	// Replicas is what it asks for, before any bound or policy. The one that asks for most Decides.
	Replicas *int32 `json:"replicas,omitempty"`
	Decides  bool   `json:"decides,omitempty"`
	Failing  bool   `json:"failing,omitempty"`
}

// PodGroup is the pods that are not ready for one cause.
type PodGroup struct {
	// State completes "the pod is", such as "in CrashLoopBackOff".
	State string `json:"state"`
	// Detail is what the cluster says of the first.
	Detail string `json:"detail,omitempty"`
	// Names are those of the first ten.
	Names []string `json:"names"`
	Count int      `json:"count"`
	// Problem is false for pods that may only be starting or stopping.
	Problem bool `json:"problem,omitempty"`
}

// ServiceScale describes the ServiceScale that acts on a workload.
type ServiceScale struct {
	Name        string `json:"name"`
	MinReplicas *int32 `json:"minReplicas,omitempty"`
	MaxReplicas *int32 `json:"maxReplicas,omitempty"`
	Suspended   bool   `json:"suspended,omitempty"`
}

// Bounds is what intents make of an autoscaler's minimum and maximum. "0 to 0" is a stop.
type Bounds struct {
	// Autoscaler is the Name of its Party.
	Autoscaler string `json:"autoscaler"`
	// Own are those that it has with no intent, Current those that it has now, and Desired what the intents give.
	Own     Range `json:"own"`
	Current Range `json:"current"`
	Desired Range `json:"desired"`
	// ChangedBy is whoever has changed a bound that the intents had moved.
	ChangedBy *Writer `json:"changedBy,omitempty"`
}

// Range is from a minimum to a maximum.
type Range struct {
	Min int32 `json:"min"`
	Max int32 `json:"max"`
}

// IntentState says what became of an intent.
type IntentState string

// The values of IntentState.
const (
	IntentActive IntentState = "Active"
	// IntentOverridden lost to a baseline of higher priority, or to a larger one.
	IntentOverridden IntentState = "Overridden"
	// IntentIgnored has no baseline to work on, or is the intent of an autoscaler that targets the workload itself.
	IntentIgnored IntentState = "Ignored"
	IntentExpired IntentState = "Expired"
	// IntentLimited was pushed back by a later floor, cap or bound.
	IntentLimited IntentState = "Limited"
)

// Intent is one of a ServiceScale's, with what became of it.
type Intent struct {
	Name            string `json:"name"`
	v1alpha1.Intent `json:",inline"`
	State           IntentState `json:"state"`
	// By names the intent or bound that overrode or limited it.
	By string `json:"by,omitempty"`
	// Result is the count after it; nil if it was not applied.
	Result *int32  `json:"result,omitempty"`
	Writer *Writer `json:"writer,omitempty"`
}

// Drift is the state of the annotations of a Deployment's or a Rollout's ReplicaSets.
type Drift string

// The values of Drift.
const (
	DriftClean Drift = "Clean"
	// DriftTransient will be fixed by the workload's own controller.
	DriftTransient Drift = "Transient"
	// DriftLatent will block the next rollout or spoil the next scale.
	DriftLatent Drift = "Latent"
	// DriftStuck blocks a rollout now.
	DriftStuck   Drift = "Stuck"
	DriftUnknown Drift = "Unknown"
)

// ReplicaSet is one revision of a Deployment or Rollout.
type ReplicaSet struct {
	Name     string   `json:"name"`
	Revision string   `json:"revision,omitempty"`
	Replicas Replicas `json:"replicas"`
	// New marks the one that has its owner's current template.
	New bool `json:"new,omitempty"`
	// Role is its part in a Rollout's update: stable, canary, active or preview.
	Role string `json:"role,omitempty"`
	// Images are given for ReplicaSets that have or want pods.
	Images []string `json:"images,omitempty"`
	// Drift says which annotations are wrong, if any.
	Drift string `json:"drift,omitempty"`
}

// Event is a Kubernetes Event about the workload's size.
type Event struct {
	Time time.Time `json:"time"`
	// About is the TYPE/NAME that it was recorded on.
	About   string `json:"about"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Count   int32  `json:"count"`
}

// Evidence is something that an object around the workload says: an Event, a neighbour, a claim, a node or an annotation.
type Evidence struct {
	// About is the TYPE/NAME of that object.
	About   string `json:"about"`
	Message string `json:"message"`
	// Time is set for an Event.
	Time time.Time `json:"time,omitzero"`
	// Relevant marks what bears on the pods as they are now, and is in no finding.
	Relevant bool `json:"relevant,omitempty"`
}

// Removal is a pod that a scale-down would remove.
type Removal struct {
	Pod    string `json:"pod"`
	Reason string `json:"reason"`
	// Tie reports that a pod that is not listed may go instead.
	Tie bool `json:"tie,omitempty"`
}
