package past

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

func TestEvictionsInAnAuditLog(t *testing.T) {
	line := func(minute int, objectRef string, code int, body string) string {
		return fmt.Sprintf(`{"kind":"Event","auditID":"id-%d","stage":"ResponseComplete","verb":"create","user":{"username":"ana"},`+
			`"userAgent":"kubectl/v1","objectRef":{%s},"responseStatus":{"code":%d},%s"stageTimestamp":"2030-01-01T00:%02[1]d:00Z"}`+"\n",
			minute, objectRef, code, body)
	}
	of := func(pod string) string {
		return `"resource":"pods","namespace":"shop","name":"` + pod + `","subresource":"eviction"`
	}
	const sent, dryRun = `"requestObject":{"kind":"Eviction"},`, `"requestObject":{"deleteOptions":{"dryRun":["All"]}},`
	evict := func(minute int, pod string) string { return line(minute, of(pod), 201, sent) }
	const pod = "web-5c4c95c958-x2k9p"
	const byAna = " evicted by ana with kubectl"
	const ofWeb, ofDB = "deployment/web: pod " + pod + byAna, "statefulset/db: pod db-0" + byAna
	rollout := line(0, `"resource":"rollouts","namespace":"shop","name":"web","apiGroup":"argoproj.io"`, 201, "")
	for name, test := range map[string]struct {
		log   string
		query Query
		want  []string
	}{
		"a pod counts once":       {log: evict(1, pod) + evict(9, pod), want: []string{ofWeb}},
		"a pod and its successor": {log: evict(1, "db-0") + evict(9, "db-0"), want: []string{ofDB, ofDB}},
		"a budget refuses":        {log: line(1, of(pod), 429, sent)},
		"a dry run":               {log: line(1, of(pod), 201, dryRun)},
		"no body":                 {log: line(1, of(pod), 201, ""), want: []string{ofWeb + " (possibly a dry run)"}},
		"perhaps a DaemonSet's":   {log: evict(1, "agent-x2k9p")},
		"the log shows the kind":  {log: rollout + evict(1, pod), want: []string{"rollout/web: pod " + pod + byAna}},
		"only the named workload": {evict(1, pod) + evict(2, "db-0"), Query{Names: []snapshot.Name{{Name: "db"}}}, []string{ofDB}},
		"only within the window":  {evict(1, pod) + evict(9, "db-0"), Query{Window: time.Minute}, []string{ofDB}},
	} {
		t.Run(name, func(t *testing.T) {
			past, err := OfAuditLog(t.Context(), AuditLog{Paths: []string{"-"}, Stdin: strings.NewReader(test.log), Evictions: true}, test.query)
			if err != nil || len(past.Unmatched) > 0 {
				t.Fatal(err, past)
			}
			var got []string
			for _, e := range past.Disruptions {
				got = append(got, e.Key().String()+": "+render.DescribeChange(e))
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
