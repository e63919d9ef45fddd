package controlplane

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const (
	etcdVersion = "v3.5.21"
	maxTextSize = 1 << 20
)

// releases is where Kubernetes and etcd publish their builds for a platform.
type releases struct {
	kubernetesURL, etcdURL string
	goos, goarch           string
}

func officialReleases() releases {
	return releases{
		kubernetesURL: "https://dl.k8s.io/release",
		etcdURL:       "https://github.com/etcd-io/etcd/releases/download",
		goos:          runtime.GOOS,
		goarch:        runtime.GOARCH,
	}
}

// install downloads the binaries to prefix/bin and checks each against its
// published SHA-256.
func (r releases) install(ctx context.Context, version, prefix string) error {
	if r.goos != "linux" || !slices.Contains([]string{"amd64", "arm64", "ppc64le", "s390x"}, r.goarch) {
		return errNoServers(r.goos, r.goarch)
	}
	version, err := r.resolvePatchRelease(ctx, version)
	if err != nil {
		return err
	}
	bin := filepath.Join(prefix, "bin")
	if err := os.MkdirAll(bin, 0o750); err != nil {
		return err
	}
	for _, name := range kubernetesBinaries() {
		url := fmt.Sprintf("%s/v%s/bin/%s/%s/%s", r.kubernetesURL, version, r.goos, r.goarch, name)
		if err := download(ctx, url, url+".sha256", filepath.Join(bin, name)); err != nil {
			return err
		}
	}
	return r.installEtcd(ctx, prefix)
}

// resolvePatchRelease turns a version such as 1.25 into its latest patch release. It leaves 1.25.3 as it is.
func (r releases) resolvePatchRelease(ctx context.Context, version string) (string, error) {
	if strings.Count(version, ".") != 1 {
		return version, nil
	}
	latest, err := fetchText(ctx, r.kubernetesURL+"/stable-"+version+".txt")
	if err != nil {
		return "", err
	}
	return parseVersion(latest)
}

func (r releases) installEtcd(ctx context.Context, prefix string) error {
	folder := r.etcdURL + "/" + etcdVersion
	name := fmt.Sprintf("etcd-%s-%s-%s.tar.gz", etcdVersion, r.goos, r.goarch)
	archive := filepath.Join(prefix, name)
	if err := download(ctx, folder+"/"+name, folder+"/SHA256SUMS", archive); err != nil {
		return err
	}
	if err := extract(archive, "etcd", filepath.Join(prefix, "bin")); err != nil {
		return fmt.Errorf("extracting etcd from %s: %w", name, err)
	}
	return os.Remove(archive)
}

// download saves a file as an executable, and checks it against the SHA-256 that sumsURL publishes.
func download(ctx context.Context, url, sumsURL, dest string) error {
	sums, err := fetchText(ctx, sumsURL)
	if err != nil {
		return err
	}
	want := checksumOf(path.Base(url), sums)
	if want == "" {
		return fmt.Errorf("%s has no checksum for %s", sumsURL, path.Base(url))
	}
	body, err := fetch(ctx, url)
	if err != nil {
		return err
	}
	defer body.Close()
	hash := sha256.New()
	if err := writeExecutable(dest, io.TeeReader(body, hash)); err != nil {
		return fmt.Errorf("downloading %s: %w", url, err)
	}
	if got := hex.EncodeToString(hash.Sum(nil)); got != want {
		return fmt.Errorf("%s has checksum %s, not the published %s", url, got, want)
	}
	return nil
}

// checksumOf finds the checksum of a file in sums, which is a bare checksum or the output of sha256sum.
func checksumOf(name, sums string) string {
	for line := range strings.Lines(sums) {
		fields := strings.Fields(line)
		isBare := len(fields) == 1
		namesFile := len(fields) == 2 && fields[1] == name
		if isBare || namesFile {
			return fields[0]
		}
	}
	return ""
}

func fetch(ctx context.Context, url string) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return nil, err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK {
		resp.Body.Close()
		return nil, fmt.Errorf("downloading %s: %s", url, resp.Status)
	}
	return resp.Body, nil
}

func fetchText(ctx context.Context, url string) (string, error) {
	body, err := fetch(ctx, url)
	if err != nil {
		return "", err
	}
	defer body.Close()
	text, err := io.ReadAll(io.LimitReader(body, maxTextSize))
	return strings.TrimSpace(string(text)), err
}

// extract copies the file called name, wherever it is in the archive, to dir.
func extract(archive, name, dir string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	entries := tar.NewReader(unzipped)
	for {
		header, err := entries.Next()
		if err != nil {
			return err
		}
		if header.Typeflag == tar.TypeReg && path.Base(header.Name) == name {
			return writeExecutable(filepath.Join(dir, name), entries)
		}
	}
}

func writeExecutable(dest string, content io.Reader) error {
	file, err := os.OpenFile(dest, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o700)
	if err != nil {
		return err
	}
	if _, err := io.Copy(file, content); err != nil {
		file.Close()
		return err
	}
	return file.Close()
}
