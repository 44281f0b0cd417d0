package backend

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"agent-team/internal/agent/catalog"
	"agent-team/internal/proc"
)

// askVersion asks the program at path for its version. It is "" when the program does not say.
func askVersion(ctx context.Context, path string, env []string) string {
	stdout := proc.Tail{Limit: MaxStderr}
	command := Query(env).Command([]string{path, "--version"})
	command.Stdout = &stdout
	if exit, err := command.Run(ctx); err != nil || exit.Code != 0 {
		return ""
	}
	return regexp.MustCompile(`\d+\.\d+\.\d+[\w.+-]*`).FindString(stdout.String())
}

// CheckVersion returns a CLI's version, and fails one that is older than the oldest that works.
// One that names no version passes.
func CheckVersion(ctx context.Context, b Builtin, env []string) (string, error) {
	path, err := b.Locate(env)
	if err != nil {
		return "", err
	}
	about := catalog.Named(b.Name())
	if _, generic := b.(Generic); generic {
		about = catalog.OfProgram(filepath.Base(path))
	}
	// An agent that we do not know might take --version for a prompt, or be an interpreter.
	if about.Tested == "" {
		return "", nil
	}
	version := askVersion(ctx, path, env)
	if version == "" || slices.Compare(numbers(version), numbers(about.Oldest)) >= 0 {
		return version, nil
	}
	return version, Errorf(NotInstalled, "%s %s is too old: update it to %s or later", about.Program(), version, about.Oldest).
		WithHint("%s", updateHint(about))
}

// numbers are the three that start a version.
func numbers(version string) (list []int) {
	for _, digits := range regexp.MustCompile(`\d+`).FindAllString(version, 3) {
		n, _ := strconv.Atoi(digits) // they are digits
		list = append(list, n)
	}
	return list
}

// rejectedFlag returns the failure of a CLI whose stderr says that it does not know one of our flags, or nil.
// This is how a call that asked for no version learns of an old one.
func rejectedFlag(name, stderr string) *Error {
	line := regexp.MustCompile(`(?m)^(error: (unknown option|unexpected argument) |Unknown arguments?: ).*`).FindString(stderr)
	if line == "" {
		return nil
	}
	return Errorf(NotInstalled, "%s needs an update, since it lacks a flag: %s", name, strings.TrimSpace(line)).
		WithHint("%s", updateHint(catalog.Named(name)))
}

func updateHint(about catalog.About) string {
	return "update " + about.Program() + " as you installed it, such as: npm install -g " + about.Package + "@latest"
}
