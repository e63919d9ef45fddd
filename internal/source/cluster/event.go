package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/cespare/xxhash/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Event is something to record on an object.
type Event struct {
	About   *workload.Meta
	Warning bool
	Reason  string
	Message string
	// Occasion tells this event from others with its reason. Reconcilers that
	// race to report one occasion record it once.
	Occasion string
}

// Record creates an Event before it returns. client-go's recorder sends in the
// background, and would lose the last events of a command that exits.
func (c *Client) Record(ctx context.Context, e Event) error {
	const maxPrefix = 200
	about, now := e.About, metav1.NewTime(c.Now())
	prefix := strings.TrimRight(about.Name[:min(len(about.Name), maxPrefix)], ".-")
	event := corev1.Event{
		ObjectMeta: metav1.ObjectMeta{
			Name: fmt.Sprintf("%s.%016x", prefix, xxhash.Sum64String(string(about.UID)+e.Reason+e.Occasion)),
		},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: about.APIVersion, Kind: about.Kind, Namespace: about.Namespace, Name: about.Name, UID: about.UID,
		},
		Type: corev1.EventTypeNormal, Reason: e.Reason, Message: e.Message,
		Source:         corev1.EventSource{Component: v1alpha1.FieldManager},
		FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}
	if e.Warning {
		event.Type = corev1.EventTypeWarning
	}
	data, err := json.Marshal(event)
	if err != nil {
		return err
	}
	request := c.request(http.MethodPost, endpoint{workload.EventKind, "v1"}, about.Namespace)
	_, err = c.send(ctx, Write{FieldManager: v1alpha1.FieldManager}.request(request, runtime.ContentTypeJSON, data))
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}
