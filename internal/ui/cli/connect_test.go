package cli

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/spf13/pflag"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

func TestEachContextGetsWhatKubectlsLoaderGives(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kubeconfig")
	const kubeconfig = `{clusters: [{name: c, cluster: {server: "https://cluster.invalid"}}],
contexts: [{name: east, context: {cluster: c, user: a, namespace: own}}],
users: [{name: a, user: {token: a, as: nobody, as-user-extra: {scope: [all]}}}, {name: b, user: {token: b}}]}`
	if err := os.WriteFile(path, []byte(kubeconfig), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{nil, {
		"-n=shop", "--user=b", "--as=ann", "--as-uid=1", "--as-group=oncall", "--as-user-extra=k=v=w", "--request-timeout=3s",
		"--insecure-skip-tls-verify", "--disable-compression",
	}} {
		a := &app{kube: newConfigFlags()}
		set := pflag.NewFlagSet("", pflag.ContinueOnError)
		a.kube.AddFlags(set)
		if err := set.Parse(append(args, "--kubeconfig", path)); err != nil {
			t.Fatal(err)
		}
		flags := a.flagsFor("east")
		theirs := flags.ToRawKubeConfigLoader()
		raw, _ := theirs.RawConfig()
		ours := loaderFor(flags, &raw, theirs.ConfigAccess())
		got, err := ours.ClientConfig()
		want, _ := theirs.ClientConfig()
		gotNamespace, _, _ := ours.Namespace()
		wantNamespace, _, _ := theirs.Namespace()
		if err != nil || !reflect.DeepEqual(got, want) || gotNamespace != wantNamespace {
			t.Errorf("%q: got %v in %s, %v; want %v in %s", args, got, gotNamespace, err, want, wantNamespace)
		}
	}
}

func TestContextsAreMatchedByNameOrGlob(t *testing.T) {
	const cloud = "arn:aws:eks:us-east-1:1:cluster/prod"
	const padded = " east "
	kubeconfig := &clientcmdapi.Config{Contexts: map[string]*clientcmdapi.Context{"east": {}, "east.2": {}, "east-2": {}, cloud: {}}}
	for pattern, want := range map[string][]string{
		padded:     {"east"},
		"east.2":   {"east.2"},
		"east?2":   {"east-2", "east.2"},
		"arn*prod": {cloud},
		"eas":      nil,
	} {
		got, err := contextsMatching(kubeconfig, pattern)
		slices.Sort(got)
		if !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q: got %q, %v; want %q", pattern, got, err, want)
		}
	}
}
