package past

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/source/audit"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

const auditCases = "../../../testdata/cases/audit/"

func contentOf(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(auditCases + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func onStdin(log string) AuditLog {
	return AuditLog{Paths: []string{"-"}, Stdin: strings.NewReader(log), Readiness: true}
}

func readLog(t *testing.T, log string, q Query) *Past {
	t.Helper()
	past, err := OfAuditLog(t.Context(), onStdin(log), q)
	if err != nil {
		t.Fatal(err)
	}
	return past
}

func described(past *Past) (lines []string) {
	for _, e := range past.Changes() {
		lines = append(lines, render.DescribeChange(e))
	}
	return lines
}

func TestAuditCases(t *testing.T) {
	type event struct {
		AuditID, Name, User, As, LooksLike string
		To, TrueFrom                       *int32
		Possibility                        bool
	}
	var expected map[string]json.RawMessage
	if err := json.Unmarshal([]byte(contentOf(t, "expected.json")), &expected); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"metadata.jsonl", "request.jsonl", "requestresponse.jsonl"} {
		var want struct{ Changes, Unchanged, Deletes []event }
		if err := json.Unmarshal(expected[name], &want); err != nil || len(want.Changes) == 0 {
			t.Fatal(name, err)
		}
		hasBodies := name != "metadata.jsonl"
		var changes, deletes []event
		for _, e := range readLog(t, contentOf(t, name), Query{}).Changes() {
			got := event{AuditID: e.AuditID, Name: e.Target.Name, User: e.Writer.User, As: e.Writer.Impersonated, To: e.To, TrueFrom: e.From, Possibility: e.Possible}
			// Without bodies, a write that changed nothing cannot be told from one that did.
			isExcused := !hasBodies && slices.ContainsFunc(want.Unchanged, func(u event) bool { return u.AuditID == e.AuditID && e.Possible == (u.LooksLike == "possibility") })
			switch {
			case e.Type == history.TypeDeleted:
				deletes = append(deletes, event{AuditID: got.AuditID, Name: got.Name, User: got.User})
			case e.Type != history.TypeIntent && !isExcused:
				changes = append(changes, got)
			}
		}
		for i := range want.Changes {
			if !hasBodies {
				want.Changes[i].TrueFrom = nil
			}
		}
		if diff := cmp.Diff(want.Changes, changes) + cmp.Diff(want.Deletes, deletes); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestSkimmingForANameLosesNothingOfIt(t *testing.T) {
	asServiceScale := strings.NewReplacer(`"deployments"`, `"servicescales"`, `"apps"`, `"servicescale.dev"`, "web", "sizing", "TARGET", "web")
	const created = `{"kind":"ServiceScale","metadata":{"name":"web"},"spec":{"targetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"TARGET"},"intents":{"a":{"replicas":2}}}}`
	logs := map[string]string{
		"a ServiceScale of another name": asServiceScale.Replace(logged(1, "ci", "create", "", sent(created)) + logged(2, "ci", "patch", "", sent(`{"spec":{"intents":{"b":{"atLeast":9}}}}`))),
	}
	for _, name := range []string{"metadata.jsonl", "request.jsonl", "requestresponse.jsonl"} {
		logs[name] = contentOf(t, name)
	}
	for name, log := range logs {
		// Only a line that opens as the API server's do is skimmed.
		unskimmed := strings.ReplaceAll(log, `{"kind":"Event",`, `{ "kind":"Event",`)
		changes := readLog(t, unskimmed, Query{}).Changes()
		if len(changes) == 0 {
			t.Fatalf("%s has no changes", name)
		}
		for _, e := range slices.CompactFunc(changes, func(a, b *history.Entry) bool { return a.Target == b.Target }) {
			q := Query{Names: []snapshot.Name{{Name: e.Target.Name}}}
			want := readLog(t, unskimmed, q)
			got := readLog(t, log, q)
			if diff := cmp.Diff(described(want), described(got)); diff != "" || len(got.Entries) != len(want.Entries) || !got.Until.Equal(want.Until) {
				t.Errorf("%s, for %s, until %s:\n%s", name, e.Target.Name, got.Until, diff)
			}
		}
	}
}

func mustJSON[T any](value T, indent bool) string {
	data, _ := json.Marshal(value)
	if indent {
		data, _ = json.MarshalIndent(value, "", "  ")
	}
	return string(data)
}

func zipped(s string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(s))
	_ = w.Close()
	return out.String()
}

func TestEveryWrappingGivesTheSameChanges(t *testing.T) {
	log := contentOf(t, "requestresponse.jsonl")
	lines := strings.Split(strings.TrimSpace(log), "\n")
	each := func(format string, quoted bool) []json.RawMessage {
		var all []json.RawMessage
		for _, line := range append(slices.Clone(lines), `{}`) {
			if quoted {
				line = mustJSON(line, false)
			}
			all = append(all, fmt.Appendf(nil, format, line))
		}
		return all
	}
	type list = map[string][]json.RawMessage
	eks := append(each(`{"timestamp":1,"message":%s}`, true), []byte(`{"message":"I1225 another stream"}`))
	shuffled := slices.Concat(lines, lines[:20])
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	var indented string
	for _, e := range each("%s", false) {
		indented += mustJSON(e, true) + "\n"
	}
	want := readLog(t, log, Query{})
	for name, wrapped := range map[string]string{
		"shuffled, with duplicates": strings.Join(shuffled, "\n"),
		"gzip, in two members":      zipped(log[:5000]) + zipped(log[5000:]),
		"CRLF, a BOM and a fence":   "\ufeff```json\r\n" + strings.ReplaceAll(log, "\n", "\r\n\r\n") + "```",
		"CR":                        strings.ReplaceAll(log, "\n", "\r"),
		"below a message":           "Warning: this flag is deprecated\n" + log,
		"through jq":                indented,
		"an array":                  mustJSON(each("%s", false), true),
		"an EventList on one line":  mustJSON(list{"items": slices.Repeat(each("%s", false), 3)}, false),
		"EKS":                       mustJSON(list{"events": eks}, true),
		"AKS":                       mustJSON(list{"records": each(`{"category":"kube-audit","properties":{"log":%s}}`, true)}, false),
	} {
		got := readLog(t, wrapped, Query{})
		if diff := cmp.Diff(described(want), described(got)); diff != "" || got.Partial != nil || !got.Until.Equal(want.Until) {
			t.Errorf("%s, until %s: %v\n%s", name, got.Until, got.Partial, diff)
		}
	}
}

// logged is an event on deployment/web, some seconds into a day.
func logged(second int, user, verb, path, bodies string) string {
	subresource, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "?")
	at := time.Date(2030, 1, 1, 0, 0, second, 0, time.UTC).Format(time.RFC3339)
	return fmt.Sprintf(`{"kind":"Event","auditID":"%d%s","stage":"ResponseComplete","requestURI":"/web%s","verb":%q,"user":{"username":%s},`+
		`"objectRef":{"resource":"deployments","namespace":"shop","name":"web","apiGroup":"apps","subresource":%q},"responseStatus":{"code":200},%s"stageTimestamp":%q}`+"\n",
		second, verb, path, verb, mustJSON(user, false), subresource, bodies, at)
}

func sent(body string) string { return `"requestObject":` + body + "," }

func scale(second int, user string, n int) string {
	return logged(second, user, "patch", "/scale", sent(fmt.Sprintf(`{"spec":{"replicas":%d}}`, n)))
}

func status(second, replicas, ready int) string {
	const object = `{"kind":"Deployment","metadata":{"name":"web"},"spec":{"replicas":%d},"status":{"readyReplicas":%d}}`
	return logged(second, "controller", "update", "/status", sent(fmt.Sprintf(object, replicas, ready)))
}

func withAgent(agent, event string) string {
	return strings.Replace(event, `"objectRef"`, `"userAgent":"`+agent+`","objectRef"`, 1)
}

func TestOnlyWhatTheLogShowsIsSaid(t *testing.T) {
	for name, test := range map[string]struct{ log, want string }{
		"a Scale with an empty spec": {logged(9, "b", "update", "/scale", sent(`{"kind":"Scale","metadata":{"name":"web"},"spec":{}}`)), "5 -> 0 by b"},
		"null":                       {logged(9, "b", "patch", "", sent(`{"spec":{"replicas":null}}`)), "5 -> 1 by b"},
		"a removal":                  {logged(9, "b", "patch", "", sent(`[{"op":"remove","path":"/spec/replicas"}]`)), "5 -> 1 by b"},
		"a test":                     {logged(9, "b", "patch", "", sent(`[{"op":"test","path":"/spec/replicas","value":7}]`)), ""},
		"a copy":                     {logged(9, "b", "patch", "", sent(`[{"op":"copy","from":"/x","path":"/spec/replicas"}]`)), "5 -> ? by b"},
		"a body that was left out":   {logged(9, "b", "patch", "", sent(`"skipped-too-big-size-object"`)), "5 -> ? by b (possibly no change)"},
		"a dry run of a deletion":    {logged(9, "b", "delete", "", sent(`{"dryRun":["All"]}`)), ""},
		"a status is no writer":      {status(9, 7, 7), "5 -> 7 by an unknown writer"},
		"a status in a race":         {scale(9, "b", 6) + status(10, 5, 5), "5 -> 6 by b"},
		"a status gives the count":   {logged(9, "b", "patch", "/scale", "") + status(20, 7, 7), "5 -> 7 by b"},
		"a status clears a doubt":    {logged(9, "b", "patch", "", "") + status(20, 5, 5), ""},
		"admission changed it":       {logged(9, "b", "patch", "", sent(`{"spec":{"replicas":50}}`)+`"responseObject":{"kind":"Deployment","metadata":{"name":"web"},"spec":{"replicas":9}},`), "5 -> 9 by b"},
		"Argo Rollouts takes over":   {withAgent("rollouts-controller/v0", logged(9, "argo", "update", "", sent(`{"kind":"Deployment","metadata":{"name":"web"},"spec":{"replicas":0}}`))), "5 -> 0 by argo with rollouts-controller"},
		"an agent hides no user":     {withAgent("kube-controller-manager/v1/horizontal-pod-autoscaler", scale(9, "b", 6)), "5 -> 6 by an HPA running as b"},
		"hostile text":               {scale(9, "\x1b[2J\u202e"+strings.Repeat("x", 9000), 6), `5 -> 6 by \u001b[2J\u202e` + strings.Repeat("x", 249) + "…"},
	} {
		if got := strings.Join(described(readLog(t, scale(1, "a", 5)+test.log, Query{}))[1:], "; "); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAnApplyThatDropsItsOwnCountLeavesItUnknown(t *testing.T) {
	apply := func(second int, manager, spec string) string {
		return logged(second, "ci", "patch", "?fieldManager="+manager, sent(`{"kind":"Deployment","metadata":{"name":"web"},"spec":{`+spec+`}}`))
	}
	for name, test := range map[string]struct{ log, want string }{
		"then put back":      {apply(9, "cd", "") + scale(30, "b", 20), "20 -> ? by ci (inferred) (possibly no change); ? -> 20 by b"},
		"a status shows 1":   {apply(9, "cd", "") + status(20, 1, 1), "20 -> 1 by ci (inferred)"},
		"it had a co-owner":  {apply(9, "cd", "") + status(20, 20, 20) + apply(30, "cd", ""), ""},
		"another manager's":  {apply(9, "other", ""), ""},
		"another has scaled": {scale(5, "b", 7) + apply(9, "cd", ""), "20 -> 7 by b"},
	} {
		if got := strings.Join(described(readLog(t, apply(1, "cd", `"replicas":20`)+test.log, Query{}))[1:], "; "); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAnIntentThatAManifestDropsIsRemoved(t *testing.T) {
	const both, one = `"a":{"replicas":2},"b":{"atLeast":9}`, `"a":{"replicas":2}`
	object := func(intents string) string {
		return `{"kind":"ServiceScale","metadata":{"name":"web"},"spec":{"intents":{` + intents + `}}}`
	}
	asServiceScale := strings.NewReplacer(`"deployments"`, `"servicescales"`, `"apps"`, `"servicescale.dev"`)
	for name, test := range map[string]struct{ log, want string }{
		"an update":             {logged(9, "ci", "update", "", sent(object(one))), "intent b (at least 9) removed by ci"},
		"an apply":              {logged(9, "ci", "patch", "", sent(object(one))+`"responseObject":`+object(one)+","), "intent b (at least 9) removed by ci"},
		"another manager's":     {logged(9, "ci", "patch", "", sent(object(one))+`"responseObject":`+object(both)+","), ""},
		"with no response kept": {logged(9, "ci", "patch", "", sent(object(one))), ""},
	} {
		log := asServiceScale.Replace(logged(1, "ci", "create", "", sent(object(both))) + test.log)
		if got := strings.Join(described(readLog(t, log, Query{}))[2:], "; "); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestGKE(t *testing.T) {
	entry := func(second, replicas int, more string) string {
		return fmt.Sprintf(`{"insertId":"%[1]d","timestamp":"2030-01-01T00:00:0%[1]dZ","resource":{"labels":{"cluster_name":"east"}},"protoPayload":{`+
			`"methodName":"io.k8s.apps.v1.deployments.scale.patch","resourceName":"apps/v1/namespaces/shop/deployments/web/scale",`+
			`"authenticationInfo":{"principalEmail":"a@example.com"},"request":{"spec":{"replicas":%d}}%s}`, second, replicas, more)
	}
	entries := []string{entry(4, 3, `,"status":{}}`), entry(3, 8, `,"status":{"code":7}}`), entry(2, 9, `},"labels":{"command.gke.io/dryRun":"All"}`), entry(1, 20, "}")}
	var documents string
	for _, e := range entries {
		document, _ := yaml.JSONToYAML([]byte(e))
		documents += "---\n" + string(document)
	}
	for _, log := range []string{"[" + strings.Join(entries, ",\n") + "]", documents} {
		past := readLog(t, log, Query{})
		if diff := cmp.Diff([]string{"? -> 20 by a@example.com", "20 -> 3 by a@example.com"}, described(past)); diff != "" || past.Entries[0].Context != "east" {
			t.Error(past.Entries[0].Context, diff)
		}
	}
}

func TestBrokenLinesAreCountedAndTheRestIsRead(t *testing.T) {
	first := scale(1, "a", 5)
	other := strings.ReplaceAll(scale(2, "b", 9), "web", "cart")
	last := scale(3, "c", 6)
	pretty := mustJSON([]json.RawMessage{[]byte(first), []byte(other), []byte(last)}, true)
	whole := zipped(first + last)
	logs := []string{
		first + "garbage\n" + last,
		first + `{"auditID":"x","requestObject":"` + strings.Repeat("x", audit.MaxEventSize+1<<20) + "\"}\n" + last,
		first + strings.Repeat("[", 100) + "\n" + last,
		strings.Replace(pretty, `"cart"`, `"ca`, 1),
		strings.TrimSuffix(pretty, "]"),
		whole[:len(whole)-4],
	}
	for length := 1; length < len(other)-1; length++ {
		logs = append(logs, first+other[:length]+"\n"+last)
	}
	for _, log := range logs {
		past := readLog(t, log, Query{Names: []snapshot.Name{{Name: "web"}}})
		if got := described(past); len(got) != 2 || len(past.Partial) != 1 || !strings.Contains(past.Partial[0], "left out 1 line") {
			t.Errorf("got %q and %q from:\n%.900q", got, past.Partial, log)
		}
	}
}

func TestADirectoryMayHoldOtherFilesButNotOnlyThose(t *testing.T) {
	dir := t.TempDir()
	save := func(name, content string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	save("notes.txt", "what we know so far")
	if _, err := OfAuditLog(t.Context(), AuditLog{Paths: []string{dir}}, Query{}); err == nil || !strings.Contains(err.Error(), "no audit event") {
		t.Errorf("got %v", err)
	}
	save("audit.log", scale(3, "c", 6))
	save("audit.log.1.gz", zipped(scale(1, "a", 5)))
	past, err := OfAuditLog(t.Context(), AuditLog{Paths: []string{dir}}, Query{})
	if err != nil || past.Partial != nil || !slices.Equal(described(past), []string{"? -> 5 by a", "5 -> 6 by c"}) {
		t.Errorf("got %+v, %v", past, err)
	}
}

func TestSummary(t *testing.T) {
	log := status(0, 2, 2) + scale(10, "a", 5) + status(14, 5, 3) + status(17, 5, 5) + status(30, 5, 4) + status(33, 5, 5)
	for round := range 3 {
		log += scale(40+10*round, "b", 1) + scale(45+10*round, "a", 5)
	}
	s := readLog(t, log, Query{}).Summaries()[0]
	got := fmt.Sprintln(*s.Min, *s.Max, s.Writers, *s.UnreadySeconds, *s.ShortSeconds, *s.Changes[0].ReadySeconds, s.Fight)
	if want := "1 5 [{a 4 0} {b 3 0}] 10 25 7 the count goes back and forth about every 10s: b sets 1 and a sets 5"; !strings.HasPrefix(got, want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := described(readLog(t, log, Query{Window: 7 * time.Second})); len(got) != 2 {
		t.Errorf("the last 7 seconds have %q", got)
	}
}

func TestWhatWasDeletedIsNotShortOfPods(t *testing.T) {
	deletion := func(second int, user string) string { return logged(second, user, "delete", "", sent(`{}`)) }
	ending := strings.Replace(status(40, 3, 0), `"metadata":{`, `"metadata":{"deletionTimestamp":"2030-01-01T00:00:10Z",`, 1)
	later := strings.ReplaceAll(scale(3600, "c", 1), "web", "cart")
	for name, log := range map[string]string{"in the foreground": ending + deletion(41, "collector"), "in a race": status(11, 3, 2)} {
		s := readLog(t, status(0, 3, 3)+deletion(10, "a")+log+later, Query{Names: []snapshot.Name{{Name: "web"}}}).Summaries()[0]
		if *s.ShortSeconds != 0 || len(s.Changes) != 1 {
			t.Errorf("%s: short for %vs, with %d changes", name, *s.ShortSeconds, len(s.Changes))
		}
	}
}

func FuzzAuditLog(f *testing.F) {
	for _, seed := range []string{scale(1, "a", 5) + status(9, 1, 1), `{"events":[{"message":"{}"}]}`, "---\nprotoPayload: {methodName: io.k8s.x}\n"} {
		f.Add(seed)
	}
	for line := range strings.Lines(contentOf(f, "request.jsonl")) {
		if strings.Contains(line, `"verb":"patch"`) && len(line) < 1500 {
			f.Add(line)
		}
	}
	f.Fuzz(func(t *testing.T, log string) {
		past, err := OfAuditLog(t.Context(), onStdin(log), Query{})
		if err != nil {
			return
		}
		past.Summaries()
		for _, e := range past.Replayed(render.DescribeChange) {
			if _, err := e.JSON(); err != nil || e.IsChange() && strings.ContainsFunc(strings.TrimSuffix(render.ChangeLine(e), "\n"), unicode.IsControl) {
				t.Errorf("%v: %q", err, render.ChangeLine(e))
			}
		}
	})
}

func TestAReplayedLogAnnouncesItsDrops(t *testing.T) {
	past := readLog(t, scale(1, "ana", 20)+scale(5, "bo", 3)+scale(9, "ana", 20), Query{})
	var got []string
	for _, e := range past.Replayed(render.DescribeChange) {
		if e.Type == history.TypeFinding {
			got = append(got, fmt.Sprint(e.Finding.Code, " ", e.Action))
		} else if e.Type == history.TypeState && e.Report.Drop != nil {
			got = append(got, fmt.Sprint(e.Report.Drop.From, " to ", e.Report.Drop.To))
		}
	}
	if diff := cmp.Diff([]string{"ReplicasDropped Appeared", "20 to 3", "ReplicasDropped Cleared"}, slices.Compact(got)); diff != "" {
		t.Error(diff)
	}
}
