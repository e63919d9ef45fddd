package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// HowToSeparate is the advice for logs that are of several clusters.
const HowToSeparate = "keep each cluster's log in files of its own, and name the cluster of each, " +
	"as in --audit-log east=east.log --audit-log west=west.log"

const (
	serviceAccountPrefix = "system:serviceaccount:"
	// maxAccounts bounds the memory for ServiceAccounts.
	maxAccounts = 20_000
)

// controllerAccounts are made once in a cluster's life, so a second UID for one of them means a second
// cluster. A log has the user's UID at every audit level.
var controllerAccounts = []string{
	"system:serviceaccount:kube-system:deployment-controller",
	"system:serviceaccount:kube-system:replicaset-controller",
	"system:serviceaccount:kube-system:replication-controller",
	"system:serviceaccount:kube-system:statefulset-controller",
	"system:serviceaccount:kube-system:horizontal-pod-autoscaler",
	"system:serviceaccount:kube-system:generic-garbage-collector",
}

// account is a user of one cluster.
type account struct {
	cluster cluster
	user
}

// identifiesCluster reports whether the account is a ServiceAccount with a UID, which
// no two clusters share. Other users may have the same UID in every cluster.
func (a account) identifiesCluster() bool {
	return a.UID != "" && strings.HasPrefix(a.Username, serviceAccountPrefix)
}

func (a account) isController() bool { return slices.Contains(controllerAccounts, a.Username) }

// activity is when an account made requests, and where the first of them is logged.
type activity struct {
	period
	source *Source
}

// noteAccount records that an account made a request, and joins the Sources in which one ServiceAccount appears.
func (c *collector) noteAccount(requester account, at time.Time, source *Source) {
	isTooLongToKeep := len(requester.Username)+len(requester.UID) > 2*maxField
	if !requester.identifiesCluster() || isTooLongToKeep {
		return
	}
	if known := c.accounts[requester]; known != nil {
		known.include(at)
		source.join(known.source)
		return
	}
	if len(c.accounts) >= maxAccounts {
		return
	}
	c.accounts[requester] = &activity{period: instant(at), source: source}
	if requester.isController() {
		c.log.HasControllers = true
	}
}

// checkControllers fails if a controller has two UIDs in what is taken for one cluster. A cluster
// that has a name may have been built again, so there it fails only if the two UIDs overlap in time.
func checkControllers(activities map[account]*activity) error {
	type controller struct {
		cluster  cluster
		username string
	}
	byFirstRequest := func(a, b account) int { return activities[a].first.Compare(activities[b].first) }
	previous := map[controller]*activity{}
	for _, current := range slices.SortedFunc(maps.Keys(activities), byFirstRequest) {
		if !current.isController() {
			continue
		}
		key := controller{cluster: current.cluster, username: current.Username}
		earlier, later := previous[key], activities[current]
		previous[key] = later
		if earlier == nil {
			continue
		}
		isClusterNamed := current.cluster != cluster{}
		wasRebuilt := isClusterNamed && earlier.last.Before(later.first)
		if !wasRebuilt {
			return fmt.Errorf("%s the logs of several clusters, since %s has two UIDs; %s",
				FilesHold(earlier.source, later.source), current.Username, HowToSeparate)
		}
	}
	return nil
}
