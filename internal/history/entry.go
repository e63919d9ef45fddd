// Package history builds the history that Kubernetes does not keep: each change
// of size with its writer, of intents, and of findings.
//
// Everything is a stream of entries. A Session makes them as they happen, a Past
// afterwards, and Read from a recording; package screen folds them into what it shows.
// Live and replayed output cannot differ, because both start from the same entries.
package history

import (
	"cmp"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// Entry is a line of a recording and, if it IsChange, of "-o json". Both
// are frozen formats, which docs/watch.md describes: it holds only types of this
// file and of the public API. It is never changed once it is emitted.
type Entry struct {
	Time Time `json:"time"`
	Type Type `json:"type"`
	// Version is set for Recording.
	Version int `json:"version,omitempty"`

	Context   string             `json:"context,omitempty"`
	Namespace string             `json:"namespace,omitempty"`
	Target    v1alpha1.TargetRef `json:"target,omitzero"`

	// From and To are set for Scaled, and To for Created and Counts. A Source may not know them.
	From *int32 `json:"from,omitempty"`
	To   *int32 `json:"to,omitempty"`
	// Ready is set for Counts, if it is known.
	Ready *int32 `json:"ready,omitempty"`
	// Action is set for Intent and Finding, and with the Intent that was behind a Scaled.
	Action Action `json:"action,omitempty"`
	// Intent is as it was set, or as it was when it was removed.
	Intent *Intent `json:"intent,omitempty"`
	// Previous is the intent that was replaced.
	Previous *v1alpha1.Intent `json:"previous,omitempty"`
	// Writer is set for Scaled and Intent.
	Writer  *Writer          `json:"writer,omitempty"`
	Finding *inspect.Finding `json:"finding,omitempty"`

	// Source is set for what was found afterwards.
	Source Source `json:"source,omitempty"`
	// Possible means that the source cannot show that anything changed.
	Possible bool   `json:"possible,omitempty"`
	AuditID  string `json:"auditID,omitempty"`
	// Was and At are the type and the time of the entry that a Past stands for.
	Was Type `json:"was,omitempty"`
	At  Time `json:"at,omitzero"`

	// Since is when a Gap began, or the earliest time of a change that has only a latest one.
	Since Time `json:"since,omitzero"`
	// Message says why there is a Gap, or why a connection is Lost.
	Message string `json:"message,omitempty"`

	// Report is set for State.
	Report *inspect.Report `json:"report,omitempty"`
	// Status and Unread are set for Connection.
	Status Status             `json:"status,omitempty"`
	Unread []inventory.Unread `json:"unread,omitempty"`

	// until is when the fight that a round belongs to is over, unless there is another.
	until time.Time
}

// Type says what an entry is about.
type Type string

// The changes.
const (
	TypeScaled  Type = "Scaled"
	TypeIntent  Type = "Intent"
	TypeFinding Type = "Finding"
	TypeGap     Type = "Gap"
	// TypeCreated and TypeDeleted come only from a Source.
	TypeCreated Type = "Created"
	TypeDeleted Type = "Deleted"
)

// The entries that only a recording and the screen have.
const (
	// TypeRecording opens each watch, and TypeEnd closes one that ended in good order.
	TypeRecording Type = "Recording"
	TypeEnd       Type = "End"
	// TypeState is a workload as it now is, and TypeGone one that is watched no more.
	TypeState      Type = "State"
	TypeGone       Type = "Gone"
	TypeConnection Type = "Connection"
	// TypePast wraps an entry from before the watch, which older readers must pass over.
	TypePast Type = "Past"
	// TypeCounts is as much of a State as a Source knows.
	TypeCounts Type = "Counts"
)

// Source is where a change was found.
type Source string

// The values of Source.
const (
	SourceVersions  Source = "Versions"
	SourceEvents    Source = "Events"
	SourceHelm      Source = "Helm"
	SourceAuditLog  Source = "AuditLog"
	SourceRecording Source = "Recording"
)

// Action is what happened to an intent or a finding.
type Action string

// The values of Action.
const (
	ActionSet      Action = "Set"
	ActionRemoved  Action = "Removed"
	ActionExpired  Action = "Expired"
	ActionAppeared Action = "Appeared"
	ActionCleared  Action = "Cleared"
)

// Status is the state of the connection to one cluster.
type Status string

// The values of Status.
const (
	StatusConnecting Status = "Connecting"
	StatusLive       Status = "Live"
	StatusLost       Status = "Lost"
	// StatusFiles stands for a dump.
	StatusFiles Status = "Files"
)

// Intent is an intent with its name.
type Intent struct {
	Name string `json:"name"`
	v1alpha1.Intent
}

// Writer is whoever made a change.
type Writer struct {
	// Manager is set only when Recorded.
	Manager string        `json:"manager,omitempty"`
	Basis   inspect.Basis `json:"basis"`
	Name    string        `json:"name,omitempty"`
	// Why says why no writer is recorded.
	Why string `json:"why,omitempty"`
	// Revision is that of the Helm release.
	Revision int32 `json:"revision,omitempty"`
	// These come from an audit log. User is who authenticated.
	User         string `json:"user,omitempty"`
	Impersonated string `json:"impersonated,omitempty"`
	UserAgent    string `json:"userAgent,omitempty"`
}

// Time is written in UTC with three decimals, so that lines sort as text.
type Time struct{ time.Time }

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	return []byte(t.UTC().Format(`"2006-01-02T15:04:05.000Z"`)), nil
}

// IsChange reports whether the entry is one that is printed.
func (e *Entry) IsChange() bool {
	return e.IsWrite() || e.Type == TypeFinding || e.Type == TypeGap
}

// IsWrite reports whether the entry has a Writer.
func (e *Entry) IsWrite() bool {
	return e.Type == TypeScaled || e.Type == TypeIntent || e.Type == TypeCreated || e.Type == TypeDeleted
}

func (e *Entry) wrapped(now time.Time) *Entry {
	past := *e
	past.Time, past.Type, past.Was, past.At = Time{now}, TypePast, e.Type, e.Time
	return &past
}

// Unwrapped returns the entry that a Past stands for, and any other as it is.
func (e *Entry) Unwrapped() *Entry {
	if e.Type != TypePast {
		return e
	}
	was := *e
	was.Time, was.Type, was.Was, was.At = e.At, e.Was, "", Time{}
	return &was
}

// Key identifies a workload among several clusters.
type Key struct {
	Context string
	workload.Ref
}

// Compare orders keys by namespace, name, kind and context.
func (k Key) Compare(other Key) int {
	return cmp.Or(workload.CompareRefs(k.Ref, other.Ref), cmp.Compare(k.Context, other.Context))
}

// Key returns the workload that the entry is about.
func (e *Entry) Key() Key {
	return Key{e.Context, workload.NewRef(e.Target.APIVersion, e.Target.Kind, e.Namespace, e.Target.Name)}
}

func about(subject *inventory.Subject, kind Type, now time.Time) *Entry {
	return &Entry{Time: Time{now}, Type: kind, Context: subject.Context, Namespace: subject.Metadata.Namespace, Target: subject.Target}
}
