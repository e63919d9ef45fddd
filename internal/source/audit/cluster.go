package audit

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// cluster is where an event comes from. It is zero if neither the log nor the user says.
type cluster struct {
	name string
	// fullName tells namesakes apart.
	fullName string
}

// gkeCluster takes the labels of a k8s_cluster resource.
func gkeCluster(labels map[string]string) cluster {
	name := labels["cluster_name"]
	return cluster{name: kept(name), fullName: kept(path.Join(labels["project_id"], labels["location"], name))}
}

// aksCluster takes a resource ID, whose letter case Azure varies:
// /subscriptions/ID/resourceGroups/GROUP/providers/Microsoft.ContainerService/managedClusters/NAME.
func aksCluster(resourceID string) cluster {
	parts := strings.Split(strings.ToLower(resourceID), "/")
	if len(parts) != 9 {
		return cluster{}
	}
	subscription, group, name := parts[2], parts[4], parts[8]
	return cluster{name: kept(name), fullName: kept(path.Join(subscription, group, name))}
}

// contextsOf gives each cluster its name, or its full name if another has the same.
func contextsOf(clusters map[cluster]bool) map[cluster]string {
	namesakes := map[string]int{}
	for c := range clusters {
		namesakes[c.name]++
	}
	contexts := map[cluster]string{}
	for c := range clusters {
		contexts[c] = c.name
		if namesakes[c.name] > 1 {
			contexts[c] = c.fullName
		}
	}
	return contexts
}

// HowToSeparate is the way forward for logs that are of several clusters.
const HowToSeparate = "keep each cluster's log in files of its own, and name the cluster of each, as in --audit-log east=east.log --audit-log west=west.log"

// controllerAccounts are made once in a cluster's life, so a second UID means a second
// cluster. Every level of a log has that UID.
var controllerAccounts = []string{
	"system:serviceaccount:kube-system:deployment-controller",
	"system:serviceaccount:kube-system:replicaset-controller",
	"system:serviceaccount:kube-system:replication-controller",
	"system:serviceaccount:kube-system:statefulset-controller",
	"system:serviceaccount:kube-system:horizontal-pod-autoscaler",
	"system:serviceaccount:kube-system:generic-garbage-collector",
}

// account is a ServiceAccount.
type account struct {
	cluster cluster
	user
}

// activity is when an account made requests, and where the first of them is logged.
type activity struct {
	first, last time.Time
	source      *Source
}

func (a *activity) include(at time.Time) {
	if at.Before(a.first) {
		a.first = at
	}
	if at.After(a.last) {
		a.last = at
	}
}

// checkControllers fails if a controller has two UIDs in what is taken for one cluster.
// A cluster that has a name may have been built again, so there the two must overlap in time.
func checkControllers(activities map[account]*activity) error {
	accounts := slices.SortedFunc(maps.Keys(activities), func(a, b account) int { return activities[a].first.Compare(activities[b].first) })
	type controller struct {
		cluster  cluster
		username string
	}
	previous := map[controller]*activity{}
	for _, a := range accounts {
		if !slices.Contains(controllerAccounts, a.Username) {
			continue
		}
		key := controller{a.cluster, a.Username}
		earlier, later := previous[key], activities[a]
		previous[key] = later
		if earlier == nil {
			continue
		}
		wasRebuilt := a.cluster != cluster{} && earlier.last.Before(later.first)
		if !wasRebuilt {
			return fmt.Errorf("%s the logs of several clusters, since %s has two UIDs; %s", Hold(earlier.source, later.source), a.Username, HowToSeparate)
		}
	}
	return nil
}
