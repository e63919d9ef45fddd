package evidence

import (
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// No convention says which way round a condition is meant, so these lists go by the words that operators use.

// failureWords say that something went wrong, as opposed to not being ready yet.
var failureWords = text.AnyOf(
	"fail", "error", "exception", "unrecoverable", "crashloop",
	"cannot", "can't", "could ?not", "couldn't", "unable", "impossible",
	"denied", "forbidden", "refus", "reject", "not (allowed|supported|permitted|possible)",
	"invalid", "unsupported", "conflict",
	"not ?found", "missing", "insufficient", "exceed",
	"timed ?out", "timeout", "stalled", "stuck", "blocked",
)

// deniedFailure matches such a word where it is denied.
var deniedFailure = text.AnyOf(
	`\b(no|not|without|0) ?(fail|error|conflict)\w*`, // "NoErrors", "0 failed"
	`(fail|error)\w*[:=] ?0($|[,;) ]|\.( |$))`,       // "Failed: 0"
)

// saysFailure reports whether some words say that something went wrong, and will not pass by itself.
func saysFailure(words string) bool {
	return failureWords.MatchString(deniedFailure.ReplaceAllString(words, "")) && !workload.TellsOfConflict(words)
}

// badIfTrue matches the other types of condition that tell of trouble when they are true.
var badIfTrue = text.AnyOf("degraded", "not[a-z]*(ready|available|healthy)", "un(healthy|available|schedulable|ready)", "^warning")

// goodIfTrue matches the types that tell of trouble when they are false.
var goodIfTrue = text.AnyOf(
	"ready", "available", "health", "^active$", "^ableto", "established",
	"synced", "reconcil(ed|e$|iation)", "up-?to-?date", "succe", "satisfied",
	"valid", "admitted", "accepted", "scheduled", "reserved",
	"provisioned", "provided", "released", "deployed", "installed",
)

// stateIfTrue matches the types that tell of a pause or of work under way when they are true.
var stateIfTrue = text.AnyOf(
	"pause", "suspend", "hibernat", "stopped", "sleep", "idle", "standby",
	"maintenance", "unmanaged", "disabled",
	"pending", "waiting", "limited", "evicted",
	"scaling(up|down|in|out)?$", "resizing", "upgrading", "updating", "restarting", "decommission",
)

// underWay matches the words for work that has not finished.
var underWay = text.AnyOf("in ?progress", "waiting", "scaling ?(up|down|in|out)", "draining", "decommissioning", "migrating")

// restingPhases say no more than that all is well.
var restingPhases = []string{
	"ready", "running", "healthy", "active", "available", "operational", "online", "cluster in healthy state",
	"ok", "true", "succeeded", "success", "complete", "completed",
	"deployed", "reconciled", "initialized", "bound",
}

func isResting(phase string) bool { return slices.Contains(restingPhases, strings.ToLower(phase)) }

// sideTopic matches the conditions that are about something other than running pods.
var sideTopic = text.AnyOf(
	"backup", "archiv", "snapshot",
	"certificate", "ingress", "route",
	"monitor", "metrics", "alert",
	"deprecat", "warning", "license",
)

// reconcileTopic matches the type or the reason of a failure that keeps an operator from applying its spec.
var reconcileTopic = text.AnyOf(
	"reconcil", "sync", "apply", "valid", "stalled",
	"scal(e|ing)", "replicas", "resiz", "shrink", "decommission",
	"install", "upgrad", "updat", "rollout", "rolling",
)
