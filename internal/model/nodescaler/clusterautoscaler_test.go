package nodescaler

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const stamp = "2030-01-31 19:00:00.25 +0100 CET"

var stampTime = time.Date(2030, 1, 31, 18, 0, 0, 250_000_000, time.UTC)

// group is a node group for a test to write in either format.
type group struct {
	health, scaleUp                                   string
	ready, unready, longUnregistered, target, maxSize int
}

func yamlStatus(clusterHealth string, groups ...group) string {
	const head = `time: %s
autoscalerStatus: Running
clusterWide:
  health:
    status: %s
    lastProbeTime: "2030-01-31T18:00:00Z"
  scaleUp:
    status: NoActivity
nodeGroups:
`
	const item = `- name: workers-%d
  health:
    status: %s
    nodeCounts:
      registered:
        ready: %d
        unready:
          total: %d
          resourceUnready: 0
      longUnregistered: %d
    cloudProviderTarget: %d
    minSize: 0
    maxSize: %d
  scaleUp:
    status: %s
  scaleDown:
    status: NoCandidates
`
	return writeStatus(head, item, clusterHealth, groups)
}

func textStatus(clusterHealth string, groups ...group) string {
	const head = `Cluster-autoscaler status at %s:
Cluster-wide:
  Health:      %s (ready=7 unready=0 (resourceUnready=0) notStarted=0 longNotStarted=0 registered=7 longUnregistered=0)
               LastProbeTime:      2030-01-31 18:00:00.1 +0000 UTC m=+90.5
  ScaleUp:     NoActivity (ready=7 registered=7)

NodeGroups:
`
	const item = `  Name:        https://cloud.example/groups/workers-%d
  Health:      %s (ready=%d unready=%d (resourceUnready=0) notStarted=0 longNotStarted=0 registered=7 longUnregistered=%d cloudProviderTarget=%d (minSize=0, maxSize=%d))
               LastTransitionTime: 0001-01-01 00:00:00 +0000 UTC
  ScaleUp:     %s (ready=7 cloudProviderTarget=7)
  ScaleDown:   NoCandidates (candidates=0)

`
	return writeStatus(head, item, clusterHealth, groups)
}

func writeStatus(head, item, clusterHealth string, groups []group) string {
	status := fmt.Appendf(nil, head, stamp, clusterHealth)
	for i, g := range groups {
		status = fmt.Appendf(status, item, i, g.health, g.ready, g.unready, g.longUnregistered, g.target, g.maxSize, g.scaleUp)
	}
	return string(status)
}

var (
	formats = map[string]func(string, ...group) string{"yaml": yamlStatus, "text": textStatus}

	roomy     = group{health: healthy, scaleUp: "NoActivity", ready: 3, target: 3, maxSize: 10}
	full      = group{health: healthy, scaleUp: "NoActivity", ready: 4, target: 4, maxSize: 4}
	backedOff = group{health: healthy, scaleUp: backoff, ready: 1, target: 3, maxSize: 20}
	sick      = group{health: unhealthy, scaleUp: unhealthy, ready: 1, target: 9, maxSize: 20}
)

func checkStatus(t *testing.T, status string, want ClusterAutoscaler) {
	t.Helper()
	got, err := ParseStatus(status)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, *got); diff != "" {
		t.Error(diff)
	}
}

func TestBothFormatsSayTheSame(t *testing.T) {
	tests := []struct {
		name, health     string
		groups           []group
		headroom, coming int
		whyNot           string
	}{
		{"headroom adds up", healthy, []group{roomy, full, roomy}, 14, 0, ""},
		{"stopped groups add nothing", healthy, []group{backedOff, roomy, sick}, 7, 0, ""},
		{"an empty group", healthy, []group{{health: healthy, scaleUp: "NoActivity", maxSize: 5}}, 5, 0, ""},
		{"a group above its maximum", healthy, []group{roomy, {health: healthy, scaleUp: "NoActivity", ready: 7, target: 6, maxSize: 4}}, 7, 0, ""},
		{"growing to the maximum", healthy, []group{{health: healthy, scaleUp: "InProgress", ready: 2, target: 5, maxSize: 5}}, 0, 3, ""},
		{"broken nodes are not coming", healthy, []group{{health: healthy, scaleUp: "InProgress", ready: 2, unready: 1, longUnregistered: 2, target: 6, maxSize: 8}}, 2, 1, ""},
		{"all full", healthy, []group{full, full}, 0, 0, "has every node group at its maximum"},
		{"backoff", healthy, []group{full, backedOff}, 0, 0, "has room only in node groups that are in backoff after a failed scale-up"},
		{"an unhealthy group", healthy, []group{full, sick}, 0, 0, "has room only in node groups that are unhealthy"},
		{"both", healthy, []group{backedOff, sick}, 0, 0, "has room only in node groups that are unhealthy or in backoff"},
		{"no groups", healthy, nil, 0, 0, "has no node group"},
		{"an unhealthy cluster", unhealthy, []group{roomy}, 7, 0, "has stopped, because too many nodes are not ready"},
	}
	for _, test := range tests {
		for format, write := range formats {
			t.Run(test.name+"/"+format, func(t *testing.T) {
				want := ClusterAutoscaler{Time: stampTime, Headroom: test.headroom, Coming: test.coming, WhyNot: test.whyNot}
				checkStatus(t, write(test.health, test.groups...), want)
			})
		}
	}
}

func TestFormsOfOneFormat(t *testing.T) {
	const noReadyNodes = "is still initializing (Cluster has no ready nodes)"
	growing := group{health: healthy, scaleUp: "InProgress", ready: 2, target: 5, maxSize: 5}
	tests := []struct {
		name, status string
		want         ClusterAutoscaler
	}{
		{"initializing without a time", "autoscalerStatus: Initializing\nclusterWide: {}\n", ClusterAutoscaler{WhyNot: "is still initializing"}},
		{"initializing as text", textHeading + stamp + ":\nInitializing", ClusterAutoscaler{Time: stampTime, WhyNot: "is still initializing"}},
		{"no ready nodes", "autoscalerStatus: Initializing\nmessage: Cluster has no ready nodes.\n", ClusterAutoscaler{WhyNot: noReadyNodes}},
		{"no ready nodes as text", textHeading + stamp + ":\nCluster has no ready nodes.", ClusterAutoscaler{Time: stampTime, WhyNot: noReadyNodes}},
		{"suspended nodes", strings.Replace(yamlStatus(healthy, growing), "ready: 2", "ready: 2\n        suspended: 2", 1), ClusterAutoscaler{Time: stampTime, Coming: 1}},
		{"nodes that never started", strings.ReplaceAll(textStatus(healthy, growing), "longNotStarted=0", "longNotStarted=2"), ClusterAutoscaler{Time: stampTime, Coming: 1}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) { checkStatus(t, test.status, test.want) })
	}
}

func TestUnreadableStatusNamesTheCause(t *testing.T) {
	cutAfter := func(status, last string) string { return status[:strings.LastIndex(status, last)+len(last)] }
	asYAML := yamlStatus(healthy, roomy, backedOff)
	asText := textStatus(healthy, roomy, backedOff)
	tests := []struct{ name, status, want string }{
		{"empty", " \n", "is empty"},
		{"prose", "all is well", "neither cluster-autoscaler's YAML nor its text"},
		{"other YAML", "nodes: 3", "autoscalerStatus is neither"},
		{"no conditions", "autoscalerStatus: Running", "no known cluster-wide health status"},
		{"YAML cut before the target", cutAfter(asYAML, "longUnregistered: 0"), "node group 2 has no known cloudProviderTarget"},
		{"YAML cut in a number", cutAfter(asYAML, "maxSize: 2"), "node group 2 has no known scale-up status"},
		{"YAML cut in a status", cutAfter(asYAML, "status: Back"), "node group 2 has no known scale-up status"},
		{"text cut in the heading", cutAfter(asText, "status at 2030"), "only its heading"},
		{"text cut before the maximum", cutAfter(asText, "minSize=0"), "node group 2 has no known maxSize"},
		{"text cut in a number", cutAfter(asText, "maxSize=2"), "node group 2 has no known scale-up status"},
		{"a size out of range", strings.Replace(asText, "maxSize=10", "maxSize=99999999999", 1), "node group 1 has no known maxSize"},
		{"other text", textHeading + stamp + ":\nall is well", "no known cluster-wide health status"},
		{"another form of time", strings.Replace(asYAML, stamp, "yesterday", 1), `the time "yesterday"`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := ParseStatus(test.status)
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got error %v, want one with %q", err, test.want)
			}
		})
	}
}

func FuzzParseStatus(f *testing.F) {
	f.Add(yamlStatus(healthy, roomy, backedOff, sick))
	f.Add(textStatus(healthy, roomy, backedOff, sick))
	f.Add("autoscalerStatus: Initializing\nmessage: Cluster has no nodes.\n")
	f.Fuzz(func(t *testing.T, status string) {
		got, err := ParseStatus(status)
		if err != nil {
			return
		}
		if got.Headroom < 0 || got.Coming < 0 {
			t.Errorf("a count is negative: %+v", got)
		}
		if got.Headroom+got.Coming == 0 && got.WhyNot == "" {
			t.Error("it adds no node, and gives no reason")
		}
	})
}
