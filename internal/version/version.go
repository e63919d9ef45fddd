// Package version says which build is running.
package version

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

// release is set by the linker in a release build.
var release string

// unversioned is for a build that Go was told nothing about, as with
// -buildvcs=false. It is a semantic version, since krew accepts no other.
const unversioned = "v0.0.0-devel"

// Info describes a build.
type Info struct {
	Version string `json:"version"`
	// Commit is empty unless the build was made in a Git checkout.
	Commit    string `json:"commit,omitempty"`
	GoVersion string `json:"goVersion"`
	Platform  string `json:"platform"`
}

// Get describes this build.
func Get() Info {
	build, ok := debug.ReadBuildInfo()
	if !ok {
		build = &debug.BuildInfo{}
	}
	return describe(release, build)
}

func describe(release string, build *debug.BuildInfo) Info {
	module := strings.TrimPrefix(build.Main.Version, "(devel)")
	info := Info{Version: cmp.Or(release, module, unversioned), GoVersion: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	for _, setting := range build.Settings {
		if setting.Key == "vcs.revision" {
			info.Commit = setting.Value
		}
	}
	return info
}

// UserAgent names the build in an API server's audit log.
func (i Info) UserAgent() string {
	return fmt.Sprintf("kubectl-servicescale/%s (%s)", i.Version, i.Platform)
}
