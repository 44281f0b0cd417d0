package projects

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
)

// files holds texts by their relative paths.
type files map[string]string

func (f files) write(t *testing.T, dir string) {
	t.Helper()
	for name, text := range f {
		testkit.WriteFile(t, filepath.Join(dir, name), text)
	}
}

// project is a committed repository whose tests pass, with its owner's environment.
type project struct {
	kind
	dir      string
	env      []string
	registry *registry
	changes  map[string]files
	watched  []string // the folders that are the owner's
}

func setUp(t *testing.T, k kind) *project {
	t.Helper()
	p := &project{kind: k, dir: filepath.Join(testkit.TempDir(t), "calc"), env: ownerEnv(t, k)}
	p.registry = startRegistry(t)
	home := proc.Getenv(p.env, "HOME")

	folders := readArchives(t, k.archives, p.registry.url)
	folders["project"].write(t, p.dir)
	folders["home"].write(t, home)
	delete(folders, "project")
	delete(folders, "home")
	p.changes = folders

	p.shell(t, "git init -q -b main && git config user.name User && git config user.email user@example.com")
	p.shell(t, k.setup)
	if k.virtualenv != "" {
		dir := filepath.Join(p.dir, k.virtualenv)
		p.env = proc.Setenv(p.env, "VIRTUAL_ENV="+dir, "PATH="+dir+"/bin:"+proc.Getenv(p.env, "PATH"))
	}
	p.shell(t, k.test)
	p.shell(t, "git add -A && git commit -qm start")

	p.watched = []string{p.dir}
	if k.elsewhere != "" {
		installed, _ := filepath.Glob(filepath.Join(home, k.elsewhere))
		if len(installed) == 0 {
			t.Fatalf("the setup installed nothing at %s", k.elsewhere)
		}
		p.watched = append(p.watched, installed...)
	}
	return p
}

// ownerEnv is testkit.Env with the kind's tools. It skips the test where one is missing.
func ownerEnv(t *testing.T, k kind) []string {
	t.Helper()
	for _, name := range k.fetched {
		testkit.NeedFetched(t, name)
	}
	bin := testkit.TempDir(t)
	for _, name := range k.tools {
		must(t, os.Symlink(testkit.Tool(t, name), filepath.Join(bin, name)))
	}
	env := testkit.Env(t, testkit.GoCache(t), "FETCHED="+testkit.Toolchains())
	// Java takes the home from the user database, not from HOME. The other options shorten its start.
	java := "-Duser.home=" + proc.Getenv(env, "HOME") + " -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
	return proc.Setenv(env, "PATH="+bin+":"+proc.Getenv(env, "PATH"), "JAVA_TOOL_OPTIONS="+java)
}

// readArchives returns the files of the archives by their top folder.
func readArchives(t *testing.T, names []string, registryURL string) map[string]files {
	t.Helper()
	folders := map[string]files{}
	for _, name := range names {
		archive, err := txtar.ParseFile(filepath.Join(testkit.Root(), "testdata/toolchains/projects", name+".txtar"))
		must(t, err)
		for _, file := range archive.Files {
			folder, path, _ := strings.Cut(file.Name, "/")
			if folders[folder] == nil {
				folders[folder] = files{}
			}
			folders[folder][path] = strings.ReplaceAll(string(file.Data), "@REGISTRY@", registryURL)
		}
	}
	return folders
}

// command is a program as the owner would start it in the project.
func (p *project) command(t *testing.T, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = p.dir, slices.Clone(p.env)
	return cmd
}

// shell runs a line that must succeed, and returns its output.
func (p *project) shell(t *testing.T, line string) string {
	t.Helper()
	output, err := p.command(t, "/bin/sh", "-c", line).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", line, err, output)
	}
	return string(output)
}

// status returns the paths that git status names, in order.
func (p *project) status(t *testing.T) []string {
	t.Helper()
	var paths []string
	for line := range strings.Lines(p.shell(t, "git status --porcelain --untracked-files=all")) {
		paths = append(paths, strings.TrimSpace(line[2:]))
	}
	slices.Sort(paths)
	return paths
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
