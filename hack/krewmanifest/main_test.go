package main

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestFill(t *testing.T) {
	const linux, windows = "kubectl-servicescale_v1.2.3_linux_arm64.tar.gz", "kubectl-servicescale_v1.2.3_windows_amd64.zip"
	const sumOfABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	for name, tc := range map[string]struct {
		files         []string
		want, wantErr string
	}{
		"linux":        {files: []string{linux, "checksums.txt"}, want: "/v1.2.3/" + linux + "\n    sha256: \"" + sumOfABC + "\"\n    bin: kubectl-servicescale\n"},
		"windows":      {files: []string{linux, windows}, want: "bin: kubectl-servicescale.exe\n"},
		"no archive":   {files: []string{"checksums.txt"}, wantErr: "no file's name matches"},
		"two versions": {files: []string{linux, strings.Replace(windows, "1.2.3", "1.2.4", 1)}, wantErr: "both v1.2.3 and v1.2.4"},
	} {
		t.Run(name, func(t *testing.T) {
			folder := fstest.MapFS{}
			for _, file := range tc.files {
				folder[file] = &fstest.MapFile{Data: []byte("abc")}
			}
			var out strings.Builder
			err := fill(&out, "../../krew/servicescale.yaml.tmpl", folder)
			if tc.wantErr != "" {
				if err == nil || !strings.Contains(err.Error(), tc.wantErr) {
					t.Errorf("got error %v, want %q", err, tc.wantErr)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			if !strings.Contains(out.String(), tc.want) {
				t.Errorf("want %q in\n%s", tc.want, &out)
			}
		})
	}
}
