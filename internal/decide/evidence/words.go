package evidence

import (
	"regexp"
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

// saysFailure reports whether some words say that something went wrong, and will not pass by itself.
func saysFailure(words string) bool {
	return failureWords.MatchString(deniedFailure.ReplaceAllString(words, "")) && !passingConflict.MatchString(words)
}

var (
	// sideTopic matches the conditions that are about something other than running pods.
	sideTopic = regexp.MustCompile(`(?i)backup|archiv|snapshot|certificate|monitor|metrics|ingress|route|alert|deprecat|warning|license`)
	// reconcileTopic matches the type or the reason of a failure that keeps an operator from applying its spec.
	reconcileTopic = regexp.MustCompile(`(?i)reconcil|sync|valid|stalled|scal(e|ing)|replicas|resiz|shrink|decommission|` +
		`apply|upgrad|updat|rollout|rolling|install`)
)
