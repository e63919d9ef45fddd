package main

import (
	"fmt"
	"regexp"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/servicescale/kubectl-servicescale/internal/controller"
)

// metricLines returns "name{label,label}" for each metric of the controller.
func metricLines() ([]string, error) {
	descriptions := make(chan *prometheus.Desc)
	go func() {
		defer close(descriptions)
		controller.DescribeMetrics(descriptions)
	}()
	// A description shows its name and labels only as text.
	pattern := regexp.MustCompile(`fqName: "(\w+)".*variableLabels: (\{[^}]*\})`)
	var lines []string
	for description := range descriptions {
		parts := pattern.FindStringSubmatch(description.String())
		if parts == nil {
			return nil, fmt.Errorf("cannot find a name and labels in %s", description)
		}
		name, labels := parts[1], parts[2]
		lines = append(lines, name+labels)
	}
	return lines, nil
}
