package deps

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/proc"
	"agent-team/internal/store"
)

// Local is how the environment of a command in one worktree differs from the owner's.
type Local struct {
	move     *mover
	venvs    []string // the worktree's
	synced   bool     // they are copies, and what uv would install into them has not changed
	programs string   // a folder for the front of PATH, or ""
	hook     string   // a folder for the front of PYTHONPATH, or ""
}

// Local looks at the worktree as it is now, and writes the few files that its environment needs into scratch.
func (in *Installed) Local(worktree, scratch string) (*Local, error) {
	l := &Local{move: in.mover(worktree), venvs: in.virtualenvsIn(worktree)}
	l.synced = len(in.Python.Virtualenv) > 0
	for _, dir := range in.pythonDirs {
		for _, name := range []string{"pyproject.toml", "uv.lock"} {
			l.synced = l.synced && sameFile(filepath.Join(in.root, dir, name), filepath.Join(worktree, dir, name))
		}
	}
	var err error
	if len(in.programs) > 0 {
		l.programs = filepath.Join(scratch, "bin")
		err = l.relink(in.programs)
	}
	if len(in.pythonDirs) > 0 {
		l.hook = filepath.Join(scratch, "python")
		err = errors.Join(err, l.writeHook())
	}
	return l, err
}

// sameFile is also true when both are missing.
func sameFile(a, b string) bool {
	first, _ := os.ReadFile(a)
	second, _ := os.ReadFile(b)
	return bytes.Equal(first, second)
}

// shared are variables that name one place for every checkout to build or install in. Cargo,
// for one, would take what another worktree has built there for this one's.
var shared = []string{"CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "UV_PROJECT_ENVIRONMENT"}

// Apply returns the owner's env as the worktree needs it.
func (l *Local) Apply(env []string) []string {
	env = proc.Unsetenv(env, shared...)
	for i, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if !strings.Contains(value, "/") || namesState(name) {
			continue
		}
		paths := strings.Split(value, ":")
		for n, path := range paths {
			paths[n] = l.moved(name, path)
		}
		env[i] = name + "=" + strings.Join(paths, ":")
	}
	env = prepend(env, "PATH", l.programs)
	// With several, each project's tool finds its own, and an active one would mislead it.
	if len(l.venvs) == 1 {
		env = prepend(proc.Setenv(env, "VIRTUAL_ENV="+l.venvs[0]), "PATH", filepath.Join(l.venvs[0], "bin"))
	}
	if l.synced { // uv run would take the new folder for a changed project, and fetch its build tools
		env = proc.Setenv(env, "UV_NO_SYNC=1")
	}
	return prepend(env, "PYTHONPATH", l.hook)
}

// namesState reports whether the variable says where a user's or an agent's own files are, which is never the project.
func namesState(name string) bool {
	return slices.Contains([]string{"HOME", "TMPDIR", "SHELL", "PWD", "CODEX_HOME", "CLAUDE_CONFIG_DIR"}, name) ||
		strings.HasPrefix(name, "XDG_") || strings.HasPrefix(name, "AGENT_TEAM_")
}

// searchLists are the variables through which programs and code are found, besides those that end in PATH.
var searchLists = []string{"VIRTUAL_ENV", "GOBIN", "PERL5LIB", "RUBYLIB"}

// moved returns one path of a variable. One to something that only the checkout has stays, such as a
// certificate, unless code could be run from it: that would be the owner's build and not the worktree's.
func (l *Local) moved(name, path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	moved, inside := l.move.path(resolve(filepath.Clean(path)))
	if !inside {
		return path
	}
	_, notProgram := proc.Find(path, "", nil)
	if exists(moved) || notProgram == nil || strings.HasSuffix(name, "PATH") && isDir(path) || slices.Contains(searchLists, name) {
		return moved
	}
	return path
}

func prepend(env []string, name, dir string) []string {
	if dir == "" {
		return env
	}
	others := slices.DeleteFunc(filepath.SplitList(proc.Getenv(env, name)), func(other string) bool { return other == dir })
	return proc.Setenv(env, name+"="+strings.Join(append([]string{dir}, others...), ":"))
}

// linkedPrograms finds the programs on PATH that are links into the checkout, as npm link makes them. It maps each name to its file.
func (in *Installed) linkedPrograms(env []string) map[string]string {
	programs := map[string]string{}
	for _, dir := range filepath.SplitList(proc.Getenv(env, "PATH")) {
		if !filepath.IsAbs(dir) || within(resolve(dir), in.root) {
			continue
		}
		entries, _ := os.ReadDir(dir) // PATH may name a folder that is not there
		for _, entry := range entries {
			if entry.Type() != fs.ModeSymlink {
				continue
			}
			link := filepath.Join(dir, entry.Name())
			// Most lead to a file beside them, and following each would be slow.
			if target, _ := os.Readlink(link); !strings.Contains(target, "/") || !within(resolve(link), in.root) {
				continue
			}
			if found, _ := proc.Find(entry.Name(), "", env); found == link {
				programs[entry.Name()] = resolve(link)
			}
		}
	}
	return programs
}

// relink makes a link of each name that leads to the worktree's file.
func (l *Local) relink(programs map[string]string) error {
	if err := store.MakeDir(l.programs); err != nil {
		return err
	}
	for name, file := range programs {
		moved, _ := l.move.path(file)
		if err := os.Symlink(moved, filepath.Join(l.programs, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

//go:embed sitecustomize.py
var hook string

// writeHook covers each Python that the worktree has no copy of, such as conda's or the system's.
func (l *Local) writeHook() error {
	file := filepath.Join(l.hook, "sitecustomize.py")
	paths, err := json.Marshal([]string{l.move.root, l.move.worktree})
	if err != nil || exists(file) {
		return err
	}
	return store.Write(file, fmt.Appendf([]byte(hook), "\n\n_start(*%s)\n", paths))
}
