package past

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/scope"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Query is what to keep of an audit log or a recording. The zero value keeps all.
type Query struct {
	Namespace string
	// Names may be those of workloads, or of their dependents: autoscalers, ServiceScales, ReplicaSets and pods.
	Names []snapshot.Name
	// Window ends at the newest time in the files.
	Window time.Duration
}

func (q Query) coversNamespace(namespace string) bool {
	return q.Namespace == "" || q.Namespace == namespace
}

// selection finds the workloads that the names of a Query stand for, while a file is being read.
type selection struct {
	Query
	// file is "the recording" or "the audit log".
	file    string
	matches []*match
}

// match is what one name has matched so far.
type match struct {
	name snapshot.Name
	// likelyOwners are the names of the workloads that a dependent of this name usually belongs to.
	likelyOwners []snapshot.Name

	// named has the workloads with this name, owners those that the file shows
	// to have a dependent with this name, and guessed those with one of likelyOwners.
	named, owners, guessed sets.Set[history.Key]
}

// newSelection begins a selection. likelyOwners gives the guesses for a name that the file may not explain.
func newSelection(q Query, file string, likelyOwners func(snapshot.Name) []snapshot.Name) *selection {
	s := &selection{Query: q, file: file}
	for _, name := range q.Names {
		s.matches = append(s.matches, &match{
			name:         name,
			likelyOwners: likelyOwners(name),
			named:        sets.New[history.Key](),
			owners:       sets.New[history.Key](),
			guessed:      sets.New[history.Key](),
		})
	}
	return s
}

// noteWorkload matches a workload of the file against each name, exactly or as a guess.
func (s *selection) noteWorkload(key history.Key) {
	if !s.coversNamespace(key.Namespace) {
		return
	}
	for _, m := range s.matches {
		if scope.IsCalled(key.Ref, m.name) {
			m.named.Insert(key)
		} else if m.isLikelyOwner(key.Ref) {
			m.guessed.Insert(key)
		}
	}
}

// noteDependent notes owner as the workload of each name that matches dependent, which the file shows to belong to it.
func (s *selection) noteDependent(dependent workload.Ref, owner history.Key) {
	if !s.coversNamespace(owner.Namespace) {
		return
	}
	for _, m := range s.matches {
		// As on a cluster, a ServiceScale has to be named with its type.
		lacksType := m.name.Type == "" && workload.ServiceScaleKind.Matches(dependent)
		if !lacksType && m.mayBeOfDependent() && scope.IsCalled(dependent, m.name) {
			m.owners.Insert(owner)
		}
	}
}

// mayHaveDependents reports whether any name may still turn out to be that of a dependent.
func (s *selection) mayHaveDependents() bool {
	return slices.ContainsFunc(s.matches, (*match).mayBeOfDependent)
}

// has reports whether a workload is selected, by all that has been noted so far.
func (s *selection) has(key history.Key) bool {
	if len(s.matches) == 0 {
		return s.coversNamespace(key.Namespace)
	}
	return slices.ContainsFunc(s.matches, func(m *match) bool { return m.has(key) })
}

// noteDoubtfulNames adds to a past an error for each name that it has nothing on, and an assumption
// for each name whose workload was guessed.
func (s *selection) noteDoubtfulNames(p *Past) {
	for _, m := range s.matches {
		switch {
		case m.name.Name == "":
			// A whole kind may well have no changes.
		case !p.hasEntryAbout(m.has):
			p.Unmatched = append(p.Unmatched, s.whyUnmatched(m))
		case m.isGuess():
			p.Assumptions = append(p.Assumptions, s.describeGuess(m.String(), m.guessedOwners()))
		}
	}
}

func (s *selection) whyUnmatched(m *match) error {
	called := m.String()
	if s.Namespace != "" {
		called += " in namespace " + s.Namespace
	}
	hasUnknownOwner := workload.KindLeadingToWorkload(m.name.Type) != nil && len(m.owners) == 0
	if hasUnknownOwner {
		return fmt.Errorf("%s does not show which workload %s belongs to; name the workload instead",
			s.file, called)
	}
	return fmt.Errorf("%s has nothing on the count of %s; leave out the name to see what it has", s.file, called)
}

func (s *selection) describeGuess(dependent, owners string) string {
	return fmt.Sprintf("By its name, %s is taken to belong to %s. Nothing in %s confirms that.", dependent, owners, s.file)
}

func (m *match) guessedOwners() string {
	owners := sets.New[string]()
	for key := range m.guessed {
		owners.Insert(key.String())
	}
	return text.List(sets.List(owners))
}

// String returns the name as it was given.
func (m *match) String() string {
	return strings.TrimPrefix(m.name.Type+"/"+m.name.Name, "/")
}

// has reports whether the name stands for a workload. A guess counts only if nothing better has matched.
func (m *match) has(key history.Key) bool {
	switch {
	case m.named.Has(key):
		return true
	case m.isGuess():
		return m.guessed.Has(key)
	}
	return m.mayBeOfDependent() && m.owners.Has(key)
}

// isGuess reports whether the file has shown neither a workload nor a dependent of this name, so that only guesses count.
func (m *match) isGuess() bool { return len(m.named) == 0 && len(m.owners) == 0 }

func (m *match) isLikelyOwner(ref workload.Ref) bool {
	return slices.ContainsFunc(m.likelyOwners, func(name snapshot.Name) bool { return scope.IsCalled(ref, name) })
}

// mayBeOfDependent reports whether the name may be that of a dependent. As on a cluster,
// a name without a type is a dependent's only if no workload has it.
func (m *match) mayBeOfDependent() bool {
	switch {
	case m.name.Type == "":
		return len(m.named) == 0
	case workload.ServiceScaleKind.IsCalled(m.name.Type):
		return true
	case m.name.Name == "":
		// Of the other dependents, only a single one stands for its workload.
		return false
	}
	return workload.ReplicaSet.IsCalled(m.name.Type) || workload.KindLeadingToWorkload(m.name.Type) != nil
}
