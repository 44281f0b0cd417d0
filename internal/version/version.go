// Package version names the build.
package version

import "runtime/debug"

// Version is set for a release: -ldflags "-X agent-team/internal/version.Version=v1.0.0".
var Version string

// String returns Version, else the commit that the binary was built from, else "unknown".
func String() string {
	if Version != "" {
		return Version
	}
	commit, modified := "unknown", ""
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch {
			case setting.Key == "vcs.revision":
				commit = setting.Value[:min(12, len(setting.Value))]
			case setting.Key == "vcs.modified" && setting.Value == "true":
				modified = "-modified"
			}
		}
	}
	return commit + modified
}
