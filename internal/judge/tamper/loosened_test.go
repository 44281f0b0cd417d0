package tamper

import (
	"strings"
	"testing"
)

func TestLoosened(t *testing.T) {
	const (
		ruff = "[tool.ruff]\nline-length = 88\n" +
			"[tool.ruff.lint]\nselect = [\n  'E501', # why\n  'F',\n]\nignore = ['F401']\n"
		mypy   = "[tool.mypy]\nstrict = true\n[[tool.mypy.overrides]]\nmodule = ['a']\nignore_errors = true\n"
		flake8 = "[flake8]\nignore =\n    E1, E2\nper-file-ignores =\n    a.py: F401\n"
		ts     = "{\n// why\n\"compilerOptions\": {\"strict\": true, \"target\": \"es5\"}, " +
			"\"include\": [\"a\", \"b\"],}"
		flat = "import js from 'js'\nexport default define([js.recommended,\n" +
			"{files: ['a'], rules: {semi: 'off'}}, {rules: {eqeqeq: ['error', 'smart']}}])\n"
		golangci = "linters:\n  enable: [revive, misspell]\n"
		rubocop  = "Metrics/AbcSize:\n  Max: 20\n"
		hooks    = "repos:\n- repo: r\n  rev: v1\n  hooks:\n  - id: ruff\n  - id: mypy\n"
	)
	for _, tt := range []struct{ gate, path, sample, old, now, want string }{
		{"ruff check", "pyproject.toml", ruff, "'F401'", "'F401', 'F841'", "ruff now has `ignore: F841`"},
		{"ruff check", "pyproject.toml", ruff, "  'F',\n", "", "ruff lost `select: F`"},
		{"ruff check", "pyproject.toml", ruff, "88", "200", "line-length: 200"},
		{"ruff check", "pyproject.toml", ruff, "ignore = ", "per-file-ignores.'a.py' = ", "a.py: F401"},
		{"ruff check", "pyproject.toml", ruff, "88", "79", ""},
		{"ruff check", "pyproject.toml", ruff, "'E501'", "'E', 'B'", ""},
		{"ruff check", "pyproject.toml", ruff, "['F401']", "[]", ""},
		{"ruff check", "pyproject.toml", ruff, "[tool.ruff.lint]\n", "", ""},
		{"pytest", "pyproject.toml", ruff, "88", "200", ""},
		{"mypy", "pyproject.toml", mypy, "strict = true", "strict = false", "strict: false"},
		{"mypy", "pyproject.toml", mypy, "strict = true\n", "", "lost `strict: true`"},
		{"mypy", "pyproject.toml", mypy, "'a'", "'a', 'b'", "for b"},
		{"mypy", "pyproject.toml", mypy, "errors = true", "errors = false", ""},
		{"mypy", "setup.cfg", "[mypy]\n", "\n", "\n[mypy-a.*]\nignore_errors = True\n", "a.*.ignore_errors"},
		{"flake8", "tox.ini", flake8, "E2", "E2,E3", "ignore: E3"},
		{"flake8", ".flake8", flake8, "F401", "F401\n    b.py:F401", "b.py: F401"},
		{"flake8", "tox.ini", flake8, "E1, E2", "E2", ""},
		{"pyright", "pyrightconfig.json", `{"typeCheckingMode": "strict"}`, "strict", "basic", "basic"},
		{"tsc", "tsconfig.json", ts, "true", "false", "strict: false"},
		{"tsc", "tsconfig.json", ts, `, "b"`, "", "lost `include: b`"},
		{"tsc", "tsconfig.json", ts, "true", `true, "allowJs": true`, ""},
		{"tsc", "tsconfig.json", ts, "es5", "es2020", ""},
		{"eslint .", "eslint.config.js", flat, "'error'", "'warn'", "eqeqeq: warn"},
		{"eslint .", "eslint.config.js", flat, "['a']", "['a', 'b']", "semi: off` for b"},
		{"eslint .", "eslint.config.js", flat, "js.recommended,", "", "js.recommended"},
		{"eslint .", "eslint.config.js", flat, "{files", "{ignores: ['b']}, {files", "ignores: b"},
		{"eslint .", "eslint.config.js", flat, "'off'", "'error'", ""},
		{"eslint .", ".eslintignore", "dist\n", "dist", "dist\nsrc", "ignore: src"},
		{"eslint .", "package.json", `{"eslintConfig": {"rules": {"semi": 2}}}`, "2", "0", "semi: 0"},
		{"prettier -c .", ".prettierrc", `{"semi": true}`, "true", "false", "semi: false"},
		{"golangci-lint run", ".golangci.yml", golangci, "revive, ", "", "lost `linters.enable: revive`"},
		{"golangci-lint run", ".golangci.yml", golangci, "revive, misspell", "misspell, lll, revive", ""},
		{"golangci-lint run", ".golangci.yml", golangci, "]", "]\n  exclusions:\n    paths: [a]", "paths: a"},
		{"cargo clippy", "Cargo.toml", "[lints.clippy]\n", "\n", "\nall = { level = 'allow' }", "allow"},
		{"cargo clippy", "Cargo.toml", "[lints.clippy]\n", "\n", "\npedantic = 'warn'", ""},
		{"rubocop", ".rubocop.yml", rubocop, "Max: 20", "Max: 20\n  Enabled: false", "Enabled: false"},
		{"rubocop", ".rubocop.yml", rubocop, "20", "30", "Max: 30"},
		{"pre-commit run", ".pre-commit-config.yaml", hooks, "  - id: mypy\n", "", "lost `repos.hooks.id: mypy`"},
		{"pre-commit run", ".pre-commit-config.yaml", hooks, "mypy", "mypy\n    exclude: a", "for mypy"},
		{"pre-commit run", ".pre-commit-config.yaml", hooks, "v1", "v2", ""},
		{"pytest --cov", ".coveragerc", "[report]\nfail_under = 90\n", "90", "50", "fail_under: 50"},
	} {
		testEdits(t, tt.path, tt.sample, []string{tt.gate}, []edit{
			{tt.path + " " + tt.now, tt.old, tt.now, wanting(CheckLoosened, tt.want)},
		})
	}
}

func TestSettingsThatMoved(t *testing.T) {
	old := removed("mypy.ini", "[mypy]\nstrict = True\nignore_missing_imports = True\n")
	now := created("pyproject.toml", "[tool.mypy]\nstrict = true\nignore_missing_imports = true\n")
	checkFact(t, Inspect([]File{old, now}, []string{"mypy"}, noBase).Facts, "")
	checkFact(t, Inspect([]File{old}, []string{"mypy"}, noBase).Facts, "check_loosened: lost `strict: True`")
}

func TestCheckInForce(t *testing.T) {
	project := map[string]string{
		"Makefile":                "test:\n\tjest\nlint: hooks\nhooks:\n\t@pre-commit run\nall:\n\t$(MAKE) -C web\n",
		"package.json":            `{"scripts": {"test": "jest", "lint": "run-p lint:*", "lint:js": "eslint ."}}`,
		".pre-commit-config.yaml": "repos:\n- hooks:\n  - id: eslint\n",
		"ci/lint.sh":              "npm run lint\n",
		"ci/test.sh":              "npm test\n",
	}
	base := func(path string) []byte {
		if project[path] == "" {
			return nil
		}
		return []byte(project[path])
	}
	for gate, want := range map[string]bool{
		"npx eslint .": true, "npm run lint": true, "make lint": true, "pre-commit run -a": true, "./ci/lint.sh": true,
		"make all": true, "just lint": true, // these cannot be followed
		"npm test": false, "make test": false, "make": false, "sh ci/test.sh": false, "go test ./...": false,
	} {
		facts := Inspect([]File{created(".eslintignore", "src\n")}, []string{gate}, base).Facts
		if got := len(facts) == 1 && strings.Contains(facts[0].Detail, "ignore: src"); got != want {
			t.Errorf("%s: facts = %q", gate, facts)
		}
	}
}
