package v1alpha1

// Annotations that the reconciler writes on a target together with its count.
// They are evidence, never authority: "kubectl rollout undo" restores old ones.
const (
	// GenerationAnnotation is "<ServiceScale uid>/<generation>".
	GenerationAnnotation = Group + "/generation"
	// ReplicasAnnotation is the count that was written, or "stopped" for a 0 that someone else set.
	ReplicasAnnotation = Group + "/replicas"
	// CountAnnotation holds what was known of the count's owners when it was written.
	CountAnnotation = Group + "/count"
)

// Annotations of a ServiceScale.
const (
	// TargetUIDAnnotation is the uid of the workload that the intents were written for.
	// It tells that workload from a later one of the same name, and from a restored copy.
	TargetUIDAnnotation = Group + "/target-uid"
	// AllowDataLossAnnotation is "<ServiceScale uid>/<generation>" for an edit that was
	// made with --allow-data-loss. An intent that is removed cannot hold that consent.
	AllowDataLossAnnotation = Group + "/allow-data-loss"
)

// BoundsAnnotation is on an HPA or a ScaledObject, beside GenerationAnnotation, while
// intents move its bounds. It holds the autoscaler's own bounds, to restore them from.
const BoundsAnnotation = Group + "/bounds"

// FieldManager is the field manager of writes to targets. An intent is written
// under FieldManager + "-" + its name.
const FieldManager = "servicescale"

// Intent names with a meaning of their own.
const (
	// IntentSteady is the baseline that adoption records.
	IntentSteady = "steady"
	// IntentAutoscaler backs the scale subresource. It is a floor, never a baseline.
	IntentAutoscaler = "autoscaler"
)

// Condition types. They follow kstatus.
const (
	ConditionReady       = "Ready"
	ConditionReconciling = "Reconciling"
	ConditionStalled     = "Stalled"
)

// ConditionAutoscaled is present while an autoscaler targets the workload itself. Its
// observedGeneration is the last one whose bounds and count were written in full.
const ConditionAutoscaled = "Autoscaled"

// ConditionAtRest is present while no intent is in force, and the count and the
// bounds are their owners' again. Nothing is enforced then.
const ConditionAtRest = "AtRest"
