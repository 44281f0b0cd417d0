package toolchain

import (
	"path"
	"slices"
	"strings"

	"agent-team/internal/roster"
)

// narrowing says how a runner is told which tests to run. Its lists are divided by spaces.
type narrowing struct {
	extensions []string
	verbs      string // the arguments that are not tests
	switches   string // the flags that take no value
	valued     string // the flags that take the next word
	drops      string // the flags that choose the tests or judge all of them, and so cannot stay
}

var narrowings = map[string]narrowing{
	"pytest": {
		extensions: []string{"py"},
		switches: "-q -qq -v -vv -s -x -l -ra -rA --quiet --verbose --strict-markers --strict-config --no-header " +
			"--disable-warnings --continue-on-collection-errors",
		valued: "-k -m -p -o -c -W -n --tb --maxfail --ds --rootdir --timeout --durations --import-mode",
	},
	"unittest": {
		extensions: []string{"py"}, verbs: "discover", switches: "-v -q -b -f --verbose --buffer",
		valued: "-k -s -p --start-directory --pattern", drops: "-p --pattern",
	},
	"django": {
		extensions: []string{"py"}, verbs: "test", switches: "--noinput --no-input --keepdb -b --buffer --failfast",
		valued: "-v -k --verbosity --settings --tag --exclude-tag",
	},
	"go": {
		extensions: []string{"go"}, verbs: "test", switches: "-v -race -short -cover -failfast -json",
		valued: "-tags -count -timeout -run -skip -p -parallel",
	},
	"jest": {
		extensions: nodeSources, verbs: "test",
		switches: "--ci -i --runInBand --verbose --silent --forceExit --detectOpenHandles --coverage --passWithNoTests",
		valued:   "-c --config --env -w --maxWorkers", drops: "--coverage --passWithNoTests",
	},
	"vitest": {
		extensions: nodeSources, verbs: "run",
		switches: "--run --silent --globals --typecheck --coverage --passWithNoTests",
		valued:   "-c --config --reporter --environment --project", drops: "--coverage --passWithNoTests",
	},
	"mocha": {
		extensions: nodeSources, switches: "--recursive --exit --check-leaks --no-bail --parallel --colors",
		valued: "-r --require -R --reporter -t --timeout -u --ui --config --import --loader --extension --file",
	},
	"node": {
		extensions: nodeSources,
		switches:   "--test --no-warnings --experimental-strip-types --enable-source-maps --test-force-exit",
		valued:     "--import --require -r --loader --test-reporter --test-reporter-destination",
	},
	"bun": {extensions: nodeSources, verbs: "test", valued: "--timeout --preload"},
	"rspec": {
		extensions: []string{"rb"}, switches: "--no-fail-fast --color", valued: "-f --format -r --require -t --tag -I",
	},
}

// Narrow returns the command for only these test files, which are paths from the top of the repository. For Go it runs
// their packages. It reports false when it is unsure, as when the command may not run one of the files at all.
func Narrow(command string, testFiles []string, read func(path string) string) (string, bool) {
	b := newCookbook(read)
	c, isInScript, found := b.soleTest(b.inline(".", command))
	how, known := narrowings[runnerOf(c)]
	if !found || !known || len(testFiles) == 0 || c.isOpen || !b.takesFiles(c) {
		return "", false
	}
	kept, scopes, understood := how.split(c)
	if !understood {
		return "", false
	}
	var tests []string
	for _, file := range testFiles {
		inside, isInside := strings.CutPrefix(file, prefix(c.dir))
		holds := func(scope string) bool { return scopeHolds(runnerOf(c), scope, inside) }
		if !isInside || !slices.Contains(how.extensions, extension(file)) || !isNamedAsTest(file) ||
			len(scopes) > 0 && !slices.ContainsFunc(scopes, holds) || b.isInOtherModule(c, file) {
			return "", false
		}
		tests = append(tests, testName(runnerOf(c), inside))
	}
	c.args, tests = kept, slices.Compact(slices.Sorted(slices.Values(tests)))
	switch {
	case runnerOf(c) != "unittest":
		c.args = append(c.args, arg{raw: quoteAll(tests)})
	case len(scopes) == 0 && startsAbove(c, tests):
		c = withoutDiscovery(c, tests)
	default:
		return "", false
	}
	if isInScript {
		return in(c.dir, b.outsideScript(c)).Run, true
	}
	return in(c.dir, c.String()).Run, true
}

// soleTest returns the one runner that a command starts, if it does nothing else but change folder and lint.
func (b *cookbook) soleTest(whole *recipe) (test call, isInScript, found bool) {
	tests, isPlain := 0, true
	whole.visit(map[*recipe]bool{}, func(r *recipe) {
		isPlain = isPlain && r.isChain && (r.kind == inline || r.kind == packageScript)
		for _, s := range r.steps {
			switch {
			case len(s.recipes) > 0:
				isPlain = isPlain && len(s.env) == 0 && len(s.wrapper) == 0
			case isTest(s.call):
				test, isInScript, tests = s.call, r.kind == packageScript, tests+1
			default:
				isPlain = isPlain && (isOneOf(s.program(), "cd echo") || onlyLints(s.call))
			}
		}
	})
	return test, isInScript, isPlain && tests == 1
}

func onlyLints(c call) bool {
	l, isLint := asLint(c)
	return isLint && !l.rewrites()
}

// takesFiles reports whether the runner can pass on some files alone, and runs no others when it is given those.
func (b *cookbook) takesFiles(c call) bool {
	if c.isWrappedIn("nyc c8 xargs find --directory") { // a limit on coverage would fail
		return false
	}
	if runnerOf(c) == "django" && path.Dir(c.args[0].text) != "." { // modules are named from its own folder
		return false
	}
	var settings string
	for name := range strings.FieldsSeq(runnerSettings[runnerOf(c)]) {
		_, text := b.first(c.dir, name)
		settings += text
	}
	for _, obstacle := range []string{"fail_under", "fail-under", "coverageThreshold", "minimum_coverage"} {
		if strings.Contains(settings, obstacle) && (runnerOf(c) != "pytest" || strings.Contains(settings, "--cov")) {
			return false
		}
	}
	addsFiles := strings.Contains(settings, `"spec":`) || strings.Contains(settings, "spec:")
	return runnerOf(c) != "mocha" || !addsFiles
}

// runnerSettings are the files in which a project configures each runner.
var runnerSettings = map[string]string{
	"pytest": "pytest.ini pyproject.toml setup.cfg tox.ini .coveragerc",
	"jest":   "package.json jest.config.js jest.config.ts jest.config.mjs jest.config.cjs jest.config.json",
	"vitest": "vitest.config.ts vitest.config.js vitest.config.mts vitest.config.mjs vite.config.ts vite.config.js",
	"mocha":  "package.json .mocharc.json .mocharc.yml .mocharc.yaml .mocharc.js .mocharc.cjs",
	"rspec":  ".simplecov spec/spec_helper.rb",
}

// split parts the arguments that stay from those that say where the tests are.
func (n narrowing) split(c call) (kept []arg, scopes []string, understood bool) {
	kept = []arg{c.args[0]}
	for rest := c.args[1:]; len(rest) > 0; {
		word, length := rest[0].text, 1
		switch {
		case isOneOf(word, n.valued) && len(rest) > 1:
			length = 2
		case isOneOf(word, n.verbs) && len(scopes) == 0 && !hasAny(call{args: kept}.words()[1:], n.verbs):
		case !isFlag(word):
			scopes, rest = append(scopes, word), rest[1:]
			continue
		case strings.HasPrefix(word, "--cov-fail") || !isOneOf(word, n.switches) && !strings.Contains(word, "="):
			return kept, nil, false
		}
		if !isOneOf(flagName(word), n.drops) {
			kept = append(kept, rest[:length]...)
		}
		rest = rest[length:]
	}
	return kept, scopes, true
}

func scopeHolds(runner, scope, file string) bool {
	scope = path.Clean(scope)
	if runner == "go" {
		top, isTree := strings.CutSuffix(scope, "...")
		return isTree && strings.HasPrefix(file, top) || scope == path.Dir(file)
	}
	return scope == "." || roster.Paths{scope}.Match([]string{file}) || scope == file
}

// isInOtherModule reports whether a go.mod lies between the folder of a go test and the file.
func (b *cookbook) isInOtherModule(c call, file string) bool {
	for dir := path.Dir(file); runnerOf(c) == "go" && dir != c.dir; dir = path.Dir(dir) {
		if b.exists(dir, []string{"go.mod"}) {
			return true
		}
	}
	return runnerOf(c) == "go" && len(c.operands()) == 1 && path.Dir(file) != c.dir
}

func testName(runner, file string) string {
	switch {
	case runner == "go" && path.Dir(file) == ".":
		return "."
	case runner == "go":
		return "./" + path.Dir(file)
	case runner == "django":
		return strings.ReplaceAll(strings.TrimSuffix(file, ".py"), "/", ".")
	case runner == "bun" || strings.HasPrefix(file, "-"): // Bun takes any other word as a filter
		return "./" + file
	default:
		return file
	}
}

const startFlags = "-s --start-directory"

// startsAbove reports whether unittest can name the files. A folder to start in is also where their imports are
// found, so then it can only discover one of them.
func startsAbove(c call, files []string) bool {
	start := path.Clean(c.value(startFlags))
	return !c.hasFlag(startFlags) || len(files) == 1 && strings.HasPrefix(files[0], prefix(start))
}

func withoutDiscovery(c call, files []string) call {
	if c.hasFlag(startFlags) {
		c.args = append(c.args, arg{raw: "-p " + quote(path.Base(files[0]))})
		return c
	}
	c.args = slices.DeleteFunc(c.args, func(a arg) bool { return a.text == "discover" })
	c.args = append(c.args, arg{raw: quoteAll(files)})
	return c
}
