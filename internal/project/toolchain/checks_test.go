package toolchain

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/testkit"
)

const ciFile = ".github/workflows/ci.yml"

// job is a workflow with these steps.
func job(steps ...string) string {
	return "on: [push]\njobs:\n  a:\n    steps:\n      - " + strings.Join(steps, "\n      - ") + "\n"
}

func listing(command string) string {
	return "unformatted=$(" + command + `) && echo "$unformatted" && test -z "$unformatted"`
}

func TestChecks(t *testing.T) {
	const hooks = `
exclude: ^old/
repos:
  - hooks: [{id: ruff, args: [--fix]}, {id: flake8}, {id: trailing-whitespace}, {id: mypy, stages: [manual]}]`
	tests := []struct {
		name string
		tree files
		want []string
	}{
		{
			"rewriting forms become checking ones",
			files{"Makefile": "SRC := a b\nformat:\n\t@.venv/bin/black $(SRC)\n\truff check --fix .\n\tcargo +nightly fmt\n\tgo fmt ./...\n"},
			[]string{"black --check a b", "ruff check .", "cargo +nightly fmt --check", listing("gofmt -l .")},
		},
		{
			"one check in four places",
			files{
				ciFile: job("run: uv run ruff check --output-format=github ."), "Makefile": "lint:\n\tpython -m ruff check\n",
				"justfile": "lint *args:\n  ruff check . {{args}}\n", hooksFile: "repos: [{hooks: [{id: ruff-check}]}]",
			},
			[]string{"ruff check --output-format=github ."},
		},
		{
			"package scripts",
			files{"pnpm-lock.yaml": "", "package.json": `{"devDependencies": {"prettier": "3", "typescript": "5"}, "scripts": {
				"lint": "eslint .", "lint:fix": "npm run lint -- --fix", "format": "prettier --write \"src/**\"",
				"check": "run-p lint types", "types": "tsc -b", "types:watch": "tsc -w", "release": "xo && npm publish"}}`},
			[]string{"pnpm run lint", "npx --no-install tsc -b --noEmit", `npx --no-install prettier --check "src/**"`},
		},
		{
			"scripts that a pattern names",
			files{"pnpm-lock.yaml": "", "package.json": `{"devDependencies": {"eslint": "9"}, "scripts": {
				"lint": "pnpm run \"/^lint:/\"", "lint:js": "eslint --fix ."}}`},
			[]string{"npx --no-install eslint ."},
		},
		{
			"a script that prepares its check runs whole",
			files{"web/package.json": `{"scripts": {"typecheck": "svelte-kit sync && svelte-check"}}`},
			[]string{"cd web && npm run typecheck"},
		},
		{"a check of the project's own", files{"Makefile": "lint:\n\t! grep -r TODO src\n"}, []string{"make lint"}},
		{
			"another program beside the linters",
			files{"justfile": "@lint:\n  echo lint\n  mypy .\n  cog --check \\\n    README.md\n"},
			[]string{"cog --check README.md", "mypy ."},
		},
		{
			"only the harmless part",
			files{"Makefile": "lint: push\n\t./own-linter\n\tgo vet ./...\npush:\n\tgit push\nfmt:\n\t./own-formatter\n"},
			[]string{"go vet ./..."},
		},
		{
			"what cannot fail",
			files{
				"Makefile": "lint:\n\t-pylint a\n\tmypy . || true\n\tflake8 --exit-zero\n",
				ciFile:     job("{run: pyright, continue-on-error: true}"), ".github/workflows/tag.yml": "on: {push: {tags: [v*]}}\njobs: {a: {steps: [run: xo]}}",
			},
			nil,
		},
		{
			"folders, variables and actions of CI",
			files{"a/go.mod": "", "b/go.mod": "", ciFile: `
on: {pull_request: }
env: {FLAGS: --all-targets, RUSTFLAGS: -D warnings}
jobs:
  a:
    strategy: {matrix: {module: [a, b]}}
    steps:
      - {uses: golangci/golangci-lint-action@v8, with: {working-directory: "${{ matrix.module }}"}}
      - run: |
          cargo clippy ${{ env.FLAGS }}
          cd a && test -z "$(gofmt -s -d .)"`},
			[]string{
				"cd a && golangci-lint run", "cd b && golangci-lint run", "RUSTFLAGS='-D warnings' cargo clippy --all-targets",
				"cd a && " + listing("gofmt -l -s ."),
			},
		},
		{
			"a script that GitLab runs",
			files{gitlabFile: "stages: [a]\na:\n  script: [sh ci/all.sh]", "ci/all.sh": "FILES='a b'\n${PREFIX}mypy $FILES\n"},
			[]string{"mypy a b"},
		},
		{
			"a function's arguments are not the script's",
			files{ciFile: job("run: sh all.sh src"), "all.sh": "one() { shfmt -d \"$1\"; }\nmypy \"$1\"\n"},
			[]string{`mypy "src"`},
		},
		{
			"files from another program",
			files{"Makefile": "fmt:\n\tgit ls-files '*.c' | xargs clang-format -i\n\tfind . -name '*.sh' -exec shfmt -w {} \\;\n"},
			[]string{"git ls-files '*.c' | xargs clang-format --dry-run --Werror", "find . -name '*.sh' -exec shfmt -d {} +"},
		},
		{
			"tox, which installs what the project does not",
			files{"requirements.txt": "mypy", "tox.ini": "[testenv:lint]\ncommands =\n  flake8 {posargs:src}\n[testenv:type]\ncommands = mypy\n"},
			[]string{"tox -e lint", "flake8 src", "mypy"},
		},
		{
			"Ruff that is set to fix",
			files{"pyproject.toml": "[tool.ruff]\nfix = true\n[tool.tox.env.style]\ncommands = [['ruff', 'check']]"},
			[]string{"ruff check --no-fix"},
		},
		{
			"pre-commit",
			files{hooksFile: hooks},
			[]string{
				`git ls-files '*.py' '*.pyi' | grep -Ev '^old/' | tr '\n' '\0' | xargs -0 ruff check --force-exclude`,
				"SKIP=ruff,trailing-whitespace pre-commit run --all-files",
			},
		},
		{
			"each of two virtualenvs",
			files{"a/setup.py": "", "a/test_a.py": "", "b/setup.py": "", "b/test_b.py": "", "b/Makefile": "lint:\n\tmypy\n"},
			[]string{`cd b && PATH="$PWD"/../b/.venv/bin:"$PATH" mypy`},
		},
		{
			"Rake and Gradle",
			files{
				"Gemfile": `gem "rubocop"`, "Rakefile": "task default: %i[spec rubocop]\n",
				"build.gradle": "id 'com.diffplug.spotless'", ciFile: job("run: ./gradlew build"),
			},
			[]string{"./gradlew --no-daemon spotlessCheck", "bundle exec rubocop"},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var got []string
			for _, check := range tt.tree.survey().Checks {
				got = append(got, check.Command.Run)
				if !IsHarmless(check.Command.Run, tt.tree.read) || tt.tree[check.From] == "" {
					t.Errorf("%s, from %q, is not harmless or not declared there", check.Command, check.From)
				}
			}
			if !slices.Equal(got, tt.want) {
				t.Errorf("\n got %q\nwant %q", got, tt.want)
			}
		})
	}
}

func TestACheckHasTheSetupAndScopeOfItsPackage(t *testing.T) {
	survey := files{
		"web/package.json": `{"workspaces": ["ui"]}`, "web/package-lock.json": "",
		"web/ui/package.json": `{"scripts": {"lint": "eslint .", "types": "tsc --noEmit"}}`,
	}.survey()
	var got []string
	for _, check := range survey.Checks {
		got = append(got, check.Setup[0].Run+"; "+check.Command.String())
	}
	want := []string{
		"cd web && npm ci; cd web/ui && npm run lint  (for web/ui/**)",
		"cd web && npm ci; cd web/ui && npm run types  (for web/**)",
	}
	if !slices.Equal(got, want) {
		t.Errorf("\n got %q\nwant %q", got, want)
	}
}

func TestGofmtFailsWhenItNamesAFile(t *testing.T) {
	command := files{"Makefile": "fmt:\n\tgofmt -l .\n"}.survey().Checks[0].Command.Run
	for text, passes := range map[string]bool{"package a\n": true, "package  a\n": false, "func {": false} {
		cmd := exec.Command("/bin/sh", "-c", command)
		cmd.Dir, cmd.Env = t.TempDir(), []string{"PATH=" + filepath.Dir(testkit.Tool(t, "gofmt"))}
		testkit.WriteFile(t, filepath.Join(cmd.Dir, "a.go"), text)
		output, err := cmd.CombinedOutput()
		if passes != (err == nil) || passes == strings.Contains(string(output), "a.go") {
			t.Errorf("%q: %v: %s", text, err, output)
		}
	}
}

func TestCoverage(t *testing.T) {
	tests := []struct {
		name             string
		tree             files
		tests, uncovered string
	}{
		{
			"an ordinary project",
			files{
				"go.mod": "", "a_test.go": "", "vendor/b/b_test.go": "", "testdata/test_a.py": "", "examples/a.test.js": "",
				ciFile: job("uses: actions/checkout@v4", "run: go test ./...", "run: go vet ./...", "run: ./upload coverage"),
			},
			"a_test.go", "",
		},
		{"Django's empty tests.py", files{"manage.py": "django", "shop/tests.py": "# Create your tests here."}, "", ""},
		{"a package called example", files{"pom.xml": "", "src/test/java/com/example/ATest.java": ""}, "src/test/java/com/example/ATest.java", ""},
		{"another language", files{"go.mod": "", "tests/ATest.php": "", "src/SpeedTest.php": ""}, "tests/ATest.php", "tests/ATest.php"},
		{"tests that are only compiled", files{"Makefile": "all:\n", "tests/a.c": ""}, "tests/a.c", "tests/a.c"},
		{"another runner in CI", files{"go.mod": "", ciFile: job("run: mix test")}, "", ciFile},
		{"another linter in CI", files{"go.mod": "", ciFile: job("run: buf lint")}, "", ciFile},
		{"a linter behind a variable", files{"go.mod": "", ciFile: job("run: mypy ${{ steps.a.outputs.b }}")}, "", ciFile},
		{"another service", files{"go.mod": "", ".travis.yml": "script: flake8 src"}, "", ".travis.yml"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			survey := tt.tree.survey()
			if strings.Join(survey.TestFiles, " ") != tt.tests || strings.Join(survey.Uncovered, " ") != tt.uncovered {
				t.Errorf("test files %q, uncovered %q; want %q and %q", survey.TestFiles, survey.Uncovered, tt.tests, tt.uncovered)
			}
		})
	}
}

func TestSourcesAndInputs(t *testing.T) {
	survey := files{
		"go.mod": "", "go.sum": "", "web/package.json": `{"scripts": {"test": "jest", "build": "x"}}`, "AGENTS.md": "",
		"README.md": "", ciFile: "", "examples/Makefile": "",
	}.survey()
	if got, want := strings.Join(survey.Inputs, " "), ciFile+" AGENTS.md go.mod web/package.json"; got != want {
		t.Errorf("Inputs are %s, want %s", got, want)
	}
	for file, want := range map[string]string{"a.go": "go", "web/a/b.tsx": "npm", "a.ts": "", "web/README.md": ""} {
		got := ""
		for _, p := range survey.Projects {
			if p.Ways()[len(p.Ways())-1].Sources.Match([]string{file}) {
				got += p.Tool
			}
		}
		if got != want {
			t.Errorf("%s is among the sources of %q, want %q", file, got, want)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, seed := range []string{
		"A = $(A) $(shell x)\nlint: lint\n\t-$(A) | xargs gofmt -w >$@\n", job("run: cd $A && npm run lint"),
		`{"scripts": {"lint": "npm run lint -- a", "test": "yarn run"}}`, "[testenv:lint]\ncommands = {a} find -exec",
		"repos: [{hooks: [{id: a, entry: pre-commit run}]}]", "a := \nlint b='':\n  {{a}} ${a:-$b} <<E\nE",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tree := files{}
		for _, name := range []string{"Makefile", "justfile", "package.json", "tox.ini", "Rakefile", ciFile, gitlabFile, hooksFile} {
			tree[name] = text
		}
		IsHarmless(text, tree.read)
		Narrow(text, []string{"test_a.py"}, tree.read)
		for _, check := range tree.survey().Checks {
			if !IsHarmless(check.Command.Run, tree.read) {
				t.Errorf("%s is not harmless", check.Command)
			}
		}
	})
}
