package unready

import (
	"regexp"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// The kubelet passes on what probes, lifecycle hooks, the runtime and volume plugins
// print, and that may hold anything. A diagnosis without container output keeps a
// message only if its reason is listed here, so an unknown reason is safe too.

// leftOut stands in for such a message.
const leftOut = "its message is left out; describe the pod to read it"

// reasonsWithoutOutput are those of waiting containers and Events whose
// messages are about the pod's spec or its image, and hold no output of a volume or network plugin.
var reasonsWithoutOutput = []string{
	"CreateContainerConfigError", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError", "RegistryUnavailable",
}

var (
	// missingVolumeSource matches the one message of a FailedMount that has no volume plugin's output.
	missingVolumeSource = regexp.MustCompile(`^(MountVolume\.SetUp failed for volume "[\w.-]+" : )?(secret|configmap) "[\w.-]+" not found$`)
	// probeResult matches as much of a probe's message as is the kubelet's own.
	probeResult = regexp.MustCompile(`^\w+( probe \w+)?(: HTTP probe failed with statuscode: \d{3}\b)?`)
	// probeFailures are Go's words for a probe that got no answer.
	probeFailures = []string{"connection refused", "context deadline exceeded", "i/o timeout"}
)

// quote returns a message of the kubelet's, or leftOut if the message may hold output and output is omitted.
func (p *unreadyPod) quote(reason, message string) string {
	hasNoOutput := message == "" || slices.Contains(reasonsWithoutOutput, reason) || missingVolumeSource.MatchString(message)
	if hasNoOutput || !p.omitsOutput {
		return message
	}
	return leftOut
}

// quoteProbe returns the message of an Unhealthy Event. If output is omitted, it keeps only which probe failed, and how.
func (p *unreadyPod) quoteProbe(probe *workload.Event) string {
	if !p.omitsOutput {
		return probe.Message
	}
	result := probeResult.FindString(probe.Message)
	if result == probe.Message {
		return result
	}
	for _, failure := range probeFailures {
		if strings.Contains(probe.Message, failure) {
			return result + ": " + failure
		}
	}
	return result + "; " + leftOut
}
