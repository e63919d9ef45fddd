package workload

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// condition is the shape that the conditions of all kinds share.
type condition struct {
	Type    string                 `json:"type"`
	Status  corev1.ConditionStatus `json:"status"`
	Reason  string                 `json:"reason"`
	Message string                 `json:"message"`
	Since   lenientTime            `json:"lastTransitionTime"`
}

// newCondition converts the fields of a built-in kind's condition, in the order that those kinds have them.
func newCondition[Type ~string](conditionType Type, status corev1.ConditionStatus, since metav1.Time, reason, message string) condition {
	return condition{Type: string(conditionType), Status: status, Since: lenientTime(since), Reason: reason, Message: message}
}

func (c *condition) isTrue() bool  { return c.Status == corev1.ConditionTrue }
func (c *condition) isFalse() bool { return c.Status == corev1.ConditionFalse }

// lenientTime is a time that decodes as zero if it does not parse, since a custom resource may hold anything.
type lenientTime struct{ time.Time }

func (t *lenientTime) UnmarshalJSON(data []byte) error {
	t.Time, _ = time.Parse(`"`+time.RFC3339+`"`, string(data))
	return nil
}

// noteCondition copies what a condition says of a failure into the workload.
func (w *Workload) noteCondition(c condition) {
	w.noteTime(c.Since.Time)
	switch {
	case c.isCreateFailure():
		w.CreateFailure = strings.TrimSpace(c.Message)
	case c.Type == "ReplicaFailure" && c.isTrue():
		w.DeleteFailure = strings.TrimSpace(c.Message)
	case c.Type == "Progressing" && c.Reason == "ReplicaSetCreateError":
		w.ReplicaSetFailure = strings.TrimSpace(c.Message)
	case c.Type == "Progressing" && c.Reason == "ProgressDeadlineExceeded":
		w.DeadlineExceeded = strings.TrimSpace(c.Message)
		w.DeadlineExceededAt = c.Since.Time
	case c.Type == "Available" && c.isFalse():
		w.UnavailableSince = c.Since.Time
	}
}

// isCreateFailure reports whether a workload's condition says that pods could not be created.
func (c *condition) isCreateFailure() bool {
	switch c.Type {
	case "ReplicaFailure":
		return c.isTrue() && c.Reason != "FailedDelete"
	case cloneSetFailedScale:
		return c.isTrue()
	default:
		return false
	}
}

// TellsOfConflict reports whether a message has the API server's answer to a stale write, which every controller retries.
func TellsOfConflict(message string) bool {
	return strings.Contains(message, "the object has been modified")
}
