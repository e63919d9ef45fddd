package disruption

import (
	"regexp"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// The patterns for reasons are matched against their words, in lower case and with spaces between.
var (
	// wordOfReason matches one word of a reason in camel case.
	wordOfReason = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)
	// doneInReason matches a reason that states an outcome, whatever the message goes on to say.
	doneInReason = regexp.MustCompile(`^((pod|pods|workload) )?(evicted|preempted|descheduled)\b`)
	// evictionInReason matches any other mention of an eviction.
	evictionInReason = regexp.MustCompile(`\b(evict|evicted|evicting|eviction)\b`)
	// endInReason matches a reason that says only that the pod was ended. The kubelet's "Killing" is of a container.
	endInReason = regexp.MustCompile(`^(pod )?(disrupted|drained|deleted|killed|terminated|stopped|reaped|shutdown)( pod)?( by .*)?$`)
	// failureInReason matches a reason that begins or ends with a failure. One in the middle may be a policy's name.
	failureInReason = regexp.MustCompile(`^(` + failures + `)\b|\b(` + failures + `)$`)
	// doubtInReason matches a word by which a mention of an eviction is none.
	doubtInReason = regexp.MustCompile(`\b(` + failures + `|` + doubts +
		`|scheduled|planned|candidate|allowed|enabled|disabled|protected|protection|threshold|timeout)\b`)
	// recreationReason matches the reasons with which a StatefulSet's controller replaces a pod that has already ended.
	recreationReason = regexp.MustCompile(`^Recreating\w+Pod$`)
	// actorOfReason matches the end of a reason such as EvictedByVPA, as it is written.
	actorOfReason = regexp.MustCompile(`[a-z]By([A-Z]\w*)$`)
)

const (
	failures = `fail\w*|error\w*|block\w*|cancel\w*|skip\w*|denied|refus\w*|reject\w*|prevent\w*|abort\w*`
	doubts   = `not|no|never|cannot|unable|would|will|should|may|can|dry.?run|wait\w*|pending|delay\w*|defer\w*|throttl\w*`
	// ends are the verbs, other than evict and preempt, for taking a pod away.
	ends = `(delet|terminat|kill|drain|reap)`
	// endOfWord is stricter than \b, so that a name such as preempted-notifier is no match.
	endOfWord = `($|[\s(!])`
	// afterPod is what may follow "deleting pod", so that "deleted pod network" is no match.
	afterPod = `( \S*[-/]\S*)?($| (for|to|due|on|in|by|as|after|with)\b)`
)

// The patterns for messages are matched against their first clause, in lower case. The rest gives grounds, which may have any word.
var (
	endOfClause      = regexp.MustCompile(`[:;,.]( |$)| (because|since|due to|that|which|as it|in order to|to make|to accommodate) `)
	denialInClause   = regexp.MustCompile(`(^|[\s(\[])(` + failures + `|` + doubts + `|\w+n't|to be)($|[\s)\]])`)
	preemptsInClause = regexp.MustCompile(`(^| )preempted` + endOfWord)
	// Cluster Autoscaler evicts for a node's scale-down, although it speaks of deleting.
	evictsInClause = regexp.MustCompile(`(^| )(evicted|evicting|descheduled|eviction from|pod for node scale down)( |$)`)
	endsInClause   = regexp.MustCompile(
		`\b` + ends + `(ed|ing) (the |this |\d+ )?pods?` + afterPod +
			`|^(the )?pod (\S+ )?(was |is being |has been )?` + ends + `ed` + endOfWord +
			`|^marking for deletion\b`)
	// containerInClause matches a container with its name, which may be any word.
	containerInClause = regexp.MustCompile(`(^| )container \S+`)
	// cancelsInClause matches the words with which an attempt is called off.
	cancelsInClause = regexp.MustCompile(`^(cancel|abort)\w* (the )?(pod )?(deletion|eviction|preemption)\b`)
)

// actionOnPod returns what an Event about a pod, or a pod's status, says was done to that pod. It is empty for anything
// else, such as an eviction that failed, was called off or is only planned.
func actionOnPod(reason, message string) Action {
	words := wordsOf(reason)
	clause := firstClause(message)
	switch {
	case failureInReason.MatchString(words):
		return ""
	case doneInReason.MatchString(words):
		return evictedOrPreempted(words, clause)
	case denialInClause.MatchString(clause):
		return ""
	case mentionsEviction(words), preemptsInClause.MatchString(clause), evictsInClause.MatchString(clause):
		return evictedOrPreempted(words, clause)
	case endInReason.MatchString(words), endsInClause.MatchString(clause):
		return Deleted
	}
	return ""
}

// actionOnPodOfWorkload is actionOnPod for an Event about a workload or a ReplicaSet. That has to speak of a pod
// or of an eviction, since "Deleted" may be said of anything, and must not be the controller's own scale-down.
func actionOnPodOfWorkload(reason, message string) Action {
	isByController := reason == workload.DeletedPodReason || reason == workload.CreatedPodReason || reason == workload.ScalingReason
	if isByController || recreationReason.MatchString(reason) {
		return ""
	}
	action := actionOnPod(reason, message)
	clause := firstClause(message)
	isStated := preemptsInClause.MatchString(clause) || evictsInClause.MatchString(clause) || endsInClause.MatchString(clause)
	if !isStated && !doneInReason.MatchString(wordsOf(reason)) {
		return ""
	}
	return action
}

func mentionsEviction(words string) bool {
	return evictionInReason.MatchString(words) && !doubtInReason.MatchString(words)
}

func evictedOrPreempted(words, clause string) Action {
	if strings.Contains(words, "preempt") || preemptsInClause.MatchString(clause) {
		return Preempted
	}
	return Evicted
}

// isFailure reports whether a reason begins or ends with a word for failure.
func isFailure(reason string) bool { return failureInReason.MatchString(wordsOf(reason)) }

// isCancellation reports whether a message calls off the taking of a pod.
func isCancellation(message string) bool { return cancelsInClause.MatchString(firstClause(message)) }

// actorInReason returns who a reason such as EvictedByVPA names, or "".
func actorInReason(reason string) string {
	match := actorOfReason.FindStringSubmatch(reason)
	if match == nil {
		return ""
	}
	return match[1]
}

func wordsOf(reason string) string {
	return strings.ToLower(strings.Join(wordOfReason.FindAllString(reason, -1), " "))
}

// firstClause returns the first clause of a message, in lower case and without the names of containers.
func firstClause(message string) string {
	message = strings.TrimPrefix(message, text.CombinedPrefix)
	clause := endOfClause.Split(strings.ToLower(message), 2)[0]
	return containerInClause.ReplaceAllString(clause, "${1}container")
}
