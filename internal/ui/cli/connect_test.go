package cli

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/spf13/pflag"
)

func TestEachContextGetsWhatKubectlsLoaderGives(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kubeconfig")
	const kubeconfig = `{clusters: [{name: c, cluster: {server: "https://cluster.invalid"}}], contexts: [{name: east, context: {cluster: c, user: a, namespace: own}}],
users: [{name: a, user: {token: a, as: nobody, as-user-extra: {scope: [all]}}}, {name: b, user: {token: b}}]}`
	if err := os.WriteFile(path, []byte(kubeconfig), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{nil, {
		"-n=shop", "--user=b", "--as=ann", "--as-uid=1", "--as-group=oncall", "--as-user-extra=k=v=w", "--request-timeout=3s",
		"--insecure-skip-tls-verify", "--disable-compression",
	}} {
		a, set := &app{kube: newConfigFlags()}, pflag.NewFlagSet("", pflag.ContinueOnError)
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
