package audit

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

var (
	everything = Options{Wants: func(workload.Ref) bool { return true }}
	onlyWeb    = Options{Wants: func(ref workload.Ref) bool { return ref.Name == "web" }, Names: []string{"web"}}
)

// scale returns the line of a scale of deployment/web to n, n seconds after midnight.
func scale(n int) string {
	return entry{second: n, subresource: "scale", sent: fmt.Sprintf(`{"spec":{"replicas":%d}}`, n)}.line()
}

// readBy returns the line of a read by the Deployment controller's account of the given UID.
func readBy(uid string, second int) string {
	return entry{second: second, verb: "get", user: deploymentController, userUID: uid}.line()
}

func readText(t *testing.T, text string, opts Options) *Log {
	t.Helper()
	log, err := Read(t.Context(), []string{"-"}, strings.NewReader(text), opts)
	if err != nil {
		t.Fatal(err)
	}
	return log
}

// saveFiles returns a new directory that holds the files.
func saveFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	directory := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return directory
}

// secondsOf returns, sorted, how long after midnight each request was made.
func secondsOf(log *Log) []int {
	var seconds []int
	for _, request := range log.Requests {
		seconds = append(seconds, int(request.Time.Sub(midnight)/time.Second))
	}
	slices.Sort(seconds)
	return seconds
}

func indented(text string) string {
	var out bytes.Buffer
	if err := json.Indent(&out, []byte(text), "", "  "); err != nil {
		panic(err)
	}
	return out.String()
}

func gzipped(text string) string {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	_, _ = io.WriteString(compressor, text)
	_ = compressor.Close()
	return out.String()
}

func asYAML(line string) string {
	document, err := yaml.JSONToYAML([]byte(line))
	if err != nil {
		panic(err)
	}
	return "---\n" + string(document)
}

func TestEveryLayoutGivesTheSameRequests(t *testing.T) {
	first := scale(1)
	second := scale(2)
	longLine := strings.Replace(first, `"stage"`, `"padding":"`+strings.Repeat("x", 2*pieceSize)+`","stage"`, 1)
	for name, text := range map[string]string{
		"JSON lines":             first + second,
		"with a duplicate":       first + second + first,
		"on one line":            strings.TrimSpace(first) + second,
		"a line of many pieces":  longLine + second,
		"gzip":                   gzipped(first + second),
		"comments and a fence":   "# saved\n```json\n" + first + "\n// next\n" + second + "```\n",
		"marks from cat":         "\ufeff" + first + "\ufeff" + second,
		"indented":               indented(first) + indented(second),
		"an array":               "[" + first + "," + second + "]",
		"an EventList":           indented(`{"kind":"EventList","items":[` + first + "," + second + "]}"),
		"YAML":                   asYAML(first) + asYAML(second),
		"below a YAML-like line": "Warning: this flag is deprecated\n" + first + second,
		"EKS":                    fmt.Sprintf(`{"events":[{"message":%q},{"message":"I1225 other"},{"message":%q}]}`, first, second),
		"AKS":                    fmt.Sprintf(`{"records":[{"properties":{"log":%q}},{"properties":{"log":%q}}]}`, first, second),
	} {
		t.Run(name, func(t *testing.T) {
			log := readText(t, text, onlyWeb)
			if got := secondsOf(log); !slices.Equal(got, []int{1, 2}) || log.Broken != 0 {
				t.Errorf("got requests at %v, and %d broken lines", got, log.Broken)
			}
		})
	}
}

func TestABrokenLineCostsNoOtherEvent(t *testing.T) {
	other := entry{second: 2, name: "cart"}.line()
	for name, broken := range map[string]string{
		"plain text":                  "garbage\n",
		"text in brackets":            "[warn] rotated\n",
		"cut off":                     other[:len(other)/2] + "\n",
		"cut off after a brace":       `{"auditID":"x","user":{` + "\n",
		"cut off, with another on it": other[:len(other)/2] + other,
		"no time":                     `{"auditID":"x"}` + "\n",
		"lists too deep":              "[[[[[[[]]]]]]]\n",
		"too large":                   `{"auditID":"` + strings.Repeat("x", MaxEventSize+4*pieceSize) + "\"}\n",
	} {
		t.Run(name, func(t *testing.T) {
			log := readText(t, scale(1)+broken+scale(3), onlyWeb)
			if got := secondsOf(log); !slices.Equal(got, []int{1, 3}) {
				t.Errorf("got requests at %v", got)
			}
			if log.Broken != 1 || log.FirstBroken != "standard input:2" {
				t.Errorf("%d lines are broken, first %s", log.Broken, log.FirstBroken)
			}
		})
	}
}

func TestAFaultThatSpansLinesCountsOnce(t *testing.T) {
	array := indented("[" + scale(1) + "," + entry{second: 2, name: "cart"}.line() + "," + scale(3) + "]")
	compressed := gzipped(scale(1) + scale(3))
	for name, text := range map[string]string{
		"an open quote in an indented array": strings.Replace(array, `"cart"`, `"ca`, 1),
		"a gzip stream that was cut off":     compressed[:len(compressed)-4],
	} {
		log := readText(t, text, onlyWeb)
		if got := secondsOf(log); !slices.Equal(got, []int{1, 3}) || log.Broken != 1 {
			t.Errorf("%s: got requests at %v, and %d broken lines", name, got, log.Broken)
		}
	}
}

func TestALogThatWasRewrittenNamesTheFieldAndNoValue(t *testing.T) {
	for field, rewritten := range map[string]string{
		"stageTimestamp": strings.Replace(scale(1), "2030-01-01T", "hunter2 ", 1),
		"code":           strings.Replace(scale(1), `"code":200`, `"code":"hunter2"`, 1),
	} {
		_, err := Read(t.Context(), []string{"-"}, strings.NewReader(rewritten), everything)
		if !errors.Is(err, errNoEvents) || !strings.Contains(err.Error(), field) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", field, err)
		}
	}
}

func TestOtherFilesInADirectory(t *testing.T) {
	for name, test := range map[string]struct {
		files      map[string]string
		wantErr    error
		wantBroken int
	}{
		"notes alone":           {files: map[string]string{"notes": "so far\n"}, wantErr: errNoEvents},
		"notes beside a log":    {files: map[string]string{"notes": "so far\n", "audit.log": scale(1)}},
		"a log that is all bad": {files: map[string]string{"old.log": "node-1 " + scale(1), "audit.log": scale(2)}, wantBroken: 1},
	} {
		t.Run(name, func(t *testing.T) {
			log, err := Read(t.Context(), []string{saveFiles(t, test.files)}, nil, everything)
			if !errors.Is(err, test.wantErr) {
				t.Fatalf("got %v, want %v", err, test.wantErr)
			}
			if err == nil && log.Broken != test.wantBroken {
				t.Errorf("%d lines are broken, want %d", log.Broken, test.wantBroken)
			}
		})
	}
}

func TestStandardInputThatCannotBeRead(t *testing.T) {
	for name, test := range map[string]struct {
		args  []string
		stdin io.Reader
		want  string
	}{
		"there is none":     {args: []string{"-"}, want: "not available"},
		"it is named twice": {args: []string{"east=-", "west=-"}, stdin: strings.NewReader(scale(1)), want: "only once"},
	} {
		_, err := Read(t.Context(), test.args, test.stdin, everything)
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
}

func TestWhichLinesAreWorthDecoding(t *testing.T) {
	serviceScale := func(sent string) string {
		return entry{resource: "servicescales", name: "sizing", sent: sent}.line()
	}
	unnamed := strings.Replace(entry{verb: "create", name: "x", sent: manifest("")}.line(), `"name":"x",`, "", 1)
	for name, test := range map[string]struct {
		line string
		want bool
	}{
		"a write of the workload":           {scale(1), true},
		"a read of it":                      {entry{verb: "get"}.line(), false},
		"another kind":                      {entry{resource: "leases"}.line(), false},
		"no object":                         {`{"kind":"Event","verb":"get"}`, false},
		"another workload that mentions it": {entry{name: "cart", sent: manifest("")}.line(), false},
		"its name only in the body":         {unnamed, true},
		"fields in another order":           {`{"kind":"Event","objectRef":{"name":"cart","resource":"leases"}}`, true},
		"a ServiceScale of unknown target":  {serviceScale(""), true},
		"a ServiceScale that targets it":    {serviceScale(`{"spec":{"targetRef":{"name":"web"}}}`), true},
		"a ServiceScale of another target":  {serviceScale(`{"spec":{"targetRef":{"name":"cart"}}}`), false},
	} {
		if got := newCollector(onlyWeb).mayWant([]byte(test.line)); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestASkimmedLineStillGivesItsTimeAndUser(t *testing.T) {
	log := readText(t, readBy("uid", 1)+scale(5)+readBy("uid", 9), onlyWeb)
	if covered := log.Last.Sub(log.First); covered != 8*time.Second || !log.HasControllers {
		t.Errorf("the log covers %s, and HasControllers is %t", covered, log.HasControllers)
	}
}

func TestIndexOfAgreesWithTheLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := rapid.StringMatching(`[abR]{0,12}`).Draw(t, "line")
		word := rapid.StringMatching(`[ab]{0,2}R[abR]{0,2}`).Draw(t, "word")
		if got := indexOf([]byte(line), word, 'R'); got != strings.Index(line, word) {
			t.Fatalf("got %d, want %d", got, strings.Index(line, word))
		}
	})
}

func TestStatusWritesAreThinnedUnlessReadinessIsWanted(t *testing.T) {
	var text string
	for second := range 4 {
		text += entry{second: second, verb: "update", subresource: "status", sent: manifest(`"replicas":5`)}.line()
	}
	for readiness, want := range map[bool][]int{false: {0, 3}, true: {0, 1, 2, 3}} {
		log := readText(t, text, Options{Wants: everything.Wants, Readiness: readiness})
		if got := secondsOf(log); !slices.Equal(got, want) {
			t.Errorf("with Readiness %t: got requests at %v, want %v", readiness, got, want)
		}
		if hasReady := log.Requests[0].Ready != nil; hasReady != readiness {
			t.Errorf("with Readiness %t: Ready is %v", readiness, log.Requests[0].Ready)
		}
	}
}

func TestSplitArgument(t *testing.T) {
	t.Chdir(saveFiles(t, map[string]string{"day=31": ""}))
	for arg, want := range map[string]struct{ cluster, path string }{
		"audit.log":       {"", "audit.log"},
		"east=audit.log":  {"east", "audit.log"},
		"east=-":          {"east", "-"},
		"day=31":          {"", "day=31"},
		"east=day=31":     {"east", "day=31"},
		"export/day=30/a": {"", "export/day=30/a"},
	} {
		if clusterName, path := SplitArgument(arg); clusterName != want.cluster || path != want.path {
			t.Errorf("%s: got %q and %q", arg, clusterName, path)
		}
	}
}

func TestALineOnANameThatOnlyStartsWithAWantedOneIsNotDecoded(t *testing.T) {
	c := newCollector(onlyWeb)
	for name, want := range map[string]bool{"web": true, "web-1": false, "webhook": false} {
		line := `{"verb":"patch","objectRef":{"resource":"deployments","namespace":"shop","name":"` + name + `"}}`
		if got := c.mayWant([]byte(line)); got != want {
			t.Errorf("%s: got %t, want %t", name, got, want)
		}
	}
}
