package evidence

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// No convention says which way round a condition is meant, so these go by the words that operators use.
var (
	// failureWords say that something went wrong, as opposed to not being ready yet.
	failureWords = regexp.MustCompile(`(?i)fail|error|invalid|denied|forbidden|exceed|timed ?out|timeout|stalled|stuck|refus|reject|` +
		`cannot|can't|could ?not|couldn't|unable|exception|not ?found|missing|conflict|unsupported|insufficient|` +
		`not (allowed|supported|permitted|possible)|unrecoverable|blocked|impossible|crashloop`)
	// deniedFailure matches such a word where it is denied, as in "NoErrors", "0 failed" or "Failed: 0".
	deniedFailure = regexp.MustCompile(`(?i)\b(no|not|without|0) ?(fail|error|conflict)\w*|(fail|error)\w*[:=] ?0($|[,;) ]|\.( |$))`)
	// passingConflict is the API server's answer to a stale write, which every controller retries.
	passingConflict = regexp.MustCompile(`the object has been modified`)
	// badIfTrue matches the other types that tell of trouble when they are true.
	badIfTrue = regexp.MustCompile(`(?i)degraded|not[a-z]*(ready|available|healthy)|un(healthy|available|schedulable|ready)|^warning`)
	// goodIfTrue matches the types that tell of trouble when they are false.
	goodIfTrue = regexp.MustCompile(`(?i)ready|available|health|synced|reconcil(ed|e$|iation)|up-?to-?date|succe|valid|` +
		`^active$|^ableto|admitted|scheduled|accepted|reserved|provisioned|satisfied|established|released|deployed|installed|provided`)
	// stateIfTrue matches the types that tell of a pause or of work under way when they are true.
	stateIfTrue = regexp.MustCompile(`(?i)pause|suspend|hibernat|stopped|sleep|idle|standby|maintenance|unmanaged|disabled|` +
		`pending|waiting|scaling(up|down|in|out)?$|resizing|upgrading|updating|restarting|decommission|limited|evicted`)
	// underWay matches the words for work that has not finished.
	underWay = regexp.MustCompile(`(?i)in ?progress|waiting|scaling ?(up|down|in|out)|draining|decommissioning|migrating`)
	// restingPhase matches the phases that say no more than that all is well.
	restingPhase = regexp.MustCompile(`(?i)^(ready|running|healthy|active|available|ok|succeeded|success|completed?|deployed|operational|` +
		`online|reconciled|initialized|bound|true|cluster in healthy state)$`)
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
	return s.Summary + ": " + quote(s.Message)
}

// words returns all that the statement says, to search in.
func (s Statement) words() string { return s.Summary + " " + s.Message }

// Statements returns what an object's conditions and phase say, failures first. A message is given only once.
func Statements(g *workload.Generic) []Statement {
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
	return restingPhase.MatchString(g.Phase) && !c.Since.IsZero() && slices.ContainsFunc(g.Conditions, isReadySince)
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
	statement = Statement{Summary: fmt.Sprintf("the phase %q", quote(g.Phase)), Message: g.Message}
	if restingPhase.MatchString(g.Phase) {
		return statement, saysFailure(g.Message)
	}
	statement.IsFailure = saysFailure(statement.words())
	statement.IsTrouble = statement.IsFailure || badIfTrue.MatchString(strings.ReplaceAll(g.Phase, " ", ""))
	return statement, true
}

// saysFailure reports whether some words say that something went wrong, and will not pass by itself.
func saysFailure(words string) bool {
	return failureWords.MatchString(deniedFailure.ReplaceAllString(words, "")) && !passingConflict.MatchString(words)
}

// DescribeStatus returns a sentence on the first few statements of an object, without its subject, or "".
func DescribeStatus(statements []Statement) string {
	const most = 3
	var quoted []string
	for _, statement := range statements[:min(len(statements), most)] {
		quoted = append(quoted, statement.String())
	}
	if len(quoted) == 0 {
		return ""
	}
	return "reports " + strings.Join(quoted, "; ")
}

// DescribeSettings lists the first few settings as "path=value", those of the spec first, or returns "".
func DescribeSettings(settings []workload.Setting) string {
	var described []string
	for _, setting := range settings {
		// A switch that is off says nothing, and a list in a status is a log.
		isLogged := !setting.IsOfSpec() && strings.Contains(setting.Path, "[")
		isInPath := setting.Key() == "containerName"
		if setting.Value != "false" && !isLogged && !isInPath {
			described = append(described, strings.TrimPrefix(setting.Path, "spec.")+"="+setting.Value)
		}
	}
	return text.Several(described)
}

// pauseWords are in the names of the fields and annotations that tell an operator to stand still, or to stop the pods.
var pauseWords = regexp.MustCompile(`(?i)pause|suspend|hibernat|stopped$|shutdown|standby|unmanaged|managementstate|` +
	`reconcil\w*loop|(skip|disable|ignore|stop)[-_a-z]*reconcil|reconcil[-_a-z]*(disable|skip)|/managed$|/reconcile$|fenc`)

// Pauses returns the settings, annotations and labels by which an object is paused or stopped, as "name=value".
func Pauses(g *workload.Generic) []string {
	var pauses []string
	for _, setting := range g.Settings {
		if setting.IsOfSpec() && isPause(setting.Key(), setting.Value) {
			pauses = append(pauses, setting.Path+"="+setting.Value)
		}
	}
	for _, mark := range marksOf(&g.Meta, g.Annotations) {
		if isPause(mark.key, mark.value) {
			pauses = append(pauses, mark.String())
		}
	}
	return pauses
}

// stop matches the pauses that stop an object's pods, as opposed to its operator.
var stop = regexp.MustCompile(`(?i)(hibernat\w*|stopped|shutdown|suspend(ed)?)=(true|on|yes|hibernated|\d{4}-)|=removed$`)

// IsStopped reports whether an object is told to run no pods.
func IsStopped(g *workload.Generic) bool { return slices.ContainsFunc(Pauses(g), stop.MatchString) }

// isPause reports whether a field is named for a pause, and is switched on.
func isPause(key, value string) bool {
	// Flux's annotation pauses Flux, and not the operator.
	if !pauseWords.MatchString(key) || strings.Contains(key, "fluxcd.io/") {
		return false
	}
	value = strings.ToLower(value)
	// These are switched the other way round.
	if strings.HasSuffix(key, "/managed") || strings.HasSuffix(key, "/reconcile") {
		return value == "false" || value == "disabled"
	}
	return switchedOn.MatchString(value)
}

// switchedOn matches the values of a pause that is in force: a word for that, its time, or a list of what it is for.
var switchedOn = regexp.MustCompile(`^(true|on|yes|disabled|unmanaged|removed|hibernated|\d{4}-\d\d-.*|\[.+\])$`)
