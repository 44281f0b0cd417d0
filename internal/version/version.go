// Package version names the build.
package version

import "runtime/debug"

// scripts/release.sh sets both with the linker's -X, since it builds from a copy that has no history.
var release, commit string

// String names the commit that the binary was built from, as 0123456789ab, or in a release as 1.2.3+0123456789ab.
// Uncommitted changes add "-modified". A build that recorded no commit is "unknown".
func String() string {
	if release != "" {
		return release + "+" + commit
	}
	revision, modified := "unknown", ""
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch {
			case setting.Key == "vcs.revision":
				revision = setting.Value[:min(12, len(setting.Value))]
			case setting.Key == "vcs.modified" && setting.Value == "true":
				modified = "-modified"
			}
		}
	}
	return revision + modified
}
