package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// ErrNotFound is exec.ErrNotFound, for packages that may not import os/exec.
var ErrNotFound = exec.ErrNotFound

// Getenv returns the value of key in env. The last entry wins, as it does for a started command.
func Getenv(env []string, key string) string {
	for _, entry := range slices.Backward(env) {
		if name, value, _ := strings.Cut(entry, "="); name == key {
			return value
		}
	}
	return ""
}

// AnySet reports whether env gives one of the keys a value.
func AnySet(env []string, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return Getenv(env, key) != "" })
}

// Setenv returns a copy of env with each "KEY=value" pair in place of any older value.
func Setenv(env []string, pairs ...string) []string {
	env = slices.Clone(env)
	for _, pair := range pairs {
		key, _, _ := strings.Cut(pair, "=")
		env = append(Unsetenv(env, key), pair)
	}
	return env
}

// Unsetenv returns a copy of env without keys.
func Unsetenv(env []string, keys ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(keys, name)
	})
}

// Find returns the absolute path of the program name, or an error that is ErrNotFound.
// A name with a slash is relative to dir, and any other is looked up on env's PATH.
// Relative PATH entries are skipped: they would let a project supply the program.
func Find(name, dir string, env []string) (string, error) {
	if strings.Contains(name, "/") {
		path := name
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if executable(path) {
			return filepath.Abs(path)
		}
	} else {
		for _, folder := range filepath.SplitList(Getenv(env, "PATH")) {
			if path := filepath.Join(folder, name); filepath.IsAbs(folder) && executable(path) {
				return path, nil
			}
		}
	}
	return "", &exec.Error{Name: name, Err: ErrNotFound}
}

func executable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && unix.Access(path, unix.X_OK) == nil
}
