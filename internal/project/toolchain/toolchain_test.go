package toolchain

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// files holds texts by their paths.
type files map[string]string

func (f files) read(path string) string { return f[path] }

func (f files) survey() Survey { return Find(slices.Collect(maps.Keys(f)), f.read, Owner{}) }

func TestFind(t *testing.T) {
	const tested, venv = `{"scripts": {"test": "jest"}}`, "python3 -m venv .venv && .venv/bin/python -m pip install "
	const cases, loneTests = "class A(TestCase):\n  def test_a(self): pass", "-o 'python_files=test*.py *_test.py'"
	const groups = `[project]
[dependency-groups]
dev = ["ruff"]
docs = ["sphinx"]
colour = ["colorama"]
test = ["pytest>=8", {include-group = "colour"}]`
	for want, tree := range map[string]files{
		"go test ./...":                  {"go.mod": "", "go.sum": "", "vendor/modules.txt": "", "testdata/x/go.mod": "", ".ci/go.mod": ""},
		"go mod download; go test ./...": {"go.mod": "", "go.sum": "", "Makefile": "test:\n\tgo test ./...\n"},
		"go test ./...; make check":      {"go.mod": "", "Makefile": "test := 1\nlint check: all\n\t./lint\n", "sub/Makefile": "test:\n"},
		"":                               {"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`, "docs/requirements.txt": "", "Makefile": ".PHONY: test\nunit-test:\n"},

		"npm test": {"package.json": tested},
		"npm install --no-package-lock; npm test":   {"package.json": `{"scripts": {"test": "jest"}, "devDependencies": {"jest": "1"}}`},
		"yarn install --frozen-lockfile; yarn test": {"package.json": tested, "yarn.lock": ""},
		"yarn install --immutable; yarn test":       {"package.json": tested, "yarn.lock": "", ".yarnrc.yml": ""},
		"pnpm install --frozen-lockfile; pnpm test, or pnpm install --frozen-lockfile; pnpm --recursive --if-present run build; pnpm test": {
			"package.json": tested, "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "", "a/package.json": tested,
		},
		"npm ci; cd a && npm test, or npm ci; npm run build --workspaces --if-present; cd a && npm test": {
			"package.json": `{"workspaces": ["a"]}`, "package-lock.json": "", "a/package.json": tested,
		},
		"npm test, or npm run build; npm test": {"package.json": `{"scripts": {"test": "jest", "build": "tsc"}}`},

		"make":                                  {"Makefile": "all: main.o\n", "src/main.c": "", "src/Makefile": ""},
		"mvn -B test":                           {"pom.xml": "", "core/pom.xml": ""},
		"./mvnw -B test, or mvn -B test":        {"pom.xml": "", "mvnw": ""},
		"./gradlew --no-daemon --continue test": {"settings.gradle.kts": "", "gradlew": "", "app/build.gradle.kts": ""},
		"python3 -m pytest, or " + venv + "-r requirements.txt pytest; .venv/bin/python -m pytest": {"requirements.txt": "", "test_a.py": ""},

		`cd './it'\''s [1]' && npm test  (for it's \[1\]/**)`:                                                   {"it's [1]/package.json": tested},
		"cargo fetch --locked; cargo test --no-fail-fast --workspace, or cargo test --no-fail-fast --workspace": {"Cargo.toml": "[workspace]", "Cargo.lock": "", "a/Cargo.toml": ""},

		"make -k test":                      {"Makefile": "test: unit e2e\nunit:\n\t./unit\ne2e:\n\t./e2e\n"},
		"cd a && go test ./...  (for a/**)": {"a/go.mod": "", "a/Makefile": "GO = go\ncheck: vet\nvet:\n\t$(GO) vet ./...\n"},
		"mvn -B --fail-at-end test":         {"pom.xml": "<modules><module>core</module></modules>"},

		"npx --no-install jest --ci":       {"package.json": `{"scripts": {"test": "jest --bail 1 --ci"}}`},
		"npx --no-install mocha --no-bail": {"package.json": `{"scripts": {"test": "mocha"}}`, ".mocharc.yml": "bail: true"},
		"TZ=UTC npx --no-install vitest":   {"package.json": `{"scripts": {"pretest": "eslint .", "test": "TZ=UTC vitest"}}`},

		"npx --no-install vitest --coverage.enabled --coverage.reportOnFailure": {
			"package.json": `{"scripts": {"test": "vitest --coverage"}}`, "vite.config.ts": "thresholds: {lines: 90}",
		},

		"bun install --frozen-lockfile; bun run test": {"package.json": tested, "bun.lock": ""},
		"bun install --frozen-lockfile; bun test":     {"package.json": "{}", "bun.lockb": "", "src/a.test.ts": ""},

		"python3 -m unittest discover":                {"app.py": "", "tests.py": cases},
		"python3 -m unittest discover -s tests":       {"tests/test_a.py": cases, "tests/b/__init__.py": "", "tests/b/test_b.py": cases},
		"python3 -m unittest discover -p '*test*.py'": {"pytest.txt": "", "a_test.py": cases},
		"python3 manage.py test --noinput":            {"manage.py": "django", "shop/tests.py": cases},
		"python3 src/manage.py test --noinput src, or " + venv + "-r requirements/dev.txt; .venv/bin/python src/manage.py test --noinput src": {
			"requirements/dev.txt": "", "src/manage.py": "django", "src/shop/tests.py": cases,
		},
		"python3 -m pytest --maxfail=0, or " + venv + "pytest; .venv/bin/python -m pytest --maxfail=0": {
			"manage.py": "django", "pytest.ini": "DJANGO_SETTINGS_MODULE = s\naddopts =\n  -vx\n", "test_a.py": cases,
		},
		"python3 -m pytest " + loneTests + ", or " + venv + "pytest; .venv/bin/python -m pytest " + loneTests: {"tests.py": "def test_a(): pass"},
		"uv sync --locked --group test --inexact; uv run --no-sync python -m pytest":                          {"pyproject.toml": groups, "uv.lock": "", "test_a.py": ""},
		venv + "-e . colorama 'pytest>=8' ruff pytest; .venv/bin/python -m pytest":                            {"pyproject.toml": groups, "test_a.py": ""},

		"rspec --no-fail-fast": {".rspec": "--fail-fast", "spec/a_spec.rb": ""},
		"bundle exec rake test, or rake test, or BUNDLE_PATH=vendor/bundle bundle install; BUNDLE_PATH=vendor/bundle bundle exec rake test": {
			"Gemfile": "", "Rakefile": "", "test/test_a.rb": "",
		},
		"cmake -S . -B build && cmake --build build -j 4": {"CMakeLists.txt": "project(a)", "lib/CMakeLists.txt": "project(b)"},
		"cmake -S . -B build-cmake -DA_BUILD_TESTS=ON && cmake --build build-cmake -j 4 && ctest --test-dir build-cmake --output-on-failure": {
			"CMakeLists.txt": "project(a)\noption(A_BUILD_TESTS \"Tests\" OFF)\ninclude(CTest)", "build/notes.txt": "", "Makefile": "test:\n\tctest",
		},

		"uv sync --locked --extra test --inexact; uv run --no-sync python -m pytest": {
			"pyproject.toml": "[project.optional-dependencies]\ntest = [\"pytest\"]\n[other]\ndev = 1", "uv.lock": "", "tests/test_a.py": "",
		},
		"POETRY_VIRTUALENVS_IN_PROJECT=true poetry install && poetry run pip install pytest; poetry run python -m pytest": {
			"pyproject.toml": "[tool.poetry]", "a_test.py": "",
		},
		venv + "-e '.[tests]' pytest; .venv/bin/python -m pytest":                  {"pyproject.toml": "[project]\noptional-dependencies.tests = []", "test_a.py": ""},
		venv + "-r tests/requirements.txt -e . pytest; .venv/bin/python -m pytest": {"setup.py": "", "tests/requirements.txt": "", "tests/test_a.py": ""},
	} {
		var got []string
		for _, p := range tree.survey().Projects {
			got = append(got, describe(p))
		}
		if got := strings.Join(got, "; "); got != want {
			t.Errorf("%v:\n got %s\nwant %s", tree, got, want)
		}
	}
}

func describe(p Project) string {
	var ways []string
	for _, way := range p.Ways() {
		var commands []string
		for _, c := range append(way.Setup, way.Test) {
			commands = append(commands, c.String())
		}
		ways = append(ways, strings.Join(commands, "; "))
	}
	return strings.Join(ways, ", or ")
}

func TestPythonIsRunAsItsOwnerDoes(t *testing.T) {
	const pip = "python3 -m venv .venv && .venv/bin/python -m pip install -e . pytest; .venv/bin/python -m pytest"
	tests := []struct {
		name, manifest, want string
		owner                Owner
	}{
		{"a virtualenv by another name", "setup.py", strings.ReplaceAll(pip, ".venv", "env"), Owner{Virtualenv: map[string]string{".": "env"}}},
		{"an editable install with no virtualenv", "setup.py", "python3 -m pytest, or " + pip, Owner{Editable: map[string]bool{".": true}}},
		{
			"a uv project whose owner may use pip", "uv.lock",
			"uv sync --locked --inexact && uv pip install pytest; uv run --no-sync python -m pytest, or .venv/bin/python -m pytest",
			Owner{Virtualenv: map[string]string{".": ".venv"}},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			survey := Find([]string{tt.manifest, "pyproject.toml", "test_a.py"}, func(string) string { return "" }, tt.owner)
			if got := describe(survey.Projects[0]); got != tt.want {
				t.Errorf("\n got %s\nwant %s", got, tt.want)
			}
		})
	}
}

func TestAnInstallReadsItsOwnManifests(t *testing.T) {
	files := []string{"web/package.json", "web/package-lock.json"}
	install := Find(files, func(string) string { return "{}" }, Owner{}).Installs[0]
	for file, want := range map[string]bool{
		"web/package.json": true, "web/ui/package.json": true, "web/patches/left-pad.patch": true,
		"package.json": false, "web/requirements.txt": false, "web/index.js": false, "web/fixtures/a/package.json": false,
	} {
		if got := install.Reads(file); got != want {
			t.Errorf("Reads(%q) = %v, want %v", file, got, want)
		}
	}
}

func TestAnInstallKnowsItsEarlierSpelling(t *testing.T) {
	install := files{"pyproject.toml": "[dependency-groups]\ntest = ['pytest']", "uv.lock": ""}.survey().Installs[0]
	for command, want := range map[string]bool{
		"uv sync --locked --group test --inexact": true, "uv sync --locked --inexact": true, "uv sync --locked": true,
		"uv sync --all-groups": false, "": false,
	} {
		if got := install.Is(command); got != want {
			t.Errorf("Is(%q) = %v, want %v", command, got, want)
		}
	}
}

func BenchmarkFind(b *testing.B) {
	tree := files{"package.json": `{"workspaces": ["*"]}`, "pyproject.toml": "[project]"}
	for i := range 100_000 {
		dir := fmt.Sprint("p", i%100)
		tree[fmt.Sprintf("%s/src/f%d%s", dir, i, []string{".ts", ".test.ts", ".py", ".md"}[i/100%4])] = ""
		tree[dir+"/package.json"] = `{"scripts": {"test": "jest", "lint": "eslint . && tsc"}}`
	}
	for b.Loop() {
		tree.survey()
	}
}

func TestCIChoosesBetweenMavenAndGradle(t *testing.T) {
	for step, want := range map[string][]string{
		"run: mvn test":                   {"maven"},
		"run: ./gradlew test":             {"gradle"},
		"run: mvn test && ./gradlew test": {"maven", "gradle"},
		"run: ./test.sh":                  {"maven", "gradle"},
	} {
		var got []string
		for _, p := range (files{"pom.xml": "", "gradlew": "", ciFile: job(step)}).survey().Projects {
			got = append(got, p.Tool)
		}
		if !slices.Equal(got, want) {
			t.Errorf("with %q, the tools are %q, want %q", step, got, want)
		}
	}
}
