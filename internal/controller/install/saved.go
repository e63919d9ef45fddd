package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/yaml/kyaml"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// savedScale is a ServiceScale as it can be applied again. Its spec stays encoded,
// so that the fields of a later release are kept.
type savedScale struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        struct {
		Namespace   string            `json:"namespace"`
		Name        string            `json:"name"`
		Labels      map[string]string `json:"labels,omitempty"`
		Annotations map[string]string `json:"annotations,omitempty"`
	} `json:"metadata"`
	Spec json.RawMessage `json:"spec"`
}

func (s *savedScale) String() string { return s.Metadata.Namespace + "/" + s.Metadata.Name }

// readUntilEnd returns the last version of each ServiceScale in a watch, which the server ends once the CRD
// is gone. With an error, it returns those so far. client-go's watcher would not tell that end from a broken connection.
func readUntilEnd(events io.Reader) (map[string]*savedScale, error) {
	scales := map[string]*savedScale{}
	decoder := json.NewDecoder(events)
	for {
		var event metav1.WatchEvent
		err := decoder.Decode(&event)
		if errors.Is(err, io.EOF) {
			return scales, nil
		}
		if err != nil {
			return scales, fmt.Errorf("the watch broke: %w", err)
		}
		scale, err := scaleIn(&event)
		if err != nil {
			return scales, err
		}
		scales[scale.String()] = scale
	}
}

// scaleIn returns the ServiceScale of a watch event, or the error that the event carries.
func scaleIn(event *metav1.WatchEvent) (*savedScale, error) {
	if watch.EventType(event.Type) == watch.Error {
		failure := &apierrors.StatusError{}
		decodeErr := json.Unmarshal(event.Object.Raw, &failure.ErrStatus)
		return nil, fmt.Errorf("the watch failed: %w", errors.Join(decodeErr, failure))
	}
	var scale savedScale
	if err := json.Unmarshal(event.Object.Raw, &scale); err != nil {
		return nil, fmt.Errorf("the watch cannot be read: %w", err)
	}
	delete(scale.Metadata.Annotations, corev1.LastAppliedConfigAnnotation)
	return &scale, nil
}

// reportLost writes the manifests of ServiceScales that went with the CRD, and returns
// an error that names them. It returns nil if there are none.
func reportLost(scales map[string]*savedScale, w io.Writer) error {
	if len(scales) == 0 {
		return nil
	}
	names := slices.Sorted(maps.Keys(scales))
	lost := "deleting the CRD also deletes ServiceScale " + text.Few(names) + ", created after the check"
	for _, name := range names {
		// This style of YAML quotes every string, and escapes what a terminal would obey.
		if err := new(kyaml.Encoder).FromObject(scales[name], w); err != nil {
			return fmt.Errorf("%s, whose manifest cannot be printed: %w", lost, err)
		}
	}
	return fmt.Errorf("%s; no workload was resized. To restore the intents, install again and apply the YAML above", lost)
}
