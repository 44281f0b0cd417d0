package toolchain

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"agent-team/internal/lazy"
)

var (
	pythonPackage = lazy.Regexp(`(?m)^\[(project|build-system)\]`)
	pythonExtras  = lazy.Regexp(`(?ms)^\[project\.optional-dependencies\].*?(^\[|\z)`)
	testExtra     = lazy.Regexp(`(?m)^(tests?|testing|dev)\s*=`)
	dottedExtra   = lazy.Regexp(`(?m)^optional-dependencies\.(tests?|testing|dev)\s*=`)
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
	marked := t.dirs("pyproject.toml", "setup.py", "requirements.txt", "pytest.ini", "Pipfile", "manage.py")
	// The top is a project for tests that lie in none, such as a lone tests.py beside the code.
	isLoose := func(file string) bool {
		return extension(file) == "py" && isNamedAsTest(file) && isOneOf(path.Dir(file), ". test tests") ||
			path.Dir(file) == "requirements" && extension(file) == "txt"
	}
	if !slices.Contains(marked, ".") && slices.ContainsFunc(t.files, isLoose) {
		marked = slices.Insert(marked, 0, ".")
	}
	for _, dir := range marked {
		if t.has(dir, "pyproject.toml", "setup.py") || nearest(dirs, dir) == "" { // tests/requirements.txt is no project
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// python takes each project that has test files.
func (t *tree) python() {
	dirs := t.pythonDirs()
	for _, dir := range dirs {
		var tests []string
		for _, file := range t.TestFiles {
			if extension(file) == "py" && nearest(dirs, file) == dir {
				tests = append(tests, strings.TrimPrefix(file, prefix(dir)))
			}
		}
		run := pythonRun{dir, nearest(dirs, dir), t.pythonRunner(dir, tests), t.groups(dir)}
		found, install := t.pythonProject(run)
		// Rosters hold installs from before there were other runners, and groups.
		_, earlier := t.pythonProject(pythonRun{dir: dir, outer: run.outer, arguments: pytest})
		install.earlier = earlier.Command.Run
		t.Installs = append(t.Installs, install)
		if len(tests) > 0 {
			t.Projects = append(t.Projects, found)
		} else {
			t.note(dir, "test_*.py", "matches no file of that Python project")
		}
	}
}

// pythonRun is how the tests of one project are run.
type pythonRun struct {
	dir, outer string // outer is the project around it, or ""
	arguments  string // of python
	groups     dependencyGroups
}

func (r pythonRun) needsPytest() bool { return strings.HasPrefix(r.arguments, pytest) }

// pythonProject keeps the environment inside the worktree, so that it holds that tree's code and goes with it.
func (t *tree) pythonProject(run pythonRun) (Project, Install) {
	dir, outer, manifest := run.dir, run.outer, t.text(run.dir, "pyproject.toml")
	inWorkspace := outer != "" && t.has(outer, "uv.lock") &&
		strings.Contains(t.text(outer, "pyproject.toml"), "[tool.uv.workspace]")
	locked := t.has(dir, "uv.lock") || inWorkspace
	withPytest := func(setup, install string) string {
		if strings.Contains(manifest, "pytest") || !run.needsPytest() {
			return setup
		}
		return setup + " && " + install + " pytest"
	}
	var found Project
	var install Install
	switch {
	case locked || strings.Contains(manifest, "[tool.uv"):
		sync, home := "uv sync", dir
		if locked {
			sync += " --locked"
		}
		if inWorkspace {
			home = outer
		}
		sync += flagEach("--extra", testExtras(manifest)) + flagEach("--group", run.groups.besidesDefault())
		setup := withPytest(sync+uvKeep, "uv pip install")
		found = newProject("uv", dir, setup, "uv run --no-sync python "+run.arguments)
		install = pythonInstall(found, path.Join(home, DefaultVirtualenv), sync)
	case t.has(dir, "poetry.lock") || strings.Contains(manifest, "[tool.poetry"):
		update := "poetry install" + flagEach("--extras", testExtras(manifest))
		setup := withPytest("POETRY_VIRTUALENVS_IN_PROJECT=true "+update, "poetry run pip install")
		found = newProject("poetry", dir, setup, "poetry run python "+run.arguments)
		install = pythonInstall(found, path.Join(dir, t.virtualenv(dir)), update)
	default:
		return t.pipProject(run, manifest)
	}
	if t.owner.Virtualenv[dir] != "" { // its owner may have filled that with pip, and lack the project's tool
		found.Else = new(newProject("python", dir, "", word(t.virtualenv(dir))+"/bin/python "+run.arguments))
	}
	return found, install
}

const requirementFiles = "requirements.txt requirements-dev.txt requirements-test.txt dev-requirements.txt " +
	"tests/requirements.txt requirements_dev.txt requirements_test.txt test-requirements.txt requirements/base.txt " +
	"requirements/local.txt requirements/dev.txt requirements/test.txt requirements/tests.txt"

func (t *tree) pipProject(run pythonRun, manifest string) (Project, Install) {
	dir, wanted := run.dir, ""
	for file := range strings.FieldsSeq(requirementFiles) {
		if t.has(dir, file) {
			wanted += " -r " + file
		}
	}
	isPackage := t.has(dir, "setup.py") || pythonPackage.MatchString(manifest)
	extras := testExtras(manifest)
	if len(extras) > 0 {
		wanted += " -e '.[" + strings.Join(extras, ",") + "]'"
	} else if isPackage {
		wanted += " -e ."
	}
	// The pip of most virtualenvs is too old for --group.
	wanted = join(strings.TrimSpace(wanted), quoteAll(run.groups.requirements()))
	update := join("pip install", wanted)
	if run.needsPytest() {
		wanted = join(wanted, "pytest")
	}
	venv, folder := word(t.virtualenv(dir)), path.Join(dir, t.virtualenv(dir))
	fill := ""
	if wanted != "" {
		fill = " && " + venv + "/bin/python -m pip install " + wanted
	}
	found := newProject("pip", dir, "python3 -m venv "+venv+fill, venv+"/bin/python "+run.arguments)

	// The owner's own python3 needs no network. But for a package that it does not
	// take from the checkout, it may have a released version, and would test that.
	if t.owner.Virtualenv[dir] != "" || isPackage && !t.owner.Editable[dir] {
		return found, pythonInstall(found, folder, update)
	}
	// What the work adds is installed over that python3's packages, and not into them.
	layered := newProject("pip", dir, "python3 -m venv --system-site-packages "+venv+fill, "")
	shared := newProject("python", dir, "", "python3 "+run.arguments)
	if wanted != "" {
		shared.Else = &found
	}
	return shared, pythonInstall(layered, folder, update)
}

func (t *tree) virtualenv(dir string) string {
	return cmp.Or(t.owner.Virtualenv[dir], DefaultVirtualenv)
}

func pythonInstall(p Project, folder, update string) Install {
	return Install{
		Command: p.Setup[0], Update: in(p.Dir, update).Run, Dir: p.Dir, Folder: folder, manifest: pythonManifest,
	}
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
