package cli

import (
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"
)

func runWithoutCluster(t *testing.T, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	t.Setenv("KUBECONFIG", t.TempDir()+"/none")
	streams, _, out, errOut := genericiooptions.NewTestIOStreams()
	// With nil for arguments, cobra would read those of the test binary.
	code = Run(t.Context(), append([]string{}, args...), streams)
	return out.String(), errOut.String(), code
}

// opensWith reports whether a text begins with some words, however either is wrapped.
func opensWith(text, words string) bool {
	unwrap := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	return strings.HasPrefix(unwrap(text), unwrap(words))
}

func TestHelpOpensWithTheEffectAndExamples(t *testing.T) {
	root := NewCommand(genericiooptions.NewTestIOStreamsDiscard())
	overview, _, _ := runWithoutCluster(t)
	for _, cmd := range root.Commands() {
		t.Run(cmd.Name(), func(t *testing.T) {
			help, _, code := runWithoutCluster(t, cmd.Name(), "--help")
			if code != exitDone || cmd.Long == "" || !opensWith(help, cmd.Long) {
				t.Errorf("exit code %d, and the help does not open with a description:\n%s", code, help)
			}
			if !strings.Contains(cmd.Example, cmd.CommandPath()) || !opensWith(help, cmd.Long+" Examples: "+cmd.Example) {
				t.Errorf("no example of the command follows the description:\n%s", help)
			}
			if !strings.Contains(help, "Usage:\n  kubectl servicescale "+cmd.Use) || !strings.Contains(help, `"kubectl servicescale options"`) {
				t.Errorf("the usage lines do not say \"kubectl servicescale\":\n%s", help)
			}
			if strings.Contains(help, "--client-key") {
				t.Errorf("the connection flags are in the way:\n%s", help)
			}
			if topic, _, _ := runWithoutCluster(t, "help", cmd.Name()); topic != help {
				t.Errorf("help %s differs from --help:\n%s", cmd.Name(), topic)
			}
			if !strings.Contains(overview, "\n  "+cmd.Name()+" ") {
				t.Errorf("the overview leaves it out:\n%s", overview)
			}
		})
	}
}

// streamHas reports whether a stream contains a part. With no part, the stream must be empty.
func streamHas(stream, part string) bool {
	if part == "" {
		return stream == ""
	}
	return strings.Contains(stream, part)
}

func TestCommandsAboutThePlugin(t *testing.T) {
	for line, want := range map[string]struct {
		code           int
		stdout, stderr string
	}{
		"hael --dry-run":          {code: exitError, stderr: `unknown command "hael"; did you mean "heal"?`},
		"-n shop hael --help":     {code: exitError, stderr: `did you mean "heal"?`},
		"help hael":               {code: exitError, stderr: `did you mean "heal"?`},
		"frobnicate":              {code: exitError, stderr: `unknown command "frobnicate"; see "kubectl servicescale --help"`},
		"version 2":               {code: exitError, stderr: `unexpected argument "2"; see "kubectl servicescale version --help"`},
		"version -o wide":         {code: exitError, stderr: "use json or yaml"},
		"completion tcsh":         {code: exitError, stderr: `no completion for "tcsh"`},
		"--help":                  {stdout: `Use "kubectl servicescale <command> --help"`},
		"__complete install -o y": {stdout: "yaml\n:4\n", stderr: "NoFileComp"},
		"__complete watch -o j":   {stdout: "json\n:4\n", stderr: "NoFileComp"},
		"__complete help hea":     {stdout: "heal\n:4\n", stderr: "NoFileComp"},
		"options":                 {stdout: "--client-key"},
		"version":                 {stdout: "kubectl-servicescale v"},
		"version -o json":         {stdout: `"version": "v`},
		"version -o yaml":         {stdout: "\nversion: v"},
		"completion":              {stdout: "#!/bin/sh\n"},
		"completion bash":         {stdout: "-F __start_kubectl-servicescale kubectl-servicescale"},
		"completion zsh":          {stdout: "#compdef kubectl-servicescale"},
		"completion fish":         {stdout: "complete -c kubectl-servicescale"},
		"completion powershell":   {stdout: "-CommandName 'kubectl-servicescale'"},
	} {
		t.Run(line, func(t *testing.T) {
			stdout, stderr, code := runWithoutCluster(t, strings.Fields(line)...)
			if code != want.code || !streamHas(stdout, want.stdout) || !streamHas(stderr, want.stderr) {
				t.Errorf("got exit code %d, stdout %q and stderr %q; want %+v", code, stdout, stderr, want)
			}
		})
	}
}
