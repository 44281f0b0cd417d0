package results

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Env returns the NAME=value settings that make runners report each test, given the command's present environment
// and a fresh writable folder.
//
// They only add to what a runner prints. No runner is told to write a file into the folder: that would replace a
// report or a reporter that the project has chosen, and a later step may depend on it.
func Env(env []string, _ string) []string {
	settings := []string{
		// Only go test knows -test.v. With -v, go build and go run would print more too.
		"GOFLAGS=" + strings.TrimSpace("-test.v=true "+goFlags(env)),
	}
	options := lookup(env, "PYTEST_ADDOPTS")
	if !strings.Contains(options, "no:terminal") { // Without that plugin, pytest refuses -r.
		// The summary names the tests that passed, and ends with those that failed.
		settings = append(settings, "PYTEST_ADDOPTS="+strings.TrimSpace(options+" -rpxXEf"))
	}
	if lookup(env, "CTEST_OUTPUT_ON_FAILURE") == "" {
		settings = append(settings, "CTEST_OUTPUT_ON_FAILURE=1")
	}
	return settings
}

// goFlags returns the flags in force. The variable would hide those that go env -w has stored.
func goFlags(env []string) string {
	flags := lookup(env, "GOFLAGS")
	if flags != "" {
		return flags
	}
	stored, _ := os.ReadFile(goEnvFile(env)) // Most users have no such file.
	return lookup(strings.Split(string(stored), "\n"), "GOFLAGS")
}

func goEnvFile(env []string) string {
	named, config := lookup(env, "GOENV"), lookup(env, "XDG_CONFIG_HOME")
	switch {
	case named == "off":
		return ""
	case named != "":
		return named
	case runtime.GOOS == "darwin":
		config = filepath.Join(lookup(env, "HOME"), "Library", "Application Support")
	case config == "":
		config = filepath.Join(lookup(env, "HOME"), ".config")
	}
	return filepath.Join(config, "go", "env")
}

// lookup returns the last value of a variable, which is the one that a process gets.
func lookup(env []string, name string) string {
	last := ""
	for _, setting := range env {
		value, found := strings.CutPrefix(setting, name+"=")
		if found {
			last = value
		}
	}
	return last
}
