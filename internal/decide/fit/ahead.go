package fit

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/placement"
)

// letAhead lets the Pending pods whose turn comes before a pod's take their room on the newest node, and returns them.
func (r *reliever) letAhead(pod *placement.Pod, own sets.Set[*placement.Pod]) []*placement.Pod {
	if r.line == nil {
		return nil
	}
	return r.line.LetAhead(pod, own)
}

// describeAhead says how many of a member's new nodes are needed only because other pods get them first, or returns "".
func (r *reliever) describeAhead(m *member, result *relief) string {
	if len(result.ahead) == 0 {
		return ""
	}
	more := len(result.added) - r.nodesNeededAlone(m)
	if more <= 0 {
		return ""
	}
	const format = "that is %d more than they would need alone, since the scheduler first places %s from its queue"
	return fmt.Sprintf(format, more, r.describePods(result.ahead))
}

// nodesNeededAlone returns how many nodes a member would need if no other pod took room on them.
// Nodes cannot be taken out of a trial, so it runs the same one again.
func (r *reliever) nodesNeededAlone(m *member) int {
	if r.neededAlone != nil {
		return r.neededAlone[m]
	}
	const keepsLostNodes = false
	again := r.newTrial(r.number, keepsLostNodes)
	again.run()
	alone := newReliever(again)
	alone.line = nil
	r.neededAlone = map[*member]int{}
	for _, j := range again.judgeAll() {
		before := len(alone.added)
		j.relieve(alone)
		r.neededAlone[j.member] = len(alone.added) - before
	}
	return r.neededAlone[m]
}
