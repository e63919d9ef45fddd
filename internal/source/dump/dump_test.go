package dump

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	podJSON = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"}}`
	podYAML = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n"
	podItem = "- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: a\n"
)

// recorder notes each visit as "apiVersion kind name:line".
func recorder(seen *[]string) Visitor {
	return Visitor{
		Object: func(o Object) error {
			var object struct{ Metadata struct{ Name string } }
			err := json.Unmarshal(o.JSON, &object)
			*seen = append(*seen, fmt.Sprintf("%s %s %s:%d", o.APIVersion, o.Kind, object.Metadata.Name, o.Line))
			return err
		},
		List: func(apiVersion, kind string) { *seen = append(*seen, "list of "+apiVersion+" "+kind) },
	}
}

func read(text string) (seen []string, err error) {
	err = Read(context.Background(), "f", strings.NewReader(text), recorder(&seen))
	return seen, err
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func TestRead(t *testing.T) {
	const logs = "==== START logs for container c of pod n/a ====\n{broken\n---\nno line end==== END logs for container c of pod n/a ====\n"
	long := strings.Repeat("x", maxWholeDocument)
	for _, tc := range []struct{ name, text, want string }{
		{"JSON object", "\n  " + podJSON, "v1 Pod a:2"},
		{"JSON Lines and concatenation", podJSON + "\n" + podJSON + podJSON, "v1 Pod a:1|v1 Pod a:2|v1 Pod a:2"},
		{"bare array", "[\n" + podJSON + ",\n" + podJSON + "]", "v1 Pod a:2|v1 Pod a:3"},
		{"bare sequence", podItem + podItem, "v1 Pod a:1|v1 Pod a:5"},
		{"items before kind", "apiVersion: v1\nitems:\n" + podItem + podItem + "kind: List\n", "v1 Pod a:3|v1 Pod a:7"},
		{"empty List", "apiVersion: v1\nitems: []\nkind: List\n", ""},
		{"typed list sorted by jq", `{"apiVersion":"apps/v1","items":[` + "\n" + `{"metadata":{"name":"a"}}],"kind":"ReplicaSetList"}`, "apps/v1 ReplicaSet a:2|list of apps/v1 ReplicaSet"},
		{"null items", `{"kind":"PodList","apiVersion":"v1","items":null}`, "list of v1 Pod"},
		{"nested lists", `{"kind":"List","items":[{"kind":"PodList","apiVersion":"v1","items":[` + "\n{}]}]}", "v1 Pod :2|list of v1 Pod"},
		{"empty documents", "%YAML 1.1\n---\n# c\n---\n" + podYAML + "...\n--- # c\n\n" + podYAML + "---\nnull\n---", "v1 Pod a:5|v1 Pod a:12"},
		{"flow style", "--- {apiVersion: v1, kind: Pod,\n metadata: {name: a},}\n", "v1 Pod a:1"},
		{"flow style with quoted keys", `{"apiVersion": v1, "kind": Pod}`, "v1 Pod :1"},
		{"flow-style list that opens as JSON", `{"kind": "List", "items": [` + podJSON + ", " + podJSON + ",]}", "v1 Pod a:1|v1 Pod a:1"},
		{"merged key overridden", podYAML + "  uid: u\na: &a {x: 1}\nb: {<<: *a, x: 2}\n", "v1 Pod a:1"},
		{"indented document", "  apiVersion: v1\n  kind: Pod\n", "v1 Pod :1"},
		{"JSON then YAML", podJSON + "\n" + podYAML + "---\n" + podJSON, "v1 Pod a:1|v1 Pod a:2|v1 Pod a:7"},
		{"marks from cat", byteOrderMark + podJSON + byteOrderMark + podYAML + byteOrderMark + podYAML, "v1 Pod a:1|v1 Pod a:1|v1 Pod a:5"},
		{"cluster-info dump", podJSON + "\n" + logs + podYAML + logs + "Cluster info dumped to standard output\n", "v1 Pod a:1|v1 Pod a:6"},
		{"kind with its own items", "apiVersion: x/v1\nitems:\n" + podItem + "kind: Bundle\n", "x/v1 Bundle :1"},
		{"kind named like a list", "apiVersion: x/v1\nkind: AllowList\nitems: [a]\nmetadata: {name: b}\n", "x/v1 AllowList b:1"},
		{"large YAML kind with its own items", "apiVersion: x/v1\nitems:\n- " + long + "\n" + podItem + "kind: Bundle\n", "x/v1 Bundle :1"},
		{"large JSON kind with its own items", `{"apiVersion":"x/v1","items":["` + long + `",` + podJSON + `],"kind":"Bundle"}`, "x/v1 Bundle :1"},
		{"large object", `{"apiVersion":"v1","data":"` + long + `","kind":"Secret"}`, "v1 Secret :1"},
		{"anchors across items", "kind: List\nitems:\n- &p {apiVersion: v1, kind: Pod}\n- <<: *p\n  metadata: {name: b}\n- *p\n", "v1 Pod :3|v1 Pod b:4|v1 Pod :6"},
		{"curly quotes that a server stored", podYAML + "  uid: u\nnote: “x”\n", "v1 Pod a:1"},
		{"Unicode line separators", "kind: List\nitems:\n" + podItem + "  note: \"a\u2028b\"\n" + podItem, "v1 Pod a:3|v1 Pod a:8"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			seen, err := read(tc.text)
			if got := strings.Join(seen, "|"); err != nil || got != tc.want {
				t.Errorf("got %q, %v; want %q", got, err, tc.want)
			}
		})
	}
}

func TestReadRefuses(t *testing.T) {
	const count = maxWholeDocument/len(podItem) + 2000
	large := "apiVersion: v1\nitems:\n" + strings.Repeat(podItem, count)
	largeJSON := `{"apiVersion":"v1","items":[` + "\n" + strings.Repeat(podJSON+",\n", count)
	after := func(lines int) string { return fmt.Sprintf("f:%d: ", 2+4*count+lines) }
	bomb := "a0: &a0 [x, x]\n"
	mergeBomb := "a0: &a0 {}\n"
	for i := 1; i < 60; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
		mergeBomb += fmt.Sprintf("a%d: &a%[1]d {<<: [*a%d, *a%[2]d]}\n", i, i-1)
	}
	for _, tc := range []struct{ name, text, want string }{
		{"nothing", "", "f: no Kubernetes objects: it is empty; make a dump with"},
		{"only comments", "# a\n---\n", "it is empty"},
		{"Status", `{"kind":"Status","apiVersion":"v1","message":"denied","code":403}`, `f:1: found an error of the API server (Forbidden)`},
		{"other data", `{"name":"x"}`, "found data without apiVersion and kind"},
		{"stray document", podYAML + "---\nspec: {}\n", "f:6: expected a Kubernetes object"},
		{"no apiVersion", "kind: Pod\nmetadata: {}\n", `f:1: expected a Kubernetes object but found data without "apiVersion"`},
		{"untyped item", "kind: List\nitems:\n- a: b\n", "f:3: expected a Kubernetes object"},
		{"items twice", `{"kind":"List","items":[],"items":[]}`, `f:1: this list repeats`},
		{"misspelt items", "kind: List\nitem: []\n", `has no "items"`},
		{"JSON cut", "{\n\"a\": [1,\n", "f:3: unexpected end of JSON"},
		{"large JSON cut", largeJSON, fmt.Sprintf("f:%d: unexpected end of JSON", count+2)},
		{"large YAML cut", large, `f:1: this list has no closing "kind: List"`},
		{"large YAML cut in kind", large + "kind: Li", `no closing "kind: List"`},
		{"large YAML duplicate in item", large + "  kind: Pod\nkind: List\n", after(1) + `duplicate key "kind"`},
		{"large YAML duplicate after items", large + "kind: List\napiVersion: v1\n", after(2) + `duplicate key "apiVersion", first at line 1`},
		{"large YAML joined", large + "kind: List\n" + large, `put a line of "---"`},
		{"large YAML shared anchor", strings.Replace(large, "name: a", "name: &n a", 1) + "  x: *n\nkind: List\n", after(1) + `this line is not valid YAML or JSON (items can share anchors only in a list within the limit of 512 KiB)`},
		{"logs cut", podJSON + "\n==== START logs for c ====\nx\n", "f:2: these container logs never end"},
		{"gzip cut", strings.TrimSuffix(gzipped(podYAML), "\x00"), "cut short"},
		{"duplicate key", "# c\n" + podYAML + "  name: b\n", `f:6: duplicate key "name", first at line 5`},
		{"documents joined", podYAML + podYAML, `f:5: duplicate key "apiVersion", first at line 1; put a line of "---"`},
		{"curly quotes", podYAML + "a: “200%”\n", "f:5: found a curly quote"},
		{"curly quotes in JSON", "{\"a\": 1,\n“b”: 2}", "f:2: found a curly quote"},
		{"template", podYAML + "a: {{ .Values.a }}\n", "f:5: a key is not text; if this is a template"},
		{"alias bomb", bomb, "aliases expand past the limit of 4 MiB"},
		{"long text behind aliases", podYAML + "  uid: &u " + strings.Repeat("x", 100<<10) + "\nb: [" + strings.Repeat("*u, ", 50) + "]", "aliases expand past the limit of 4 MiB"},
		{"merge bomb", mergeBomb, "aliases expand past the limit of 4 MiB"},
		{"alias cycle", "a: &a [*a]\n", "limit of 10000 levels"},
		{"merge cycle", "a: &a {<<: *a}\n", "limit of 10000 levels"},
		{"deep JSON", strings.Repeat(`{"a":`, maxDepth+1), "limit of 10000 levels"},
		{"deep YAML", "a: " + strings.Repeat("[", maxDepth+1), "limit of 10000 levels"},
		{"dense YAML", "a: [" + strings.Repeat("a,", maxYAMLPunctuation) + "]", "limit of 1048576 punctuation marks"},
		{"deep lists", strings.Repeat("[", 20) + strings.Repeat("]", 20), "limit of 16 levels"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if _, err := read(tc.text); err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %v; want %q", err, tc.want)
			}
		})
	}
}

func TestSyntaxErrorsGiveTheLineAndTheCause(t *testing.T) {
	const (
		prompt = "$ kubectl get pods -o yaml"
		secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a, uid: u}\ndata:\n  password: hunter2\n"
		count  = maxWholeDocument/len(podItem) + 2000
	)
	indented := "  " + strings.ReplaceAll(podYAML+"  uid: u", "\n", "\n  ") + "\n"
	for _, tc := range []struct {
		name, text string
		line       int
		cause      string
	}{
		{"YAML under a prompt", prompt + "\n" + podYAML, 1, "shell prompt"},
		{"JSON under a prompt", prompt + "\n{\n  \"kind\": \"Pod\"\n}\n", 1, "shell prompt"},
		{"documents under a prompt", prompt + "\n---\n" + podYAML, 1, "shell prompt"},
		{"prompt in brackets", "[me@host ~]" + prompt + "\n" + podYAML, 1, "shell prompt"},
		{"prompt after a Secret", secret + "me@host:~$ \n", 6, "shell prompt"},
		{"prompt after JSON", podJSON + "\nme@host:~$ \n", 2, "shell prompt"},
		{"prompt after a large list", "apiVersion: v1\nitems:\n" + strings.Repeat(podItem, count) + "kind: List\n$\n", 4*count + 4, "shell prompt"},
		{"table", "NAME   READY\nweb    1/1\n", 1, "kubectl's table"},
		{"kubectl's error", "Error from server (Forbidden): \x1b[0m: no\n", 1, "message of kubectl's"},
		{"Markdown fence", "```yaml\n" + podYAML + "```\n", 1, "Markdown fence"},
		{"a comment above JSON", "// saved\n" + podJSON, 1, "a comment"},
		{"UTF-16 without a mark", "a\x00:\x00\n\x00", 1, "UTF-16"},
		{"long line", strings.Repeat("x", 1000), 1, "belongs to no map"},
		{"non-breaking space", "a:\u00a0b\nc: d\n", 1, "non-breaking space"},
		{"tab", secret + "\ttoken: hunter2\n", 6, "tab character"},
		{"bad indentation", secret + " token: hunter2\n", 6, "expected key"},
		{"open quote", secret + "  token: \"hunter2\nc: d\n", 6, "end of stream"},
		{"open quote that a Secret closes", "a: \"b\nc: |\n  token=\"hunter2\"\n", 3, "expected key"},
		{"Latin-1", secret + "  token: hunter2\xe9 x\n", 6, "UTF-8"},
		{"JSON without a comma", "{\n\"a\": 1\n\"token\": \"hunter2\"}", 3, "after object value (expecting ',' or '}')"},
		{"compact JSON", `{"data":{"token":"hunter2"} "kind":"Secret"}`, 1, "after object value"},
		{"large JSON", `{"apiVersion":"v1","items":[` + strings.Repeat(podJSON+",\n", count) + "{\n\"a\" 1}]}", count + 2, "after object name"},
		// kubectl's parser stops before these, and says nothing.
		{"text after flow style", "{apiVersion: v1, kind: Pod, uid: u}\n{a: b}\n", 2, "belongs to no map"},
		{"text after an indented document", indented + "spec: {}\n", 6, "belongs to no map"},
		{"documents that end lines with CR", "kind: Pod\ruid: u\r---\rkind: Pod\r", 1, "end with CR"},
		{"text between a large list's items", "items:\n" + strings.Repeat("  - "+strings.Repeat("x", maxWholeDocument)+"\n", 2) + " c: d\n", 4, "expected key"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			_, err := read(tc.text)
			start := fmt.Sprintf("f:%d: this line is not valid YAML or JSON (", tc.line)
			got := fmt.Sprint(err)
			if !strings.HasPrefix(got, start) || !strings.Contains(got, tc.cause) || strings.Contains(got, "hunter2") {
				t.Errorf("got %s; want %s and %s", got, start, tc.cause)
			}
		})
	}
}

func TestErrorsQuoteNoValue(t *testing.T) {
	for name, tc := range map[string]struct{ text, want string }{
		"an environment file":     {"DB_PASSWORD=hunter2\nDB_USER=app\n", "f:1: this line is not valid YAML or JSON (it looks like a line of an environment file)"},
		"a PEM key":               {"-----BEGIN hunter2-----\nhunter2\n", "PEM key"},
		"a bare token":            {"hunter2\n", "f:1: this line"},
		"a URL":                   {"https://app:hunter2@db\n", "f:1: this line"},
		"a wrapped value":         {podYAML + "a: b\nhunter2\nc: d\n", "f:6: this line"},
		"an alias":                {podYAML + "a: *hunter2\n", "f:5: this line is not valid YAML or JSON (an alias has no anchor"},
		"a tag":                   {podYAML + "a: !!int hunter2\n", "f:5: cannot convert this YAML to JSON: a value does not fit its tag"},
		"a null key":              {podYAML + "~: hunter2\n", "f:5: cannot convert this YAML to JSON: a key is null"},
		"a merge of text":         {podYAML + "<<: hunter2\n", `f:5: cannot convert this YAML to JSON: "<<" takes a map`},
		"infinity":                {podYAML + "a: .inf\n", "f:5: cannot convert this YAML to JSON: a number is not finite"},
		"a value as a key, twice": {"A=hunter2: a\nA=hunter2: b\n", "f:2: duplicate key"},
		"a JSON array":            {`["hunter2" "x"]`, "after array element"},
		"a JSON escape":           {`{"a": "\uhunter2"}`, "(unexpected text in string)"},
		"a saved error":           {`{"apiVersion":"v1","kind":"Status","message":"hunter2"}`, "an error of the API server"},
		"a kind":                  {"kind: hunter2\n", `without "apiVersion"`},
	} {
		_, err := read(tc.text)
		got := fmt.Sprint(err)
		if !strings.Contains(got, tc.want) || strings.Contains(got, "hunt") {
			t.Errorf("%s: got %s; want %s and no value", name, got, tc.want)
		}
	}
}

func TestStrictRefusesTagsAndLeadingZeros(t *testing.T) {
	for scalar, wantRefusal := range map[string]bool{
		"!!str 5": true, "! 5": true, "010": true, "-08": true, "0x1F": true,
		"0": false, "0.5": false, "10": false, `"010"`: false, `"!"`: false,
	} {
		text := []byte("a: " + scalar + "\n")
		if _, err := (fragment{text: text, line: 1, strict: true}).toJSON(); (err != nil) != wantRefusal {
			t.Errorf("%s, strict: got %v", scalar, err)
		}
		if _, err := (fragment{text: text, line: 1}).toJSON(); err != nil {
			t.Errorf("%s, not strict: got %v", scalar, err)
		}
	}
}

func TestRepeatedKeyIsReadOnlyWhenItSaysTheSame(t *testing.T) {
	const repeated = podYAML + "spec:\n  strategy: {type: OnDelete}\n  strategy:\n    type: %s\n"
	if _, err := read(fmt.Sprintf(repeated, "OnDelete")); err != nil {
		t.Errorf("the same value twice: %v", err)
	}
	if _, err := read(fmt.Sprintf(repeated, "Recreate")); err == nil || !strings.Contains(err.Error(), `duplicate key "strategy"`) {
		t.Errorf("two values: got %v; want a duplicate key", err)
	}
}

// endless repeats a text for ever, and counts what was taken.
type endless struct {
	text string
	// taken may still grow after Read has returned.
	taken atomic.Int64
}

func (e *endless) Read(p []byte) (int, error) {
	taken := int(e.taken.Add(int64(len(p)))) - len(p)
	for i := range p {
		p[i] = e.text[(taken+i)%len(e.text)]
	}
	return len(p), nil
}

func TestEndlessObjectIsRefusedEarly(t *testing.T) {
	for start, filler := range map[string]string{
		`{"a":"`:                         "x",
		`{"kind":"List","items":[{"a":[`: `"xxxxxxxxxxxxxxxx",`,
		"a: ":                            "x",
		"a: |\n":                         "  xxxxxxxxxxxxxxxx\n",
		"items:\n- a: |\n":               "    xxxxxxxxxxxxxxxx\n",
	} {
		rest := &endless{text: filler}
		err := Read(t.Context(), "f", io.MultiReader(strings.NewReader(start), rest), recorder(new([]string)))
		if !errors.Is(err, errTooLarge) || rest.taken.Load() > 3*MaxObjectSize {
			t.Errorf("%q: got %v after %d bytes", start, err, rest.taken.Load())
		}
	}
}

func TestEveryCutOfAListIsRefused(t *testing.T) {
	for _, whole := range []string{
		"apiVersion: v1\nitems:\n" + podItem + podItem + "kind: List",
		`{"apiVersion":"v1","items":[` + podJSON + `],"kind":"List"}`,
	} {
		for cut := range len(whole) {
			if _, err := read(whole[:cut]); err == nil {
				t.Errorf("%q read as complete", whole[:cut])
			}
		}
	}
}

func TestVisitorErrorNamesFileAndLine(t *testing.T) {
	refusal := errors.New("no")
	err := Walk(t.Context(), []string{"-"}, strings.NewReader("\n"+podYAML), Visitor{Object: func(Object) error { return refusal }})
	if !errors.Is(err, refusal) || err.Error() != "standard input:2: no" {
		t.Errorf("got %v", err)
	}
}

func TestVisitorErrorNamesAnItem(t *testing.T) {
	err := Read(t.Context(), "f", strings.NewReader("{kind: List, items: [\n"+podJSON+"]}"), Visitor{Object: func(Object) error { return errors.New("no") }})
	if err == nil || err.Error() != `f:1: item "a": no` {
		t.Errorf("got %v", err)
	}
}

func TestCancelEndsABlockedRead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r, w := io.Pipe()
	defer func() { _ = w.Close() }()
	go func() {
		_, _ = io.WriteString(w, podYAML)
		cancel()
	}()
	if err := Read(ctx, "f", r, recorder(new([]string))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestWalk(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"a/pods.json":        podJSON,
		"a/web/logs.txt":     "{",
		"b.YML":              "\n" + podYAML,
		"c.yaml.gz":          gzipped("\n\n" + podYAML),
		".git/x.json":        "{",
		"chart/Chart.yaml":   "apiVersion: v2\nname: x\n",
		"chart/values.yaml":  "items:\n- a\n",
		"chart/package.json": `{"name":"x"}`,
	} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	var seen []string
	if err := Walk(t.Context(), []string{dir}, nil, recorder(&seen)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"v1 Pod a:1", "v1 Pod a:2", "v1 Pod a:3"}, seen); diff != "" {
		t.Error(diff)
	}
	for path, want := range map[string]error{"chart": ErrNoObjects, "chart/Chart.yaml": ErrNoObjects, "absent": os.ErrNotExist} {
		if err := Walk(t.Context(), []string{filepath.Join(dir, path)}, nil, recorder(&seen)); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
}
