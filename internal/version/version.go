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

// unversioned is the version of a build that Go was told nothing about, as with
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
	return newInfo(release, build)
}

// newInfo describes a build. It takes the version from the linker's release if that is set, and otherwise from the module.
func newInfo(release string, build *debug.BuildInfo) Info {
	// Go says "(devel)" for a module whose version it does not know.
	moduleVersion := strings.TrimPrefix(build.Main.Version, "(devel)")
	info := Info{
		Version:   cmp.Or(release, moduleVersion, unversioned),
		GoVersion: runtime.Version(),
		Platform:  runtime.GOOS + "/" + runtime.GOARCH,
	}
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
