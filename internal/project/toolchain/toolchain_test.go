package toolchain

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	const tested, venv = `{"scripts": {"test": "jest"}}`, "python3 -m venv .venv && .venv/bin/python -m pip install "
	type files = map[string]string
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

		"make":                           {"Makefile": "all: main.o\n", "src/main.c": "", "src/Makefile": ""},
		"mvn -B test":                    {"pom.xml": "", "core/pom.xml": ""},
		"./mvnw -B test, or mvn -B test": {"pom.xml": "", "mvnw": ""},
		"./gradlew --no-daemon test":     {"settings.gradle.kts": "", "gradlew": "", "app/build.gradle.kts": ""},
		"python3 -m pytest, or " + venv + "-r requirements.txt pytest; .venv/bin/python -m pytest": {"requirements.txt": "", "test_a.py": ""},

		`cd './it'\''s [1]' && npm test  (for it's \[1\]/**)`:                     {"it's [1]/package.json": tested},
		"cargo fetch --locked; cargo test --workspace, or cargo test --workspace": {"Cargo.toml": "[workspace]", "Cargo.lock": "", "a/Cargo.toml": ""},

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
		for _, p := range Find(slices.Collect(maps.Keys(tree)), func(path string) string { return tree[path] }, Owner{}).Projects {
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
