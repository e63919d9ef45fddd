// Package writer says who wrote a workload's count, and how sure that is. Every other package
// asks this one, and none amends the answer.
//
// Each kind of evidence has a file: the object as it stands (last.go), two versions of it
// (versions.go), Events, Helm's revisions, Argo CD's and Flux's objects, and an audit log. combine.go weighs one against another.
// ended.go, floor.go and unrecorded.go infer the writers that managedFields omit.
// bounds.go says who moved an autoscaler's bounds, and who answers for a count that follows from them.
// docs/writers.md says what Kubernetes records and what it does not.
package writer

import (
	"cmp"
	"fmt"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Basis says how a writer is known.
type Basis string

// The values of Basis.
const (
	Recorded Basis = "Recorded"
	Inferred Basis = "Inferred"
	Unknown  Basis = "Unknown"
)

// Writer is whoever wrote a count or an intent. Its JSON is part of recordings and of the
// lines of "watch" and "history", which are frozen formats.
type Writer struct {
	// Manager is the field manager; set only when Recorded.
	Manager string `json:"manager,omitempty"`
	Basis   Basis  `json:"basis"`
	// Name is the writer in words a person knows; empty when Unknown.
	Name string `json:"name,omitempty"`
	// Why says why no writer is recorded and what an inference rests on, or what
	// the record leaves open.
	Why string `json:"why,omitempty"`
	// Time is when the writer last changed anything; zero if unknown. The JSON
	// leaves it out, because a line has the time of its change.
	Time time.Time `json:"-"`
	// Revision is that of the Helm release, if Helm's records show it.
	Revision int32 `json:"revision,omitempty"`
	// Through names the autoscaler that wrote the count, if the writer only moved its bounds.
	Through string `json:"through,omitempty"`

	// These come from an audit log. User is who authenticated.
	User         string `json:"user,omitempty"`
	Impersonated string `json:"impersonated,omitempty"`
	UserAgent    string `json:"userAgent,omitempty"`
}

const unknownName = "an unknown writer"

func unknown(why string) Writer {
	return Writer{Basis: Unknown, Why: why}
}

// Describe names the writer, with its Helm revision or its program, and says if that
// is inferred. The text is not escaped.
func (w Writer) Describe() string {
	var through string
	if w.Through != "" {
		through = ", through " + w.Through
	}
	switch w.Basis {
	case Recorded:
		return w.fullName() + through
	case Inferred:
		return w.fullName() + " (inferred)" + through
	default:
		return unknownName + through
	}
}

// Label returns a short name that is the same for all of one writer's changes. Any
// doubt comes first, because a narrow column cuts off the end.
func (w Writer) Label() string {
	switch w.Basis {
	case Recorded:
		return cmp.Or(w.Name, w.Manager)
	case Inferred:
		return "probably " + w.Name
	default:
		return unknownName
	}
}

func (w Writer) fullName() string {
	name := cmp.Or(w.Name, w.Manager)
	if w.Revision > 0 {
		name += fmt.Sprintf(", revision %d", w.Revision)
	}
	return name + w.describeClient()
}

// Titles names each autoscaler.
func Titles(autoscalers []*workload.Autoscaler) []string {
	titles := make([]string, len(autoscalers))
	for i, autoscaler := range autoscalers {
		titles[i] = autoscaler.Title()
	}
	return titles
}
