package testkit

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
)

// raceEnabled reports whether this test process was built with the race detector.
func raceEnabled() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// watchRaces returns the variable that sends race reports to files in dir, and fails the test at its end for each.
// A report on stderr would be missed: nobody reads that of a detached engine, and a killed one has no exit code.
func watchRaces(t testing.TB, dir string) string {
	prefix := filepath.Join(dir, "race")
	t.Cleanup(func() {
		reports, _ := filepath.Glob(prefix + ".*") // the detector appends the process id
		for _, path := range reports {
			report, _ := os.ReadFile(path)
			t.Errorf("a process of this test had a data race:\n%s", report)
		}
	})
	return "GORACE=atexit_sleep_ms=0 log_path=" + prefix
}
