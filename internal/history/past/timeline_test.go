package past

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/history"
)

// answered is a scale whose response is in the log.
func answered(second int, uid string, version, n int) string {
	const response = `"responseObject":{"kind":"Scale","metadata":{"name":"web","uid":%q,"resourceVersion":"%d"},"spec":{"replicas":%d}},`
	return logged(second, "a", "patch", "/scale", fmt.Sprintf(response, uid, version, n))
}

// updated is a scale at level Request, of which only the objectRef has a UID.
func updated(second int, uid string, n int) string {
	event := logged(second, "a", "update", "/scale", sent(fmt.Sprintf(`{"spec":{"replicas":%d}}`, n)))
	return strings.Replace(event, `"namespace"`, `"uid":"`+uid+`","namespace"`, 1)
}

// listed is a controller's read, which says nothing of a count.
func listed(second int, uid string) string {
	event := logged(second, "system:serviceaccount:kube-system:deployment-controller", "list", "", "")
	return strings.Replace(event, `-controller"`, `-controller","uid":"`+uid+`"`, 1)
}

func onGKE(second int, project, location string, n int) string {
	return fmt.Sprintf(`{"insertId":"%[1]d","timestamp":"2030-01-01T00:00:%02[1]dZ","resource":{"labels":{"cluster_name":"prod","project_id":%q,"location":%q}},`+
		`"protoPayload":{"methodName":"io.k8s.apps.v1.deployments.scale.patch","resourceName":"apps/v1/namespaces/shop/deployments/web/scale","request":{"spec":{"replicas":%d}}}}`+"\n",
		second, project, location, n)
}

func onAKS(group, event string) string {
	const record = `{"resourceId":"/SUBSCRIPTIONS/S/RESOURCEGROUPS/%s/PROVIDERS/MICROSOFT.CONTAINERSERVICE/MANAGEDCLUSTERS/PROD","properties":{"log":%s}}` + "\n"
	return fmt.Sprintf(record, group, mustJSON(event, false))
}

// readFiles saves each log under its argument, which is FILE or CLUSTER=FILE, and reads them all.
func readFiles(t *testing.T, logs map[string]string) (*Past, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	var args []string
	for arg, log := range logs {
		file := arg[strings.Index(arg, "=")+1:]
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(log), 0o600); err != nil {
			t.Fatal(err)
		}
		args = append(args, arg)
	}
	slices.Sort(args)
	return OfAuditLog(t.Context(), AuditLog{Paths: args}, Query{})
}

// rows gives each change as "SECOND [CONTEXT] FROM>TO".
func rows(past *Past) string {
	var all []string
	for _, e := range past.Changes() {
		row := fmt.Sprintf("%d %s %s>%s", 60*e.Time.Minute()+e.Time.Second(), e.Context, history.Count(e.From), history.Count(e.To))
		all = append(all, strings.Join(strings.Fields(row), " "))
	}
	return strings.Join(all, ", ")
}

func TestLogsThatMayBeOfTwoClustersAreRefused(t *testing.T) {
	type logs = map[string]string
	east := scale(0, "a", 20) + scale(40, "a", 22)
	west := scale(20, "a", 4) + scale(60, "a", 5)
	for name, test := range map[string]struct {
		logs logs
		want string
	}{
		"two UIDs":                {logs{"east.log": answered(0, "e", 1, 20) + answered(40, "e", 3, 22), "west.log": answered(20, "w", 2, 4)}, "east.log and west.log hold the logs of several clusters, since deployment/web in namespace shop has two UIDs at once"},
		"two UIDs, merged":        {logs{"all.log": answered(0, "e", 1, 20) + answered(1, "w", 2, 4) + answered(2, "e", 3, 22)}, "two UIDs at once"},
		"two UIDs under one name": {logs{"prod=all.log": answered(0, "e", 1, 20) + answered(20, "w", 2, 4) + answered(40, "e", 3, 22)}, "two UIDs at once"},
		"two UIDs, no response":   {logs{"all.log": updated(0, "e", 20) + updated(20, "w", 4) + updated(40, "e", 22)}, "two UIDs at once"},
		"a version goes back":     {logs{"all.log": answered(0, "", 9001, 20) + answered(20, "", 101, 4)}, "resourceVersion of deployment/web in namespace shop goes back"},
		"two controllers":         {logs{"all.log": listed(0, "e") + scale(1, "a", 20) + listed(20, "w") + scale(21, "a", 4)}, "deployment-controller has two UIDs"},
		"two named controllers":   {logs{"prod=all.log": listed(0, "e") + listed(20, "w") + listed(40, "e")}, "deployment-controller has two UIDs"},
		"no UID":                  {logs{"east.log": east, "west.log": west}, "cannot tell whether east.log and west.log are logs of one cluster"},
		"no UID, concatenated":    {logs{"all.log": east + west}, "cannot tell whether all.log and all.log:3"},
		"no UID, one after other": {logs{"east/audit.log": east, "west/audit.log": scale(90, "a", 4)}, "cannot tell"},
		"no UID, as if rotated":   {logs{"audit-1.log": east, "audit-2.log": west}, "cannot tell"},
		"no UID, numbered names":  {logs{"audit-us-east-1.log": east, "audit-us-east-2.log": scale(90, "a", 4)}, "cannot tell"},
		"no body":                 {logs{"east.log": logged(0, "a", "patch", "/scale", ""), "west.log": logged(9, "b", "patch", "/scale", "")}, "cannot tell"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := readFiles(t, test.logs)
			got := fmt.Sprint(err)
			if !strings.Contains(got, test.want) || !strings.Contains(got, "--audit-log east=east.log") {
				t.Errorf("got %s; want %q and the way forward", got, test.want)
			}
		})
	}
}

func TestEachClusterHasOneTimeline(t *testing.T) {
	type logs = map[string]string
	deleted := logged(20, "a", "delete", "", sent(`{}`))
	created := logged(21, "a", "create", "", sent(`{"kind":"Deployment","metadata":{"name":"web"},"spec":{"replicas":2}}`))
	const oneTimeline = "0 ?>20, 20 20>4, 40 4>22"
	for name, test := range map[string]struct {
		logs          logs
		want, warning string
	}{
		"named by the user": {logs: logs{"east=a.log": scale(0, "a", 20) + scale(40, "a", 22), "west=b.log": scale(20, "a", 4)}, want: "0 east ?>20, 20 west ?>4, 40 east 20>22"},
		"given one name":    {logs: logs{"prod=a.log": scale(0, "a", 20) + scale(40, "a", 22), "prod=b.log": scale(20, "a", 4)}, want: "0 prod ?>20, 20 prod 20>4, 40 prod 4>22"},
		"GKE's namesakes": {
			logs: logs{"all.log": onGKE(1, "p", "east", 20) + onGKE(2, "p", "west", 3) + onGKE(2, "q", "west", 7) + onGKE(3, "p", "east", 21)},
			want: "1 p/east/prod ?>20, 2 p/west/prod ?>3, 2 q/west/prod ?>7, 3 p/east/prod 20>21",
		},
		"one on GKE":      {logs: logs{"a.log": onGKE(1, "p", "east", 20), "b.log": onGKE(2, "p", "east", 3)}, want: "1 prod ?>20, 2 prod 20>3"},
		"AKS's namesakes": {logs: logs{"all.log": onAKS("EAST", scale(0, "a", 20)) + onAKS("WEST", scale(9, "a", 4))}, want: "0 s/east/prod ?>20, 9 s/west/prod ?>4"},

		"API servers, by the workload's UID":  {logs: logs{"a.log": answered(0, "u", 1, 20) + answered(40, "u", 3, 22), "b.log": answered(20, "u", 2, 4)}, want: oneTimeline},
		"API servers, by an objectRef":        {logs: logs{"a.log": updated(0, "u", 20) + scale(40, "a", 22), "b.log": updated(20, "u", 4)}, want: oneTimeline},
		"API servers, by an account's UID":    {logs: logs{"a.log": listed(0, "c") + scale(0, "a", 20) + scale(40, "a", 22), "b.log": scale(20, "a", 4) + listed(30, "c")}, want: oneTimeline},
		"API servers, concatenated":           {logs: logs{"all.log": listed(0, "c") + scale(0, "a", 20) + scale(40, "a", 22) + scale(20, "a", 4) + listed(30, "c")}, want: oneTimeline},
		"API servers whose clocks differ":     {logs: logs{"a.log": answered(0, "u", 1, 20) + answered(40, "u", 2, 22), "b.log": answered(20, "u", 3, 4)}, want: "0 ?>20, 40 20>22, 40 22>4"},
		"rotated":                             {logs: logs{"audit-2030-01-01T00-00-10.000.log": scale(0, "a", 20), "audit.log.1.gz": zipped(scale(20, "a", 4)), "audit.log": scale(40, "a", 22)}, want: oneTimeline},
		"rotated by date":                     {logs: logs{"audit.log-20300101.gz": zipped(scale(0, "a", 20)), "audit.log-20300102": scale(20, "a", 4), "audit.log": scale(40, "a", 22)}, want: oneTimeline},
		"newest first":                        {logs: logs{"all.log": scale(40, "a", 22) + scale(20, "a", 4) + scale(0, "a", 20)}, want: oneTimeline},
		"excerpts that share an event":        {logs: logs{"a.log": scale(0, "a", 20) + scale(20, "a", 4), "b.log": scale(20, "a", 4) + scale(40, "a", 22)}, want: oneTimeline},
		"deleted and created":                 {logs: logs{"all.log": answered(0, "u", 1, 20) + deleted + created + answered(40, "v", 9, 3)}, want: "0 ?>20, 20 ?>?, 21 ?>2, 40 2>3"},
		"deleted in one file, made in a next": {logs: logs{"a.log": answered(0, "u", 1, 20) + deleted, "b.log": created + answered(40, "v", 9, 3)}, want: "0 ?>20, 20 ?>?, 21 ?>2, 40 2>3"},

		"replaced unseen": {
			logs: logs{"all.log": answered(0, "u", 1, 20) + scale(20, "a", 7) + answered(40, "v", 9, 3) + answered(50, "v", 10, 4)},
			want: "0 ?>20, 20 ?>7, 40 ?>3, 50 3>4", warning: "has another UID from 2030-01-01T00:00:40Z on",
		},
		"etcd was restored": {
			logs: logs{"prod=all.log": answered(0, "u", 900, 20) + answered(300, "u", 100, 4) + answered(310, "u", 101, 5)},
			want: "0 prod ?>20, 300 prod ?>4, 310 prod 4>5", warning: "has a lower resourceVersion from 2030-01-01T00:05:00Z on",
		},
	} {
		t.Run(name, func(t *testing.T) {
			past, err := readFiles(t, test.logs)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(test.want, rows(past)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			warnings := strings.Join(past.Partial, "; ")
			if !strings.Contains(warnings, test.warning) || test.warning == "" && warnings != "" {
				t.Errorf("got the warnings %q, want %q", warnings, test.warning)
			}
		})
	}
}

func TestALogWithNoUIDSaysThatItIsTakenForOneClusters(t *testing.T) {
	for log, want := range map[string]bool{
		scale(0, "a", 20) + scale(9, "a", 4):                  true,
		scale(0, "a", 20) + updated(9, "u", 4):                false,
		listed(0, "c") + scale(0, "a", 20) + scale(9, "a", 4): false,
	} {
		if got := readLog(t, log, Query{}).Assumptions; (len(got) > 0) != want {
			t.Errorf("got %q for:\n%s", got, log)
		}
	}
}

func TestAWriteThatChangesNothingMovesNoTime(t *testing.T) {
	const unchanged = `"responseObject":{"kind":"ServiceScale","metadata":{"name":"web","resourceVersion":"1"}},`
	asServiceScale := strings.NewReplacer(`"deployments"`, `"servicescales"`, `"apps"`, `"servicescale.dev"`)
	log := answered(10, "u", 5, 20) + asServiceScale.Replace(logged(600, "ci", "patch", "", unchanged))
	if got := rows(readLog(t, log, Query{})); got != "10 ?>20" {
		t.Errorf("got %s", got)
	}
}

func TestAPathMayHaveAnEqualsSign(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("day=1.log", []byte(scale(0, "a", 20)), 0o600); err != nil {
		t.Fatal(err)
	}
	for arg, want := range map[string]string{"day=1.log": "0 ?>20", "east=day=1.log": "0 east ?>20"} {
		past, err := OfAuditLog(t.Context(), AuditLog{Paths: []string{arg}}, Query{})
		if err != nil {
			t.Fatal(err)
		}
		if got := rows(past); got != want {
			t.Errorf("%s: got %s, want %s", arg, got, want)
		}
	}
}
