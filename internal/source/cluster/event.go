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
func (c *Client) Record(ctx context.Context, event Event) error {
	data, err := json.Marshal(event.toAPI(metav1.NewTime(c.Now())))
	if err != nil {
		return err
	}
	request := c.request(http.MethodPost, endpoint{kind: workload.EventKind, version: "v1"}, event.About.Namespace)
	write := Write{FieldManager: v1alpha1.FieldManager}
	_, err = c.send(ctx, write.addTo(request, runtime.ContentTypeJSON, data))
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

func (e Event) toAPI(now metav1.Time) corev1.Event {
	eventType := corev1.EventTypeNormal
	if e.Warning {
		eventType = corev1.EventTypeWarning
	}
	return corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Name: e.name()},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: e.About.APIVersion,
			Kind:       e.About.Kind,
			Namespace:  e.About.Namespace,
			Name:       e.About.Name,
			UID:        e.About.UID,
		},
		Type:           eventType,
		Reason:         e.Reason,
		Message:        e.Message,
		Source:         corev1.EventSource{Component: v1alpha1.FieldManager},
		FirstTimestamp: now,
		LastTimestamp:  now,
		Count:          1,
	}
}

// name returns the object's name with a hash of the occasion, so that a second create of the same event fails.
func (e Event) name() string {
	const maxPrefix = 200
	prefix := e.About.Name[:min(len(e.About.Name), maxPrefix)]
	hash := xxhash.Sum64String(string(e.About.UID) + e.Reason + e.Occasion)
	return fmt.Sprintf("%s.%016x", strings.TrimRight(prefix, ".-"), hash)
}
