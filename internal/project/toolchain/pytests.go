package toolchain

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

const pytest = "-m pytest"

// pythonRunner returns the arguments of python that run the tests, which are paths from dir. pytest runs them unless
// the project shows no sign of it, and Django or unittest can.
func (t *tree) pythonRunner(dir string, tests []string) string {
	settings := t.text(dir, "pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")
	usesPytest := t.has(dir, "pytest.ini", "conftest.py", "tests/conftest.py") ||
		strings.Contains(settings+t.pythonDependencies(dir), "pytest")
	manage := t.djangoScript(dir)
	// Without its plugin or a fixture, pytest does not set Django up.
	setsUpDjango := strings.Contains(strings.ToLower(settings), "django_settings_module") ||
		strings.Contains(settings, "--ds") ||
		strings.Contains(t.text(dir, "conftest.py", "tests/conftest.py"), "django")
	switch {
	case manage != "" && (!usesPytest || !setsUpDjango):
		return join(word(manage), "test --noinput", strings.TrimPrefix(word(path.Dir(manage)), "."))
	case !usesPytest && t.areForUnittest(dir, tests):
		discovery := t.discovery(dir, tests)
		if discovery != "" {
			return discovery
		}
	}
	command := pytest
	if len(tests) > 0 && !slices.ContainsFunc(tests, isNamedForPytest) && !strings.Contains(settings, "python_files") {
		command += " -o 'python_files=test*.py *_test.py'"
	}
	options := regexp.MustCompile(pytestOptions).FindString(settings) + "\n"
	if regexp.MustCompile(stopsEarly).MatchString(options) {
		command += " --maxfail=0"
	}
	return command
}

// pytestOptions matches addopts with its value: a list or a long text of TOML's, or a line and those indented below it.
const pytestOptions = `(?m)^(\w+\.)?addopts\s*=\s*(\[[^\]]*\]|"""[^"]*"""|.*(\n[ \t].*)*)`

// stopsEarly matches the options that end pytest at a failure, also as one letter among others.
const stopsEarly = `--exitfirst|--maxfail|[\s"'=]-[vsql]*x[vsql]*[\s"']`

func isNamedForPytest(file string) bool { return !isOneOf(path.Base(file), "test.py tests.py") }

// djangoScript returns the path from dir of the project's manage.py, or "". One among the tests is only a sample.
func (t *tree) djangoScript(dir string) string {
	for _, folder := range t.dirs("manage.py") {
		inside, isInside := strings.CutPrefix(prefix(folder), prefix(dir))
		isNear := strings.Count(inside, "/") <= 1 && !hasAny(nameWords(inside), "test tests testproject testapp demo")
		isOwn := folder == dir || !t.has(folder, "pyproject.toml", "setup.py")
		if isInside && isNear && isOwn && strings.Contains(t.text(folder, "manage.py"), "django") {
			return inside + "manage.py"
		}
	}
	return ""
}

// maxRead is how many test files are read to tell their style, since each may cost a process.
const maxRead = 30

func (t *tree) areForUnittest(dir string, tests []string) bool {
	hasCases := false
	for _, file := range tests[:min(len(tests), maxRead)] {
		text := "\n" + t.text(dir, file)
		hasPlainClass := regexp.MustCompile(`\nclass Test\w*(\((object)?\))?:`).MatchString(text)
		if strings.Contains(text, "pytest") || strings.Contains(text, "\ndef test") || hasPlainClass {
			return false
		}
		hasCases = hasCases || strings.Contains(text, "TestCase")
	}
	return hasCases
}

// discovery returns the arguments with which unittest finds all of the tests, or "". It enters only packages.
func (t *tree) discovery(dir string, tests []string) string {
	starts := map[string]bool{}
	pattern := ""
	for _, file := range tests {
		start := path.Dir(file)
		for start != "." && t.has(dir, start+"/__init__.py") {
			start = path.Dir(start)
		}
		starts[start] = true
		if !strings.HasPrefix(path.Base(file), "test") {
			pattern = "-p '*test*.py'"
		}
	}
	for start := range starts {
		if len(starts) == 1 && start == "." {
			return join("-m unittest discover", pattern)
		}
		if len(starts) == 1 {
			return join("-m unittest discover -s", word(start), pattern)
		}
	}
	return ""
}
