// Package manual_test runs the commands of the README and the runbook, and holds
// the manual's links to the files they name.
package manual_test

import (
	"encoding/json"
	"errors"
	"flag"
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

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

const checkout = "../.."

var (
	update = flag.Bool("update", false, "write each command's output into the page")
	plane  rig.Cluster
)

func TestMain(m *testing.M) { plane.Main(m) }

func TestReadme(t *testing.T) {
	dir := t.TempDir()
	rig.Check(t, errors.Join(os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(checkout, "examples"))),
		os.Mkdir(filepath.Join(dir, "bin"), 0o750), os.Symlink(plane.Plugin(t), filepath.Join(dir, "bin", "kubectl-servicescale"))))
	runPage(t, "README.md", dir, []string{"HOME=" + dir, "KUBECONFIG=" + filepath.Join(dir, "none")})
}

func TestRunbook(t *testing.T) {
	if !plane.ServesHold(t) {
		t.Skip("the runbook shows a cluster that can have the hold")
	}
	ns := plane.NamespaceNamed(t, "shop")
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
	catalog := func(version string) string {
		return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: catalog}, spec: {replicas: 3, selector: {matchLabels: {app: catalog}}, ` +
			`template: {metadata: {labels: {app: catalog}}, spec: {containers: [{name: app, image: "catalog:` + version + `"}]}}}}`
	}
	ns.Apply(catalog("v1"))
	ns.WaitRollout("catalog")
	ns.Kubectl("scale", "deployment/catalog", "--replicas=20").WantExit(0)
	ns.WaitReady("deployment/catalog", 20)
	ns.Apply(catalog("v2"))
	ns.WaitRollout("catalog")
	rig.Check(t, os.CopyFS(filepath.Join(ns.Home, "examples"), os.DirFS(filepath.Join(checkout, "examples"))))
	// This also puts the plugin on the PATH that the page's commands get.
	ns.Kubectl("servicescale", "version").WantExit(0)
	runPage(t, "docs/runbook.md", ns.Home, ns.Command("version").Env)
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
	if err != nil {
		t.Fatalf("%s%v\n%s%s", command, err, stdout, &stderr)
	}
	return string(stdout)
}

var changing = regexp.MustCompile(`-[b-df-hj-np-tv-z2-9]{8,10}\b|\b(\d+[smhdy])+ ago|\d+ (second|minute)s? ago|\d{4}-\S+Z|  +`)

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
