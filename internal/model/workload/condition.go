package workload

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// condition is the shape that the conditions of all kinds share.
type condition struct {
	Type    string                 `json:"type"`
	Status  corev1.ConditionStatus `json:"status"`
	Reason  string                 `json:"reason"`
	Message string                 `json:"message"`
	Since   lenientTime            `json:"lastTransitionTime"`
}

func (c *condition) isTrue() bool  { return c.Status == corev1.ConditionTrue }
func (c *condition) isFalse() bool { return c.Status == corev1.ConditionFalse }

// lenientTime is zero for what does not parse, as a custom resource may hold anything.
type lenientTime struct{ time.Time }

func (t *lenientTime) UnmarshalJSON(data []byte) error {
	t.Time, _ = time.Parse(`"`+time.RFC3339+`"`, string(data))
	return nil
}

func (w *Workload) noteCondition(c condition) {
	w.noteTime(c.Since.Time)
	// CloneSets call it FailedScale.
	refused := c.Type == "ReplicaFailure" && c.Reason != "FailedDelete" || c.Type == "FailedScale"
	switch {
	case refused && c.isTrue():
		w.CreateFailure = strings.TrimSpace(c.Message)
	case c.Type == "Progressing" && c.Reason == "ProgressDeadlineExceeded":
		w.DeadlineExceeded, w.DeadlineExceededAt = strings.TrimSpace(c.Message), c.Since.Time
	case c.Type == "Available" && c.isFalse():
		w.UnavailableSince = c.Since.Time
	}
}
