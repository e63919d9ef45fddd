package disruption

import (
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// maxActors is how many actors a summary describes.
const maxActors = 3

// Verb returns the action as a word in a sentence.
func (a Action) Verb() string { return strings.ToLower(string(a)) }

// Actor says who acted, such as "by karpenter", or that this is not known.
func (d Disruption) Actor() string {
	switch {
	case d.By != "":
		return "by " + d.By
	case d.Reason == byEvictionAPI:
		return "through the Eviction API, as in a drain"
	}
	return "by an unnamed component"
}

// Grounds quotes the reason and the message. It leaves out what only repeats the rest, and may then be empty.
func (d Disruption) Grounds() string {
	if d.Reason == byEvictionAPI {
		return ""
	}
	message := text.Quote(d.Message)
	if d.Reason == "" || d.Reason == string(d.Action) {
		return message
	}
	return strings.TrimSuffix(d.Reason+": "+message, ": ")
}

// Summarize says who took how many of a workload's pods away, the latest actor first, and what would prevent more.
// The disruptions are oldest first, and there is at least one.
func Summarize(recent []Disruption, replicas int32) string {
	groups := groupByActor(recent)
	var sentences []string
	others := 0
	for i, group := range groups {
		if i < maxActors {
			sentences = append(sentences, describeGroup(group))
		} else {
			others += len(group)
		}
	}
	if others > 0 {
		sentences = append(sentences, "others took "+text.Count(others, "more pod"))
	}
	sentences[0] = "in the last hour, " + sentences[0]
	return text.Sentences(append(sentences, advice(groups[0][0], replicas)...)...)
}

// groupByActor returns the disruptions that share an actor and an action. Groups and their members are latest first.
func groupByActor(all []Disruption) [][]Disruption {
	var groups [][]Disruption
	for _, d := range slices.Backward(all) {
		i := slices.IndexFunc(groups, func(group []Disruption) bool { return group[0].Actor() == d.Actor() && group[0].Action == d.Action })
		if i < 0 {
			groups = append(groups, []Disruption{d})
		} else {
			groups[i] = append(groups[i], d)
		}
	}
	return groups
}

// describeGroup counts a group's pods, and quotes the grounds for the latest.
func describeGroup(group []Disruption) string {
	latest := group[0]
	subject := latest.Subject() + " was"
	if len(group) > 1 {
		subject = text.Count(len(group), "pod") + " were"
	}
	sentence := fmt.Sprintf("%s %s %s", subject, latest.Action.Verb(), latest.Actor())
	if len(group) > 1 && latest.Pod != "" {
		sentence += ", most recently " + latest.Subject()
	}
	if grounds := latest.Grounds(); grounds != "" {
		sentence += " (" + grounds + ")"
	}
	return sentence
}

// Subject names the pod and its node, as far as they are known.
func (d Disruption) Subject() string {
	switch {
	case d.Pod == "":
		return "a pod"
	case d.Node == "":
		return "pod " + d.Pod
	}
	return "pod " + d.Pod + " on node " + d.Node
}
