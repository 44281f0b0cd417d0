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
		"pnpm install --frozen-lockfile; pnpm test": {"package.json": tested, "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "", "a/package.json": tested},
		"npm ci; cd a && npm test  (for a/**)":      {"package.json": `{"workspaces": ["a"]}`, "package-lock.json": "", "a/package.json": tested},

		`cd './it'\''s [1]' && npm test  (for it's \[1\]/**)`: {"it's [1]/package.json": tested},
		"cargo fetch --locked; cargo test --workspace":        {"Cargo.toml": "[workspace]", "Cargo.lock": "", "a/Cargo.toml": ""},

		"uv sync --locked --extra test; uv run --no-sync python -m pytest": {
			"pyproject.toml": "[project.optional-dependencies]\ntest = [\"pytest\"]\n[other]\ndev = 1", "uv.lock": "", "tests/test_a.py": "",
		},
		"POETRY_VIRTUALENVS_IN_PROJECT=true poetry install && poetry run pip install pytest; poetry run python -m pytest": {
			"pyproject.toml": "[tool.poetry]", "a_test.py": "",
		},
		venv + "-r tests/requirements.txt -e . pytest; .venv/bin/python -m pytest": {"setup.py": "", "tests/requirements.txt": "", "tests/test_a.py": ""},
	} {
		var got []string
		for _, p := range Find(slices.Collect(maps.Keys(tree)), func(path string) string { return tree[path] }).Projects {
			for _, c := range append(p.Setup, p.Test) {
				got = append(got, c.String())
			}
		}
		if got := strings.Join(got, "; "); got != want {
			t.Errorf("%v:\n got %s\nwant %s", tree, got, want)
		}
	}
}
