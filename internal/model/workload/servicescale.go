package workload

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// ServiceScale is the resource, with the writer of each intent.
type ServiceScale struct {
	Meta
	Annotations map[string]string
	Spec        v1alpha1.ServiceScaleSpec
	Status      v1alpha1.ServiceScaleStatus
	// Writers is keyed by intent name.
	Writers     map[string]FieldOwner
	ApplyRecord ApplyRecord
	// StatesSuspend tells "suspend: false" from a spec that leaves it out.
	StatesSuspend bool
	// UnknownField is the path of a field of the spec that only a later release knows.
	UnknownField string
}

// CheckUnderstood fails for a spec of which this release would act on only a part.
func (s *ServiceScale) CheckUnderstood() error {
	if s.UnknownField == "" {
		return nil
	}
	return fmt.Errorf("ServiceScale %s has the field %s, which this version does not know; upgrade kubectl servicescale", s.Name, s.UnknownField)
}

// Resolve merges the intents at the given time.
func (s *ServiceScale) Resolve(now time.Time) intent.Resolution {
	if err := s.CheckUnderstood(); err != nil {
		return intent.Resolution{Err: err}
	}
	return intent.Resolve(s.Spec, now)
}

// The Ready condition's reasons when admission rejected or changed a count, and when the controller is backing off.
const (
	ReasonWriteRefused    = "WriteRefused"
	ReasonWritersFighting = "WritersFighting"
)

// The reasons, of the conditions Ready and Autoscaled, that a later reconcile reads back.
const (
	ReasonOverwriteWithheld = "OverwriteWithheld"
	ReasonTargetMissing     = "TargetMissing"
	ReasonDataLossWithheld  = "DataLossWithheld"
	ReasonOwnBounds         = "OwnBounds"
	ReasonStopped           = "Stopped"
)

// ReadyReason is the reason that the last reconcile gave, if there was one.
func (s *ServiceScale) ReadyReason() string {
	if ready := meta.FindStatusCondition(s.Status.Conditions, v1alpha1.ConditionReady); ready != nil {
		return ready.Reason
	}
	return ""
}

// WasAtRest reports that the last reconcile left it at rest.
func (s *ServiceScale) WasAtRest() bool {
	return meta.IsStatusConditionTrue(s.Status.Conditions, v1alpha1.ConditionAtRest)
}

// TargetUID is the uid of the workload that its intents were written for; empty if that is not on record.
func (s *ServiceScale) TargetUID() types.UID {
	return types.UID(s.Annotations[v1alpha1.TargetUIDAnnotation])
}

// GenerationID is "<uid>/<generation>", by which annotations name this version of the spec.
func (s *ServiceScale) GenerationID() string {
	return fmt.Sprintf("%s/%d", s.UID, s.Generation)
}

// WithEdit returns a copy as the API server would store it after an edit.
func (s *ServiceScale) WithEdit(edit intent.Edit) *ServiceScale {
	edited := s.WithSpec(edit.Apply(s.Spec))
	edited.Annotations = labels.Merge(s.Annotations, edit.Annotations)
	if edit.Changes(s.Spec) {
		edited.Generation++
	}
	return edited
}

// HasStatusFor reports whether the status speaks for this generation and count.
func (s *ServiceScale) HasStatusFor(count int32) bool {
	return s.Status.ObservedGeneration == s.Generation && ptr.Equal(s.Status.DesiredReplicas, &count)
}

// Rejection returns what the status says of a rejected write of this generation's count.
func (s *ServiceScale) Rejection(count int32) (message string, ok bool) {
	return s.failure(ReasonWriteRefused, count)
}

// BackOff returns what the status says of a fight in which the controller is not writing this count.
func (s *ServiceScale) BackOff(count int32) (message string, ok bool) {
	return s.failure(ReasonWritersFighting, count)
}

func (s *ServiceScale) failure(reason string, count int32) (message string, ok bool) {
	ready := meta.FindStatusCondition(s.Status.Conditions, v1alpha1.ConditionReady)
	if ready == nil || ready.Reason != reason || !s.HasStatusFor(count) {
		return "", false
	}
	return ready.Message, true
}

// Autoscaled returns that condition, or nil.
func (s *ServiceScale) Autoscaled() *metav1.Condition {
	return meta.FindStatusCondition(s.Status.Conditions, v1alpha1.ConditionAutoscaled)
}

// Target returns the workload that it scales.
func (s *ServiceScale) Target() Ref {
	target := s.Spec.TargetRef
	return NewRef(target.APIVersion, target.Kind, s.Namespace, target.Name)
}

// AnnotationsFor returns the annotations that go with a count of this generation.
func (s *ServiceScale) AnnotationsFor(count int32) AppliedAnnotations {
	return AppliedAnnotations{
		Generation: s.GenerationID(),
		Replicas:   strconv.Itoa(int(count)),
	}
}

// WithSpec returns a copy with another spec.
func (s *ServiceScale) WithSpec(spec v1alpha1.ServiceScaleSpec) *ServiceScale {
	changed := *s
	changed.Spec = spec
	return &changed
}

// lenientStatus is empty if it cannot be read, and so is written afresh. The API
// server accepts times that Go does not, and one would fail every list.
type lenientStatus v1alpha1.ServiceScaleStatus

func (s *lenientStatus) UnmarshalJSON(data []byte) error {
	if unmarshalJSON(data, (*v1alpha1.ServiceScaleStatus)(s)) != nil {
		*s = lenientStatus{}
	}
	return nil
}

// storedSpec notes a field that it does not know, where plain decoding would drop it.
type storedSpec struct {
	spec          v1alpha1.ServiceScaleSpec
	unknownField  string
	statesSuspend bool
}

func (s *storedSpec) UnmarshalJSON(data []byte) error {
	if bytes.Contains(data, []byte(`"suspend"`)) {
		var stated struct {
			Suspend *bool `json:"suspend"`
		}
		s.statesSuspend = unmarshalJSON(data, &stated) == nil && stated.Suspend != nil
	}
	err := json.Unmarshal(data, &s.spec, json.RejectUnknownMembers(true))
	if err == nil {
		return nil
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok && errors.Is(err, json.ErrUnknownName) {
		s.unknownField = "spec" + strings.ReplaceAll(string(semantic.JSONPointer), "/", ".")
	}
	return unmarshalJSON(data, &s.spec)
}

func decodeServiceScale(in Encoded) (Object, error) {
	e, err := unpack[storedSpec, lenientStatus](in)
	if err != nil {
		return nil, err
	}
	// No uid means that a person wrote it. A stored one may come from a later release.
	if e.Metadata.UID == "" {
		if _, err := DecodeManifest(in.APIVersion, in.Data); err != nil {
			return nil, err
		}
	}
	intent.Migrate(e.Spec.spec.Intents)
	s := &ServiceScale{
		Meta:         newMeta(in, &e.Metadata),
		Annotations:  e.Metadata.Annotations,
		Spec:         e.Spec.spec,
		UnknownField: e.Spec.unknownField,
		Status:       v1alpha1.ServiceScaleStatus(e.Status),
		Writers:      map[string]FieldOwner{},
		ApplyRecord:  newApplied(&e.Metadata),

		StatesSuspend: e.Spec.statesSuspend,
	}
	for i := range e.Metadata.ManagedFields {
		entry := &e.Metadata.ManagedFields[i]
		for key := range specOwnedBy(entry, "f:intents").Intents {
			if name, ok := strings.CutPrefix(key, "f:"); ok && !s.Writers[name].Time.After(newFieldOwner(entry).Time) {
				s.Writers[name] = newFieldOwner(entry)
			}
		}
	}
	if s.restatesSteady() {
		s.Spec.Intents[v1alpha1.IntentSteady] = intent.AsStated(s.Spec.Intents[v1alpha1.IntentSteady])
	}
	return s, nil
}

// restatesSteady reports a manifest that states the very count which was recorded. A patch
// merges with the stored intent, which so still looks recorded. A backup that kubectl applies states
// nothing, but a chart's steady is always stated.
func (s *ServiceScale) restatesSteady() bool {
	count, isRecorded := intent.RecordedSteady(s.Spec)
	if !isRecorded {
		return false
	}
	// Helm 3 patches too, but leaves no last-applied annotation.
	manager := s.Writers[v1alpha1.IntentSteady].Manager
	isInChart := manager == "helm" || manager == "helm-controller"
	return isInChart || s.lastAppliedStates(count)
}

func (s *ServiceScale) lastAppliedStates(count int32) bool {
	if s.ApplyRecord.lastApplied == "" {
		return false
	}
	manifest, err := DecodeManifest(s.APIVersion, []byte(s.ApplyRecord.lastApplied))
	if err != nil {
		return false
	}
	steady := manifest.Spec.Intents[v1alpha1.IntentSteady]
	return ptr.Equal(steady.Replicas, &count) && !intent.IsRecorded(steady)
}

// CheckNotMisspelt fails for a manifest that was meant to be a ServiceScale.
// Ignoring it, as other kinds are, would report a change as having no effect.
func CheckNotMisspelt(in Encoded) error {
	ref := NewRef(in.APIVersion, in.Kind, "", "")
	if ServiceScaleKind.Matches(ref) || ref.Group != v1alpha1.Group && !ServiceScaleKind.IsCalled(in.Kind) {
		return nil
	}
	type spec struct {
		TargetRef, Intents jsontext.Value `json:",case:ignore"`
	}
	// Another project's ServiceScale comes with a uid.
	if e, err := unpack[spec, struct{}](in); err != nil || e.Metadata.UID != "" || e.Spec.TargetRef == nil && e.Spec.Intents == nil {
		return nil
	}
	if in.Kind != v1alpha1.Kind {
		return fmt.Errorf("this looks like a ServiceScale, so its kind must be %s", v1alpha1.Kind)
	}
	return fmt.Errorf("a ServiceScale's apiVersion must be %s", v1alpha1.APIVersion)
}

// DescribeTarget spells a reference out, so that two that look alike can be told apart.
func DescribeTarget(ref v1alpha1.TargetRef) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, name: %s}", ref.APIVersion, ref.Kind, ref.Name)
}

// DecodeManifest reads a ServiceScale that a person wrote.
func DecodeManifest(apiVersion string, data []byte) (*v1alpha1.ServiceScale, error) {
	var manifest v1alpha1.ServiceScale
	switch err := UnmarshalStrict(data, &manifest); {
	case apiVersion != v1alpha1.APIVersion:
		return nil, fmt.Errorf("apiVersion must be %s", v1alpha1.APIVersion)
	case err != nil:
		return nil, err
	case manifest.Name == "":
		return nil, errors.New("the ServiceScale has no metadata.name")
	case len(validation.IsDNS1123Subdomain(manifest.Name)) > 0:
		return nil, errors.New("metadata.name is not valid: use lower-case letters, digits, '-' and '.'")
	}
	intent.Migrate(manifest.Spec.Intents)
	return &manifest, nil
}

// GenerationOn is not ok unless the target's annotations are this ServiceScale's.
func (s *ServiceScale) GenerationOn(target *Workload) (generation int64, ok bool) {
	if target == nil {
		return 0, false
	}
	number, isOurs := strings.CutPrefix(target.AppliedAnnotations().Generation, string(s.UID)+"/")
	generation, err := strconv.ParseInt(number, 10, 64)
	if s.UID == "" || !isOurs || err != nil {
		return 0, false
	}
	return generation, true
}
