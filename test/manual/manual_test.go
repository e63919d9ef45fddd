// Package manual_test runs the commands that the manual's pages show with their output, and holds
// the manual's links to the files they name.
package manual_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

const checkout = "../.."

var (
	update = flag.Bool("update", false, "write each command's output into the page")
	plane  rig.Cluster
)

func TestMain(m *testing.M) { plane.Main(m) }

func TestPagesOnTheExamples(t *testing.T) {
	for _, page := range []string{"README.md", "docs/fit.md", "docs/failover.md"} {
		dir := t.TempDir()
		rig.Check(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(checkout, "examples"))))
		runPageWithoutCluster(t, page, dir)
	}
}

func TestEvidence(t *testing.T) {
	dir := t.TempDir()
	testdata, err := filepath.Abs(filepath.Join(checkout, "testdata"))
	rig.Check(t, errors.Join(err, os.Symlink(testdata, filepath.Join(dir, "testdata"))))
	runPageWithoutCluster(t, "docs/evidence.md", dir)
}

// giveNodesRoom makes the stand-in's nodes fit for a forecast: each has allocatable resources, and no taint.
func giveNodesRoom(ns *rig.Namespace) {
	const allocatable = `{"status": {"allocatable": {"cpu": "8", "memory": "32Gi", "pods": "110"}}}`
	for i := range kubelet.Nodes {
		node := fmt.Sprintf("node/node-%d", i)
		ns.Kubectl("patch", node, "--subresource=status", "--type=merge", "-p", allocatable).WantExit(0)
		ns.Kubectl("patch", node, "--type=merge", "-p", `{"spec": {"taints": null}}`).WantExit(0)
	}
}

// runPageWithoutCluster runs a page in a directory, with the plugin where a build leaves it.
func runPageWithoutCluster(t *testing.T, page, dir string) {
	t.Helper()
	bin := filepath.Join(dir, "bin")
	rig.Check(t, os.Mkdir(bin, 0o750))
	rig.Check(t, os.Symlink(plane.Plugin(t), filepath.Join(bin, "kubectl-servicescale")))
	runPage(t, page, dir, []string{"HOME=" + dir, "KUBECONFIG=" + filepath.Join(dir, "none")})
}

func TestRunbookAndUndo(t *testing.T) {
	if !plane.ServesHold(t) {
		t.Skip("the runbook shows a cluster that can have the hold")
	}
	stopMetrics, err := standin.StartMetrics(t.Context(), plane.Client)
	rig.Check(t, err)
	t.Cleanup(stopMetrics)
	ns := plane.NamespaceNamed(t, "shop")
	giveNodesRoom(ns)
	apply := func(d *appsv1.Deployment) {
		d.APIVersion, d.Kind = "apps/v1", "Deployment"
		manifest, err := json.Marshal(d)
		rig.Check(t, err)
		ns.Apply(string(manifest))
	}
	ns.StuckBy("checkout", apply)
	for name, tier := range map[string]string{"search": "1", "reports": "3"} {
		deployment := rig.Deployment(name, 4)
		deployment.Labels["tier"] = tier
		deployment.Spec.Template.Spec.Containers[0].Resources.Requests = corev1.ResourceList{
			corev1.ResourceCPU: resource.MustParse(map[string]string{"search": "500m", "reports": "1"}[name]), corev1.ResourceMemory: resource.MustParse("1Gi"),
		}
		apply(deployment)
		ns.WaitRollout(name)
	}
	stageDrops(ns)
	rig.Check(t, os.WriteFile(filepath.Join(ns.Home, "catalog.yaml"), []byte(catalog(20, "v2")), 0o600))
	rig.Check(t, os.CopyFS(filepath.Join(ns.Home, "examples"), os.DirFS(filepath.Join(checkout, "examples"))))
	// This also puts the plugin on the PATH that the page's commands get.
	ns.Kubectl("servicescale", "version").WantExit(0)
	runPage(t, "docs/runbook.md", ns.Home, ns.Command("version").Env)

	// This page starts from the cluster as the runbook has installed it.
	store := plane.NamespaceNamed(t, "store")
	stageDrops(store)
	store.Kubectl("servicescale", "version").WantExit(0)
	runPage(t, "docs/undo.md", store.Home, store.Command("version").Env)
}

func catalog(replicas int, version string) string {
	const format = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: catalog}, spec: {replicas: %d,
		selector: {matchLabels: {app: catalog}},
		template: {metadata: {labels: {app: catalog}}, spec: {containers: [{name: app, image: "catalog:%s"}]}}}}`
	return fmt.Sprintf(format, replicas, version)
}

// stageDrops has a deploy reset catalog, a person scale cart down, and a person cut the maximum of queue's HPA.
func stageDrops(ns *rig.Namespace) {
	ns.Apply(catalog(3, "v1"))
	ns.WaitRollout("catalog")
	ns.Kubectl("scale", "deployment/catalog", "--replicas=20").WantExit(0)
	ns.WaitReady("deployment/catalog", 20)
	ns.Apply(catalog(3, "v2"))
	ns.WaitRollout("catalog")

	ns.Deploy("cart", 12)
	ns.Kubectl("scale", "deployment/cart", "--replicas=2").WantExit(0)
	ns.WaitRollout("cart")

	ns.Deploy("queue", 8)
	hpa := rig.LoadedHPA("queue", 2, 10, 8)
	hpa.Spec.ScaleTargetRef.Name = "queue"
	ns.Create(hpa)
	ns.PatchByHand("hpa/queue", `{"spec":{"maxReplicas":3}}`)
	ns.WaitReplicas("deployment/queue", 3)
	ns.WaitRollout("queue")
}

var consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")

// runPage runs each line that starts with "$ " in a console block. The lines
// after it are what it must print.
func runPage(t *testing.T, page, dir string, env []string) {
	t.Helper()
	path := filepath.Join(checkout, page)
	written, err := os.ReadFile(path)
	rig.Check(t, err)
	commands := 0
	printed := consoleBlock.ReplaceAllStringFunc(string(written), func(block string) string {
		transcript := "```console\n"
		for line := range strings.Lines(block) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				commands++
				transcript += line + run(t, dir, env, command)
			}
		}
		return transcript + "```"
	})
	switch diff := cmp.Diff(steady(string(written)), steady(printed)); {
	case commands == 0:
		t.Errorf("%s has no command to run", page)
	case *update:
		rig.Check(t, os.WriteFile(path, []byte(printed), 0o644))
	case diff != "":
		t.Errorf("%s is out of date; run this test with -update (-page +printed):\n%s", page, diff)
	}
}

func run(t *testing.T, dir string, env []string, command string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "/bin/sh", "-c", command)
	var stderr strings.Builder
	cmd.Dir = dir
	cmd.Env = env
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	wantExit := 0
	if strings.HasSuffix(command, "# exits 1\n") {
		wantExit = 1
	}
	if cmd.ProcessState.ExitCode() != wantExit {
		t.Fatalf("%s%v\n%s%s", command, err, stdout, &stderr)
	}
	return string(stdout)
}

var changing = regexp.MustCompile(`-[b-df-hj-np-tv-z2-9]{8,10}\b|\b(\d+[smhdy])+( ago|  )|\d+ (second|minute)s? ago|\d{4}-\S+Z|  +`)

// steady drops what differs from run to run: template hashes, times, and the padding they move.
func steady(page string) []string {
	return strings.Split(changing.ReplaceAllString(page, "  "), "\n")
}

var link = regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`)

// goBlock matches a sample of Go, in which a generic call looks like a link.
var goBlock = regexp.MustCompile("(?s)```go\n.*?```")

func TestLinks(t *testing.T) {
	pages, err := filepath.Glob(checkout + "/docs/*.md")
	rig.Check(t, err)
	readme, err := os.ReadFile(checkout + "/README.md")
	rig.Check(t, err)
	for _, page := range pages {
		if !strings.Contains(string(readme), "(docs/"+filepath.Base(page)+")") {
			t.Errorf("the README does not list %s", page)
		}
	}
	for _, page := range append(pages, checkout+"/README.md", checkout+"/CONTRIBUTING.md") {
		text, err := os.ReadFile(page)
		rig.Check(t, err)
		for _, match := range link.FindAllStringSubmatch(goBlock.ReplaceAllString(string(text), ""), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(target); err != nil || match[2] != "" && !hasHeading(t, target, match[2]) {
				t.Errorf("%s links to %s%s, which does not exist", page, match[1], match[2])
			}
		}
	}
}

var notInAnchor = regexp.MustCompile(`[^a-z0-9 -]`)

func hasHeading(t *testing.T, page, anchor string) bool {
	t.Helper()
	text, err := os.ReadFile(page)
	rig.Check(t, err)
	for line := range strings.Lines(string(text)) {
		title := strings.TrimSpace(notInAnchor.ReplaceAllString(strings.ToLower(line), ""))
		if strings.HasPrefix(line, "#") && "#"+strings.ReplaceAll(title, " ", "-") == anchor {
			return true
		}
	}
	return false
}
