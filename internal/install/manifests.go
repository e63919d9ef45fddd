package install

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
)

//go:embed controller.yaml
var controllerManifests string

// The label by which uninstall knows what is its own.
const ownerLabel, ownerValue = "app.kubernetes.io/part-of", "servicescale"

// Controller is what varies in the controller's manifests.
type Controller struct {
	Image string
	// Flags follow the ones that the Deployment always has.
	Flags []string
	// Lease is the one that a controller with those flags holds.
	Lease metav1.ObjectMeta
}

func defaultController() Controller {
	return Controller{Lease: cluster.LeaseFor("", labels.Everything())}
}

func standardArgs() []string {
	return []string{"controller", "--metrics-bind-address=:8080", "--health-probe-bind-address=:8081", "--log-format=json"}
}

// manifest is one object to install. It is only passed on, so it stays unstructured.
type manifest struct{ *unstructured.Unstructured }

// String returns the name as "kubectl get -o name" prints it.
func (m manifest) String() string {
	return strings.ToLower(m.GroupVersionKind().GroupKind().String()) + "/" + m.GetName()
}

func (m manifest) resource(client dynamic.Interface, namespace string) dynamic.ResourceInterface {
	// The guess is right for each kind in controller.yaml, and needs no discovery.
	plural, _ := meta.UnsafeGuessKindToResource(m.GroupVersionKind())
	return client.Resource(plural).Namespace(namespace)
}

// manifests are in the order to create them in.
func (c Controller) manifests() ([]manifest, error) {
	values := map[string]any{
		"IMAGE": c.Image, "ARGS": slices.Concat(standardArgs(), c.Flags), "LEASE_NAMESPACE": c.Lease.Namespace, "LEASE_NAME": c.Lease.Name,
	}
	var manifests []manifest
	for document := range strings.SplitSeq(controllerManifests, "\n---\n") {
		m := manifest{&unstructured.Unstructured{}}
		err := yaml.Unmarshal([]byte(os.Expand(document, func(name string) string {
			// Strings and lists of them always encode.
			value, _ := json.Marshal(values[name])
			return string(value)
		})), m.Unstructured)
		if err != nil {
			return nil, fmt.Errorf("cannot make the controller's manifests: %w", err)
		}
		m.SetLabels(map[string]string{ownerLabel: ownerValue})
		manifests = append(manifests, m)
	}
	return manifests, nil
}

// Names lists the controller's objects as ApplyController reports them.
func (c Controller) Names() ([]string, error) {
	manifests, err := c.manifests()
	names := make([]string, len(manifests))
	for i, m := range manifests {
		names[i] = m.String()
	}
	return names, err
}

// WriteYAML writes documents that can follow the CRD's.
func (c Controller) WriteYAML(w io.Writer) error {
	manifests, err := c.manifests()
	if err != nil {
		return err
	}
	for _, m := range manifests {
		data, err := yaml.Marshal(m.Object)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(w, "---\n%s", data); err != nil {
			return err
		}
	}
	return nil
}
