package workload

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func decodeServiceScale(in Encoded) (Object, error) {
	object, err := unpack[decodedSpec, lenientStatus](in)
	if err != nil {
		return nil, err
	}
	meta, decoded := &object.Metadata, &object.Spec
	// An unknown field is a misspelling in a manifest, but in an object from a server it may come from a later release.
	isManifest := meta.UID == ""
	if isManifest {
		if _, err := DecodeManifest(in.APIVersion, in.Data); err != nil {
			return nil, err
		}
	}
	intent.Migrate(decoded.spec.Intents)
	s := &ServiceScale{
		Meta:          newMeta(in, meta),
		Annotations:   meta.Annotations,
		Spec:          decoded.spec,
		Status:        v1alpha1.ServiceScaleStatus(object.Status),
		Writers:       intentWriters(meta.ManagedFields),
		ApplyRecord:   newApplyRecord(meta),
		StatesSuspend: decoded.statesSuspend,
		UnknownField:  decoded.unknownField,
	}
	s.markSteadyIfStated()
	return s, nil
}

// intentWriters returns the field manager of each intent, by the intent's name.
// Where several own one intent, it takes the one that wrote last.
func intentWriters(entries []metav1.ManagedFieldsEntry) map[string]FieldOwner {
	writers := map[string]FieldOwner{}
	for i := range entries {
		entry := &entries[i]
		if !mayOwnSpec(entry) {
			continue
		}
		owner := newFieldOwner(entry)
		for _, name := range fieldsOf(entry).namesUnder("spec", "intents") {
			hasLaterWriter := writers[name].Time.After(owner.Time)
			if !hasLaterWriter {
				writers[name] = owner
			}
		}
	}
	return writers
}

// markSteadyIfStated marks the intent steady as stated if it only looks recorded.
//
// Suppose that the reconciler recorded a steady of 4, and a manifest later states "replicas: 4".
// kubectl and Helm send that as a patch, which the server merges with the existing intent. So
// recordedReplicas survives and still equals replicas, although the count is now the manifest's.
func (s *ServiceScale) markSteadyIfStated() {
	count, looksRecorded := intent.RecordedSteady(s.Spec)
	if !looksRecorded {
		return
	}
	if s.chartStatesSteady() || s.lastAppliedStatesSteady(count) {
		steady := s.Spec.Intents[v1alpha1.IntentSteady]
		s.Spec.Intents[v1alpha1.IntentSteady] = intent.AsStated(steady)
	}
}

// chartStatesSteady reports whether Helm wrote the intent steady. Helm leaves no
// last-applied annotation to check, but a steady in a chart is always stated.
func (s *ServiceScale) chartStatesSteady() bool {
	manager := s.Writers[v1alpha1.IntentSteady].Manager
	return manager == "helm" || manager == "helm-controller"
}

// lastAppliedStatesSteady reports whether the manifest that kubectl last applied states a steady of this count.
// A backup that kubectl applied does not: its steady has recordedReplicas too.
func (s *ServiceScale) lastAppliedStatesSteady(count int32) bool {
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

// lenientStatus is a status that decodes as empty if it cannot be read, and so is written afresh.
// The API server accepts times that Go does not, and one such time would otherwise fail every list.
type lenientStatus v1alpha1.ServiceScaleStatus

func (s *lenientStatus) UnmarshalJSON(data []byte) error {
	if unmarshalJSON(data, (*v1alpha1.ServiceScaleStatus)(s)) != nil {
		*s = lenientStatus{}
	}
	return nil
}

// decodedSpec is a spec, with two facts that plain decoding would drop.
type decodedSpec struct {
	spec v1alpha1.ServiceScaleSpec
	// unknownField is the path of the first field that this release does not know; empty if there is none.
	unknownField string
	// statesSuspend reports that the spec has the field suspend, even if its value is false.
	statesSuspend bool
}

// UnmarshalJSON decodes strictly first, to find an unknown field, and then leniently if that fails.
func (s *decodedSpec) UnmarshalJSON(data []byte) error {
	s.statesSuspend = statesSuspend(data)
	strictErr := json.Unmarshal(data, &s.spec, json.RejectUnknownMembers(true))
	if strictErr == nil {
		return nil
	}
	s.unknownField = unknownSpecField(strictErr)
	return unmarshalJSON(data, &s.spec)
}

// statesSuspend reports whether a spec in JSON has the field suspend, be it true or false.
func statesSuspend(spec []byte) bool {
	if !bytes.Contains(spec, []byte(`"suspend"`)) {
		return false
	}
	var stated struct {
		Suspend *bool `json:"suspend"`
	}
	return unmarshalJSON(spec, &stated) == nil && stated.Suspend != nil
}

// unknownSpecField returns the path of the unknown field at which strict decoding
// of a spec failed. It is empty for an error of any other cause.
func unknownSpecField(err error) string {
	semantic, isSemantic := errors.AsType[*json.SemanticError](err)
	if !isSemantic || !errors.Is(err, json.ErrUnknownName) {
		return ""
	}
	return "spec" + strings.ReplaceAll(string(semantic.JSONPointer), "/", ".")
}

// DecodeManifest reads a ServiceScale that a person wrote, in which an unknown field is an error.
func DecodeManifest(apiVersion string, data []byte) (*v1alpha1.ServiceScale, error) {
	if apiVersion != v1alpha1.APIVersion {
		return nil, fmt.Errorf("apiVersion must be %s", v1alpha1.APIVersion)
	}
	var manifest v1alpha1.ServiceScale
	if err := UnmarshalStrict(data, &manifest); err != nil {
		return nil, err
	}
	if manifest.Name == "" {
		return nil, errors.New("the ServiceScale has no metadata.name")
	}
	if problems := validation.IsDNS1123Subdomain(manifest.Name); len(problems) > 0 {
		return nil, errors.New("metadata.name is not valid: use lower-case letters, digits, '-' and '.'")
	}
	intent.Migrate(manifest.Spec.Intents)
	return &manifest, nil
}

// CheckNotMisspelt fails for a manifest that was meant to be a ServiceScale, but has the wrong kind or
// apiVersion. Ignoring it, as other kinds are ignored, would report a change as having no effect.
func CheckNotMisspelt(in Encoded) error {
	ref := NewRef(in.APIVersion, in.Kind, "", "")
	if ServiceScaleKind.Matches(ref) {
		return nil
	}
	hasGroupOrKind := ref.Group == v1alpha1.Group || ServiceScaleKind.IsCalled(in.Kind)
	if !hasGroupOrKind || !looksLikeServiceScaleManifest(in) {
		return nil
	}
	if in.Kind != v1alpha1.Kind {
		return fmt.Errorf("this looks like a ServiceScale, so its kind must be %s", v1alpha1.Kind)
	}
	return fmt.Errorf("a ServiceScale's apiVersion must be %s", v1alpha1.APIVersion)
}

// looksLikeServiceScaleManifest reports whether an object has a targetRef or intents, and no uid.
// An object with a uid came from a server, and may be the ServiceScale of another project.
func looksLikeServiceScaleManifest(in Encoded) bool {
	type spec struct {
		TargetRef, Intents jsontext.Value `json:",case:ignore"`
	}
	object, err := unpack[spec, struct{}](in)
	if err != nil || object.Metadata.UID != "" {
		return false
	}
	return object.Spec.TargetRef != nil || object.Spec.Intents != nil
}
