package toolchain

import (
	"regexp"
	"slices"
	"strings"
)

var (
	pythonTest    = regexp.MustCompile(`(^|/)(test_[^/]*|[^/]*_test)\.py$`)
	pythonPackage = regexp.MustCompile(`(?m)^\[(project|build-system)\]`)
	pythonExtras  = regexp.MustCompile(`(?ms)^\[project\.optional-dependencies\].*?(^\[|\z)`)
	testExtra     = regexp.MustCompile(`(?m)^(tests?|testing|dev)\s*=`)
)

// python takes each project that has test files. They are run by pytest, which also runs those written for unittest.
func (t *tree) python() {
	var dirs []string
	for _, dir := range t.dirs("pyproject.toml", "setup.py", "requirements.txt", "pytest.ini") {
		if t.has(dir, "pyproject.toml", "setup.py") || nearest(dirs, dir) == "" { // tests/requirements.txt is no project
			dirs = append(dirs, dir)
		}
	}
	for _, dir := range dirs {
		if !slices.ContainsFunc(t.files, func(file string) bool { return pythonTest.MatchString(file) && nearest(dirs, file) == dir }) {
			t.note(dir, "test_*.py", "matches no file of that Python project")
			continue
		}
		tool, setup, runner := t.pythonManager(dir, nearest(dirs, dir))
		t.add(tool, dir, setup, runner+"python -m pytest")
	}
}

// pythonManager keeps the environment inside the worktree, so that it holds that tree's code and goes with it.
func (t *tree) pythonManager(dir, outer string) (tool, setup, runner string) {
	manifest := t.text(dir, "pyproject.toml")
	var extras []string
	for _, match := range testExtra.FindAllStringSubmatch(pythonExtras.FindString(manifest), -1) {
		extras = append(extras, match[1])
	}
	withPytest := func(setup, install string) string {
		if strings.Contains(manifest, "pytest") {
			return setup
		}
		return setup + " && " + install + " pytest"
	}
	locked := t.has(dir, "uv.lock") || outer != "" && t.has(outer, "uv.lock") && strings.Contains(t.text(outer, "pyproject.toml"), "[tool.uv.workspace]")
	switch {
	case locked || strings.Contains(manifest, "[tool.uv"):
		if setup = "uv sync"; locked {
			setup += " --locked"
		}
		for _, extra := range extras {
			setup += " --extra " + extra
		}
		return "uv", withPytest(setup, "uv pip install"), "uv run --no-sync "
	case t.has(dir, "poetry.lock") || strings.Contains(manifest, "[tool.poetry"):
		setup = "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install"
		for _, extra := range extras {
			setup += " --extras " + extra
		}
		return "poetry", withPytest(setup, "poetry run pip install"), "poetry run "
	}
	setup = "python3 -m venv .venv && .venv/bin/python -m pip install"
	for _, file := range []string{"requirements.txt", "requirements-dev.txt", "requirements-test.txt", "dev-requirements.txt", "tests/requirements.txt"} {
		if t.has(dir, file) {
			setup += " -r " + file
		}
	}
	if len(extras) > 0 {
		setup += " -e '.[" + strings.Join(extras, ",") + "]'"
	} else if t.has(dir, "setup.py") || pythonPackage.MatchString(manifest) {
		setup += " -e ."
	}
	return "pip", setup + " pytest", ".venv/bin/"
}
