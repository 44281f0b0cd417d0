package toolchain

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	pythonTest    = regexp.MustCompile(`(^|/)(test_[^/]*|[^/]*_test)\.py$`)
	pythonPackage = regexp.MustCompile(`(?m)^\[(project|build-system)\]`)
	pythonExtras  = regexp.MustCompile(`(?ms)^\[project\.optional-dependencies\].*?(^\[|\z)`)
	testExtra     = regexp.MustCompile(`(?m)^(tests?|testing|dev)\s*=`)
	dottedExtra   = regexp.MustCompile(`(?m)^optional-dependencies\.(tests?|testing|dev)\s*=`)
)

// uvKeep keeps uv from removing the groups that the owner's virtualenv has besides the default ones.
const uvKeep = " --inexact"

// DefaultVirtualenv is the folder of a project's virtualenv, unless its owner calls it something else.
const DefaultVirtualenv = ".venv"

// PythonDirs lists the folders of the Python projects among the files, each before those inside it.
func PythonDirs(files []string) []string {
	return (&tree{files: slices.Sorted(slices.Values(files))}).pythonDirs()
}

func (t *tree) pythonDirs() (dirs []string) {
	for _, dir := range t.dirs("pyproject.toml", "setup.py", "requirements.txt", "pytest.ini") {
		if t.has(dir, "pyproject.toml", "setup.py") || nearest(dirs, dir) == "" { // tests/requirements.txt is no project
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// python takes each project that has test files. They are run by pytest, which also runs those written for unittest.
func (t *tree) python() {
	dirs := t.pythonDirs()
	for _, dir := range dirs {
		found := t.pythonProject(dir, nearest(dirs, dir))
		ownTest := func(file string) bool { return pythonTest.MatchString(file) && nearest(dirs, file) == dir }
		if slices.ContainsFunc(t.files, ownTest) {
			t.Projects = append(t.Projects, found)
		} else {
			t.note(dir, "test_*.py", "matches no file of that Python project")
		}
	}
}

// pythonProject keeps the environment inside the worktree, so that it holds that tree's code and goes with it.
func (t *tree) pythonProject(dir, outer string) Project {
	manifest := t.text(dir, "pyproject.toml")
	inWorkspace := outer != "" && t.has(outer, "uv.lock") && strings.Contains(t.text(outer, "pyproject.toml"), "[tool.uv.workspace]")
	locked := t.has(dir, "uv.lock") || inWorkspace
	withPytest := func(setup, install string) string {
		if strings.Contains(manifest, "pytest") {
			return setup
		}
		return setup + " && " + install + " pytest"
	}
	var found Project
	switch {
	case locked || strings.Contains(manifest, "[tool.uv"):
		sync, home := "uv sync", dir
		if locked {
			sync += " --locked"
		}
		if inWorkspace {
			home = outer
		}
		sync += flagEach("--extra", testExtras(manifest))
		found = newProject("uv", dir, withPytest(sync+uvKeep, "uv pip install"), "uv run --no-sync python -m pytest")
		t.addPythonInstall(found, path.Join(home, DefaultVirtualenv), sync)
	case t.has(dir, "poetry.lock") || strings.Contains(manifest, "[tool.poetry"):
		install := "poetry install" + flagEach("--extras", testExtras(manifest))
		setup := withPytest("POETRY_VIRTUALENVS_IN_PROJECT=true "+install, "poetry run pip install")
		found = newProject("poetry", dir, setup, "poetry run python -m pytest")
		t.addPythonInstall(found, path.Join(dir, t.virtualenv(dir)), install)
	default:
		return t.pipProject(dir, manifest)
	}
	if t.owner.Virtualenv[dir] != "" { // its owner may have filled that with pip, and lack the project's tool
		found.Else = new(newProject("python", dir, "", word(t.virtualenv(dir))+"/bin/python -m pytest"))
	}
	return found
}

func (t *tree) pipProject(dir, manifest string) Project {
	install := "pip install"
	for _, file := range []string{"requirements.txt", "requirements-dev.txt", "requirements-test.txt", "dev-requirements.txt", "tests/requirements.txt"} {
		if t.has(dir, file) {
			install += " -r " + file
		}
	}
	isPackage := t.has(dir, "setup.py") || pythonPackage.MatchString(manifest)
	if extras := testExtras(manifest); len(extras) > 0 {
		install += " -e '.[" + strings.Join(extras, ",") + "]'"
	} else if isPackage {
		install += " -e ."
	}
	venv := word(t.virtualenv(dir))
	python := venv + "/bin/python -m "
	found := newProject("pip", dir, "python3 -m venv "+venv+" && "+python+install+" pytest", python+"pytest")

	// The owner's own python3 needs no network. But for a package that it does not
	// take from the checkout, it may have a released version, and would test that.
	if t.owner.Virtualenv[dir] != "" || isPackage && !t.owner.Editable[dir] {
		t.addPythonInstall(found, path.Join(dir, t.virtualenv(dir)), install)
		return found
	}
	// What the work adds is installed over that python3's packages, and not into them.
	layered := newProject("pip", dir, "python3 -m venv --system-site-packages "+venv+" && "+python+install+" pytest", "")
	t.addPythonInstall(layered, path.Join(dir, t.virtualenv(dir)), install)
	shared := newProject("python", dir, "", "python3 -m pytest")
	shared.Else = &found
	return shared
}

func (t *tree) virtualenv(dir string) string {
	return cmp.Or(t.owner.Virtualenv[dir], DefaultVirtualenv)
}

func (t *tree) addPythonInstall(p Project, folder, update string) {
	t.Installs = append(t.Installs, Install{
		Command: p.Setup[0], Update: in(p.Dir, update).Run, Dir: p.Dir, Folder: folder, manifest: pythonManifest,
	})
}

// testExtras names the optional dependencies that tests may need.
func testExtras(manifest string) (extras []string) {
	inTable := testExtra.FindAllStringSubmatch(pythonExtras.FindString(manifest), -1)
	for _, match := range append(inTable, dottedExtra.FindAllStringSubmatch(manifest, -1)...) {
		extras = append(extras, match[1])
	}
	return extras
}

func flagEach(flag string, values []string) (flags string) {
	for _, value := range values {
		flags += " " + flag + " " + value
	}
	return flags
}
