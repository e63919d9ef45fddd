package evidence

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// Statement is something that an object's status says, other than that all is well.
type Statement struct {
	// Subject is the type of the condition, or "" for the phase.
	Subject string
	// Summary is as in "Ready=False (NoTraffic)" or "the phase Failed".
	Summary string
	Message string
	// Since is zero if it is not known.
	Since time.Time
	// IsTrouble marks a condition that is the wrong way round, which it also is while the object starts.
	IsTrouble bool
	// IsFailure marks trouble whose words say that something went wrong.
	IsFailure bool
	// MayBePast marks a condition that the object has become ready since.
	MayBePast bool
}

// String returns the summary with the message.
func (s Statement) String() string {
	if s.Message == "" {
		return s.Summary
	}
	return s.Summary + ": " + text.Quote(s.Message)
}

// words returns all that the statement says, to search in.
func (s Statement) words() string { return s.Summary + " " + s.Message }

// statementsOf returns what an object's conditions and phase say, failures first. A message is given only once.
func statementsOf(g *workload.Generic) []Statement {
	var all []Statement
	for _, c := range g.Conditions {
		if statement, isTelling := statementOf(c); isTelling {
			statement.MayBePast = mayBePast(g, c)
			all = append(all, statement)
		}
	}
	if statement, isTelling := statementOfPhase(g); isTelling {
		all = append(all, statement)
	}
	slices.SortStableFunc(all, func(a, b Statement) int { return b.weight() - a.weight() })
	var distinct []Statement
	for _, statement := range all {
		isRepeat := func(earlier Statement) bool { return earlier.Message == statement.Message }
		if statement.Message == "" || !slices.ContainsFunc(distinct, isRepeat) {
			distinct = append(distinct, statement)
		}
	}
	return distinct
}

// mayBePast reports whether an object has become ready since a condition, and says that all is well.
// Some operators never take a condition back, and only append the next.
func mayBePast(g *workload.Generic, c workload.Condition) bool {
	isReadySince := func(later workload.Condition) bool {
		return strings.EqualFold(later.Type, "Ready") && later.Status == string(metav1.ConditionTrue) && later.Since.After(c.Since)
	}
	return isResting(g.Phase) && !c.Since.IsZero() && slices.ContainsFunc(g.Conditions, isReadySince)
}

// isStandingFailure reports whether the statement tells of a failure that is about pods, and has not been overtaken.
func (s Statement) isStandingFailure() bool {
	return s.IsFailure && !s.MayBePast && !sideTopic.MatchString(s.Subject)
}

func (s Statement) weight() int {
	switch {
	case s.MayBePast:
		return -1
	case s.IsFailure:
		return 2
	case s.IsTrouble:
		return 1
	}
	return 0
}

// statementOf reads a condition. isTelling is false if it says that all is well.
func statementOf(c workload.Condition) (statement Statement, isTelling bool) {
	statement = Statement{Subject: c.Type, Summary: c.Type, Message: c.Message, Since: c.Since}
	if c.Status != "" {
		statement.Summary += "=" + c.Status
	}
	if c.Reason != "" && c.Reason != c.Type {
		statement.Summary += " (" + c.Reason + ")"
	}
	isTrue := strings.EqualFold(c.Status, string(metav1.ConditionTrue))
	isFalse := strings.EqualFold(c.Status, string(metav1.ConditionFalse))
	isNamedForTrouble := saysFailure(c.Type) || badIfTrue.MatchString(c.Type)
	switch {
	case isNamedForTrouble:
		statement.IsTrouble = isTrue
	case isTrue:
		// Only its type can make a true condition a failure, though its reason may tell of one.
		return statement, stateIfTrue.MatchString(c.Type) || saysFailure(c.Reason) || underWay.MatchString(c.Reason+" "+c.Message)
	case stateIfTrue.MatchString(c.Type):
		statement.IsTrouble = isFalse && saysFailure(c.Reason)
	default:
		statement.IsTrouble = goodIfTrue.MatchString(c.Type) || saysFailure(c.Reason) || underWay.MatchString(statement.words())
	}
	statement.IsFailure = statement.IsTrouble && !c.IsInformational && saysFailure(statement.words())
	return statement, statement.IsTrouble
}

// statementOfPhase reads the phase, with the message of the status. isTelling is false if they say that all is well.
func statementOfPhase(g *workload.Generic) (statement Statement, isTelling bool) {
	if g.Phase == "" {
		isFailure := saysFailure(g.Message)
		return Statement{Summary: "in its status", Message: g.Message, IsTrouble: isFailure, IsFailure: isFailure}, isFailure
	}
	statement = Statement{Summary: fmt.Sprintf("the phase %q", text.Quote(g.Phase)), Message: g.Message}
	if isResting(g.Phase) {
		return statement, saysFailure(g.Message)
	}
	statement.IsFailure = saysFailure(statement.words())
	statement.IsTrouble = statement.IsFailure || badIfTrue.MatchString(strings.ReplaceAll(g.Phase, " ", ""))
	return statement, true
}
