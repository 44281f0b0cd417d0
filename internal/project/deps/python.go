package deps

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agent-team/internal/proc"
	"agent-team/internal/project/toolchain"
)

// findPython takes one virtualenv for each Python project, and for the top of the checkout.
func (in *Installed) findPython(ctx context.Context, files, env []string) {
	projects := toolchain.PythonDirs(files)
	in.pythonDirs = slices.Compact(append([]string{"."}, projects...))
	active := cmp.Or(proc.Getenv(env, "VIRTUAL_ENV"), proc.Getenv(env, "UV_PROJECT_ENVIRONMENT"))
	if filepath.IsAbs(active) {
		active = resolve(active)
	}
	for _, dir := range in.pythonDirs {
		folder := filepath.Join(in.root, dir)
		name := toolchain.DefaultVirtualenv
		source := virtualenvIn(folder, active)
		switch {
		case source != "":
			name = filepath.Base(source)
		case !slices.Contains(projects, dir):
			continue
		case filepath.IsAbs(active) && !within(active, in.root) && (dir == projects[0] || imports(sitePackages(active), folder)):
			source = active
		case slices.Contains(files, path.Join(dir, "poetry.lock")) || usesPoetry(folder):
			source = ask(ctx, folder, env, "poetry", "env", "info", "--path")
		}
		if isVirtualenv(source) && in.add(path.Join(dir, name), source, files) {
			in.Python.Virtualenv[dir] = name
		}
	}
	if len(projects) == 0 || len(in.Python.Virtualenv) > 0 {
		return
	}
	searched := strings.Split(ask(ctx, in.root, env, "python3", "-c", `import sys; print("\n".join(sys.path))`), "\n")
	for _, dir := range projects {
		in.Python.Editable[dir] = imports(searched, filepath.Join(in.root, dir))
	}
}

// virtualenvIn returns the folder's own virtualenv: the active one, else the first. It is "" when there is none.
func virtualenvIn(folder, active string) string {
	var found []string
	for _, config := range glob(folder, "*/pyvenv.cfg") {
		found = append(found, filepath.Dir(config))
	}
	if len(found) == 0 {
		return ""
	}
	preferred := func(want string) int {
		return slices.IndexFunc(found, func(venv string) bool { return resolve(venv) == resolve(want) })
	}
	if i := preferred(active); i >= 0 {
		return found[i]
	}
	return found[max(0, preferred(filepath.Join(folder, toolchain.DefaultVirtualenv)))]
}

// virtualenvsIn lists a worktree's virtualenvs, whether they were copied or its setup made them.
func (in *Installed) virtualenvsIn(worktree string) (found []string) {
	for _, dir := range in.pythonDirs {
		folder := filepath.Join(worktree, dir)
		if venv := virtualenvIn(folder, ""); venv != "" {
			found = append(found, venv)
		}
	}
	return found
}

func isVirtualenv(dir string) bool { return dir != "" && exists(filepath.Join(dir, "pyvenv.cfg")) }

func usesPoetry(folder string) bool {
	manifest, _ := os.ReadFile(filepath.Join(folder, "pyproject.toml")) // there need be none
	return bytes.Contains(manifest, []byte("[tool.poetry"))
}

// ask returns what one of the owner's programs prints, or "" when it is missing or fails.
func ask(ctx context.Context, dir string, env []string, program string, args ...string) string {
	found, err := proc.Find(program, "", env)
	if err != nil {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	out, err := proc.Tool{Argv: append([]string{found}, args...), Dir: dir, Env: env}.Output(ctx)
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

func sitePackages(venv string) []string { return glob(venv, "lib/*/site-packages") }

// imports reports whether Python, with these folders on its path, takes a package from the project.
func imports(searched []string, project string) bool {
	return slices.ContainsFunc(searched, func(folder string) bool {
		editable := func(p localProject) bool { return p.editable }
		return filepath.IsAbs(folder) && within(resolve(folder), project) || slices.ContainsFunc(localProjects(folder, project), editable)
	})
}

// localProject is a Python package that was installed from a folder.
type localProject struct {
	metadata string // its .dist-info folder
	source   string
	editable bool
}

// localProjects lists the packages in a site-packages folder that came from root or from a folder in it.
func localProjects(site, root string) (found []localProject) {
	for _, file := range glob(site, "*.dist-info/direct_url.json") {
		data, _ := os.ReadFile(file) // one that cannot be read names no folder
		origin := gjson.ParseBytes(data)
		address, err := url.Parse(origin.Get("url").Str)
		if err != nil || address.Scheme != "file" || !origin.Get("dir_info").Exists() {
			continue
		}
		if source := resolve(address.Path); within(source, root) {
			found = append(found, localProject{filepath.Dir(file), source, origin.Get("dir_info.editable").Bool()})
		}
	}
	return found
}

// copiedProjects are the localProjects whose source was copied into the virtualenv, as `pip install .` does.
func copiedProjects(venv, root string) (found []localProject) {
	for _, site := range sitePackages(venv) {
		found = append(found, slices.DeleteFunc(localProjects(site, root), func(p localProject) bool { return p.editable })...)
	}
	return found
}

// makeEditable takes the package's modules out of site-packages, and has Python import them from its source.
func (p localProject) makeEditable() error {
	site := filepath.Dir(p.metadata)
	record, err := os.ReadFile(filepath.Join(p.metadata, "RECORD"))
	if err != nil {
		return err
	}
	rows, err := csv.NewReader(bytes.NewReader(record)).ReadAll()
	if err != nil {
		return err
	}
	for _, row := range rows {
		file := filepath.Join(site, row[0])
		if filepath.IsLocal(row[0]) && !within(file, p.metadata) && resolve(file) == file {
			if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	modules := p.source
	if src := filepath.Join(p.source, "src"); isDir(src) {
		modules = src
	}
	origin := `{"url": "` + fileURL(p.source) + `", "dir_info": {"editable": true}}`
	return errors.Join(
		os.WriteFile(strings.TrimSuffix(p.metadata, ".dist-info")+".pth", []byte(modules+"\n"), 0o644),
		os.WriteFile(filepath.Join(p.metadata, "direct_url.json"), []byte(origin), 0o644))
}

func fileURL(name string) string { return (&url.URL{Scheme: "file", Path: name}).String() }

// glob is filepath.Glob in a folder whose own name may hold wildcards.
func glob(dir, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns here are well formed
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return names
}
