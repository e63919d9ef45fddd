package disruption

import "testing"

func TestWhatAnEventSaysOfItsPod(t *testing.T) {
	for name, test := range map[string]struct {
		reason, message string
		want            Action
	}{
		"the scheduler":             {"Preempted", "Preempted by pod 5f1c on node a", Preempted},
		"the kubelet, for pressure": {"Evicted", "The node was low on resource: memory. Container app was using 2Gi.", Evicted},
		"the kubelet, to admit":     {"Preempting", "Preempted in order to admit critical pod", Preempted},
		"the kubelet, on shutdown":  {"Terminated", "Pod was terminated in response to imminent node shutdown.", Deleted},
		"the taint manager":         {"TaintManagerEviction", "Marking for deletion Pod shop/web-0", Evicted},
		"the old node controller":   {"NodeControllerEviction", "Marking for deletion Pod web-0 from Node a", Evicted},
		"Cluster Autoscaler":        {"ScaleDown", "deleting pod for node scale down", Evicted},
		"an old descheduler":        {"Descheduled", "pod evicted by sigs.k8s.io/deschedulerLowNodeUtilization", Evicted},
		"a descheduler's strategy":  {"RemoveFailedPods", "pod evicted from a node by sigs.k8s.io/descheduler", Evicted},
		"a newer descheduler":       {"NotSet", "pod eviction from a node by sigs.k8s.io/descheduler", Evicted},
		"VPA":                       {"EvictedByVPA", "Pod was evicted by VPA Updater to apply resource recommendation.", Evicted},
		"Karpenter":                 {"Evicted", "Evicted pod: Underutilized", Evicted},
		"Karpenter, by force":       {"Disrupted", "Deleting the pod to accommodate the terminationTime 12:00 of the node.", Deleted},
		"a termination handler":     {"PodEviction", "Pod evicted due to node drain (node a)", Evicted},
		"Kueue":                     {"Stopped", "Preempted to accommodate a workload (UID: 5f1c) due to prioritization", Preempted},
		"Kueue, after a timeout":    {"Stopped", "Exceeded the PodsReady timeout shop/web", Deleted},
		"chaoskube":                 {"Killing", "Pod was terminated by chaoskube to introduce chaos.", Deleted},
		"a bare verb":               {"Evict", "Pod is evicted, because of reclaim", Evicted},
		"grounds with a denial":     {"Rebalance", "Evicting pod web-0 because its node is not ready", Evicted},
		"an outcome with a denial":  {"Evicted", "The node is not healthy", Evicted},
		"a name with a denial":      {"Rebalance", "Deleted pod no-wait-0 for balance", Deleted},
		"combined Events":           {"Rebalance", "(combined from similar events): evicted pod web-0", Evicted},

		"a container's name":       {"Started", "Started container preempted-notifier", ""},
		"a container's whole name": {"Killing", "Stopping container evicted", ""},
		"a node's name":            {"Scheduled", "Successfully assigned shop/web-0 to preempted-pool-1", ""},
		"a pod's name":             {"Synced", "Pod deleted-items-0 is in sync", ""},
		"a deletion called off":    {"TaintManagerEviction", "Cancelling deletion of Pod shop/web-0", ""},
		"a blocked disruption":     {"DisruptionBlocked", "Cannot disrupt Node: pod has a do-not-disrupt annotation", ""},
		"a failed scale-down":      {"ScaleDownFailed", "failed to delete pod for ScaleDown", ""},
		"a failed eviction":        {"EvictionFailed", "pod eviction from a node by sigs.k8s.io/descheduler failed: limit exceeded", ""},
		"a failure in the message": {"PodEviction", "Couldn't evict the pod", ""},
		"an eviction to come":      {"EvictionScheduled", "At 12:00", ""},
		"a warning":                {"Maintenance", "This pod will be evicted at 12:00", ""},
		"a dry run":                {"Rebalance", "[dry-run] evicted pod web-0", ""},
		"an exemption":             {"DoNotEvict", "Pod is exempt", ""},
		"no room":                  {"FailedScheduling", "0/3 nodes are available: preemption: No preemption victims found", ""},
		"a deleted pod's turn":     {"FailedScheduling", "skip schedule deleting pod: shop/web-0", ""},
		"any stop of a container":  {"Killing", "Stopping container app", ""},
		"a failed liveness probe":  {"Killing", "Container app failed liveness probe, will be restarted", ""},
		"a probe's output":         {"Unhealthy", "Readiness probe failed: evicted 3 keys", ""},
		"a new sandbox":            {"SandboxChanged", "Pod sandbox changed, it will be killed and re-created.", ""},
		"a resize in place":        {"InPlaceResizedByVPA", "Pod was resized in place by VPA Updater.", ""},
		"a container's OOM":        {"OOMKilled", "Container app was killed", ""},
		"something of the pod's":   {"DeletedInterface", "Deleted pod interface eth1", ""},
		"a node that is not ready": {"NodeNotReady", "Node is not ready", ""},
		"nothing":                  {"", "", ""},
	} {
		if got := actionOnPod(test.reason, test.message); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestWhatAnEventSaysOfAWorkloadsPods(t *testing.T) {
	for name, test := range map[string]struct {
		reason, message string
		want            Action
	}{
		"an eviction":           {"EvictedPod", "Updater evicted Pod web-0 to apply a recommendation.", Evicted},
		"only in the reason":    {"PodPreempted", "Spot capacity was reclaimed", Preempted},
		"a chaos tool":          {"ChaosInjected", "Killed pod web-0", Deleted},
		"its own scale-down":    {"SuccessfulDelete", "Deleted pod: web-7d9-x2k9p", ""},
		"a StatefulSet's":       {"RecreatingFailedPod", "StatefulSet shop/web is recreating failed Pod web-0", ""},
		"one that has ended":    {"RecreatingTerminatedPod", "StatefulSet shop/web is recreating terminated Pod web-0", ""},
		"something else's end":  {"Deleted", "Deleted service web", ""},
		"a policy on evictions": {"EvictionPolicyUpdated", "The policy is now strict", ""},
	} {
		if got := actionOnPodOfWorkload(test.reason, test.message); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
