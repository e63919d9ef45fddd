package version

import (
	"runtime/debug"
	"testing"
)

func TestNewInfo(t *testing.T) {
	const pseudo = "v0.0.0-20260102030405-0123456789ab+dirty"
	for _, tc := range []struct{ name, release, module, commit, want string }{
		{"a release", "v1.2.3", pseudo, "0123456789abcdef", "v1.2.3"},
		{"a checkout", "", pseudo, "0123456789abcdef", pseudo},
		{"go install of a tag", "", "v1.2.3", "", "v1.2.3"},
		{"-buildvcs=false", "", "(devel)", "", "v0.0.0-devel"},
		{"no build information", "", "", "", "v0.0.0-devel"},
	} {
		build := &debug.BuildInfo{Main: debug.Module{Version: tc.module}}
		if tc.commit != "" {
			build.Settings = []debug.BuildSetting{{Key: "vcs.revision", Value: tc.commit}, {Key: "vcs", Value: "git"}}
		}
		if got := newInfo(tc.release, build); got.Version != tc.want || got.Commit != tc.commit {
			t.Errorf("%s: got %+v, want version %q and commit %q", tc.name, got, tc.want, tc.commit)
		}
	}
}
