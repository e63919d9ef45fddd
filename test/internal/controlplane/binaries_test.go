//go:build unix

package controlplane

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

const etcdArchive = "etcd-" + etcdVersion + "-linux-amd64.tar.gz"

// published returns the files of release 1.25.3. Each binary holds its own name.
func published(t *testing.T) map[string]string {
	t.Helper()
	var archive bytes.Buffer
	zipper := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipper)
	for _, name := range []string{"etcdctl", "etcd"} {
		err := files.WriteHeader(&tar.Header{Name: "release/" + name, Size: int64(len(name))})
		if _, writeErr := files.Write([]byte(name)); err != nil || writeErr != nil {
			t.Fatal(err, writeErr)
		}
	}
	if err := errors.Join(files.Close(), zipper.Close()); err != nil {
		t.Fatal(err)
	}
	site := map[string]string{
		"/stable-1.25.txt":                    "v1.25.3\n",
		"/" + etcdVersion + "/" + etcdArchive: archive.String(),
		"/" + etcdVersion + "/SHA256SUMS":     fmt.Sprintf("00  other.zip\n%x  %s\n", sha256.Sum256(archive.Bytes()), etcdArchive),
	}
	for _, name := range kubernetesBinaries() {
		site["/v1.25.3/bin/linux/amd64/"+name] = name
		site["/v1.25.3/bin/linux/amd64/"+name+".sha256"] = fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	}
	return site
}

func serve(t *testing.T, site map[string]string) releases {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, ok := site[r.URL.Path]
		if !ok {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, content)
	}))
	t.Cleanup(server.Close)
	return releases{kubernetesURL: server.URL, etcdURL: server.URL, goos: "linux", goarch: "amd64"}
}

func TestConcurrentCallersShareOneDownload(t *testing.T) {
	for _, version := range []string{"1.25", "1.25.3"} {
		source := serve(t, published(t))
		prefix := filepath.Join(t.TempDir(), version)
		var installs atomic.Int32
		var callers sync.WaitGroup
		for range 4 {
			callers.Go(func() {
				bin, err := installOnce(t.Context(), prefix, planeBinaries(), func(staging string) error {
					installs.Add(1)
					return source.install(t.Context(), version, staging)
				})
				for _, name := range append(kubernetesBinaries(), "etcd") {
					if got, _ := os.ReadFile(filepath.Join(bin, name)); string(got) != name {
						t.Errorf("%s: %s holds %q (error: %v)", version, name, got, err)
					}
				}
			})
		}
		callers.Wait()
		if n := installs.Load(); n != 1 {
			t.Errorf("%s: installed %d times", version, n)
		}
	}
}

func TestCacheThatLacksABinaryIsRepaired(t *testing.T) {
	source := serve(t, published(t))
	prefix := filepath.Join(t.TempDir(), "prefix")
	install := func(staging string) error { return source.install(t.Context(), "1.25.3", staging) }
	if err := install(prefix); err != nil {
		t.Fatal(err)
	}
	scheduler := filepath.Join(prefix, "bin", "kube-scheduler")
	if err := os.Remove(scheduler); err != nil {
		t.Fatal(err)
	}
	if _, err := installOnce(t.Context(), prefix, planeBinaries(), install); err != nil {
		t.Fatal(err)
	}
	if !isExecutable(scheduler) {
		t.Errorf("%s is still missing", scheduler)
	}
}

func TestBadDownloadInstallsNothing(t *testing.T) {
	for _, test := range []struct{ name, path, content, goos, version, want string }{
		{"altered binary", "/v1.25.3/bin/linux/amd64/kubectl", "altered", "linux", "1.25.3", "not the published"},
		{"altered archive", "/" + etcdVersion + "/" + etcdArchive, "altered", "linux", "1.25.3", "not the published"},
		{"no checksum", "/" + etcdVersion + "/SHA256SUMS", "00  other.zip", "linux", "1.25.3", "no checksum"},
		{"unknown release", "", "", "linux", "1.99.0", "404"},
		{"no servers", "", "", "darwin", "1.25.3", "darwin/amd64; run the tests on Linux"},
	} {
		t.Run(test.name, func(t *testing.T) {
			site := published(t)
			site[test.path] = test.content
			source := serve(t, site)
			prefix := filepath.Join(t.TempDir(), "prefix")
			source.goos = test.goos
			_, err := installOnce(t.Context(), prefix, planeBinaries(), func(staging string) error {
				return source.install(t.Context(), test.version, staging)
			})
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got error %v, want one with %q", err, test.want)
			}
			if _, err := os.Stat(prefix); !errors.Is(err, os.ErrNotExist) {
				t.Errorf("%s exists", prefix)
			}
		})
	}
}

func TestBadEnvironmentIsNamed(t *testing.T) {
	for name, value := range map[string]string{"KUBEBUILDER_ASSETS": t.TempDir(), "K8S_VERSION": "latest"} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("KUBEBUILDER_ASSETS", "")
			t.Setenv(name, value)
			if _, err := Binaries(t.Context()); err == nil || !strings.Contains(err.Error(), name) {
				t.Errorf("got error %v", err)
			}
		})
	}
}
