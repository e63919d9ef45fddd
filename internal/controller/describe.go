package controller

import "github.com/prometheus/client_golang/prometheus"

// DescribeMetrics sends the description of each metric, with no cluster, for the
// check that none is lost between releases.
func DescribeMetrics(out chan<- *prometheus.Desc) {
	newMetrics(&controller{}).registry.Describe(out)
}
