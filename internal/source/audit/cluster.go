package audit

import (
	"path"
	"strings"
)

// cluster is where an event comes from. It is zero if neither the log nor the user says.
type cluster struct {
	name string
	// fullName tells apart clusters that have the same name.
	fullName string
}

// gkeCluster returns the cluster that the labels of a k8s_cluster resource name.
func gkeCluster(labels map[string]string) cluster {
	name := labels["cluster_name"]
	fullName := path.Join(labels["project_id"], labels["location"], name)
	return cluster{name: intern(name), fullName: intern(fullName)}
}

// aksCluster returns the cluster that a resource ID names, in lower case, since Azure varies the case:
// /subscriptions/ID/resourceGroups/GROUP/providers/Microsoft.ContainerService/managedClusters/NAME.
func aksCluster(resourceID string) cluster {
	parts := strings.Split(strings.ToLower(resourceID), "/")
	if len(parts) != 9 {
		return cluster{}
	}
	subscription := parts[2]
	group := parts[4]
	name := parts[8]
	return cluster{name: intern(name), fullName: intern(path.Join(subscription, group, name))}
}

// contextsOf gives each cluster its name, or its full name if another cluster has the same name.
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
