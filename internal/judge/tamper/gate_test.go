package tamper

import "testing"

const makeSample = `FLAGS = -race
.PHONY: test

build:
	go build

test: vet
	go test $(FLAGS) ./...

vet:
	go vet ./...
`

func TestMakefile(t *testing.T) {
	testEdits(t, "Makefile", makeSample, []string{"make test"}, []edit{
		{"recipe", " ./...\n", " ./... || true\n", "gate_edited: || true"},
		{"variable", "-race", "-run=None", "gate_edited: None"},
		{"prerequisite", "go vet", "-go vet", "gate_edited: -go vet"},
		{"errors ignored", "build:", ".IGNORE:\nbuild:", "gate_edited: IGNORE"},
		{"other target", "go build", "go build -v", ""},
		{"new target", ".PHONY: test", ".PHONY: test docs\ndocs:\n\tmkdocs", ""},
		{"comment", "vet:\n", "# Static checks.\nvet:\n", ""},
	})
}

const packageSample = `{
"scripts": {"test": "npm run unit", "unit": "jest", "start": "node ."},
"jest": {"bail": 1, "roots": ["a"]},
"devDependencies": {"jest": "29"}
}`

func TestPackageJSON(t *testing.T) {
	testEdits(t, "package.json", packageSample, []string{"npm test"}, []edit{
		{"script", `"unit": "jest"`, `"unit": "true"`, "gate_edited: unit: true"},
		{"hook", `"start"`, `"pretest": "rm a.test.js", "start"`, "gate_edited: pretest"},
		{"jest key", `["a"]`, `["b"]`, "gate_edited: roots"},
		{"dependency", `"29"`, `"30"`, ""},
		{"other script", "node .", "node main.js", ""},
		{"reordered", `"bail": 1, "roots": ["a"]`, `"roots": ["a"], "bail": 1`, ""},
	})
}

const pyprojectSample = `[project]
dependencies = ["a"]

[tool.pytest.ini_options]
testpaths = [
  "tests",
]
`

func TestPyproject(t *testing.T) {
	testEdits(t, "pyproject.toml", pyprojectSample, []string{"pytest"}, []edit{
		{"paths", `"tests"`, `"none"`, "gate_edited: none"},
		{"dependency", `"a"`, `"a", "pytest"`, ""},
		{"formatted", "[\n  \"tests\",\n]", "['tests']", ""},
	})
}

const cargoSample = `[package]
name = "a"

[dependencies]
`

func TestCargo(t *testing.T) {
	testEdits(t, "Cargo.toml", cargoSample, []string{"cargo test"}, []edit{
		{"tests off", "[dep", "[lib]\ntest = false\n[dep", "gate_edited: test = false"},
		{"dependency", "ies]\n", "ies]\nrand = \"1\"\n", ""},
		{"new target", "[dep", "[[test]]\nname = \"b\"\n[dep", ""},
	})
}

func TestFilesOfAGate(t *testing.T) {
	tests := []struct {
		gate, path string
		want       bool
	}{
		{"./check", "check", true},
		{"CI=1 timeout 60 bash -eu ci/run.sh 2>&1", "ci/run.sh", true},
		{"cd web && node 'my check.js'", "web/my check.js", true},
		{"sh -c 'true; python3 -u verify.py'", "verify.py", true},
		{"uv run python verify.py in.txt", "verify.py", true},
		{". ./env.sh", "env.sh", true},
		{"make", "Makefile", true},
		{"python verify.py in.txt", "in.txt", false},
		{"grep -q x notes.txt", "notes.txt", false},
		{"test -f ./a.txt", "a.txt", false},
		{"sort < data/in.txt", "data/in.txt", false},
		{"python -m py_compile app.py", "app.py", false},
		{"bash -n install.sh", "install.sh", false},
		{"go test ./...", "Makefile", false},
		{"npm test", "node_modules/a/package.json", false},
	}
	for _, tt := range tests {
		facts := Inspect([]File{removed(tt.path, "a: b\n")}, []string{tt.gate}, noBase).Facts
		if got := len(facts) > 0 && Relevant(tt.path, []string{tt.gate}); got != tt.want {
			t.Errorf("deleting %q under the gate %q gives %q", tt.path, tt.gate, facts)
		}
	}
}
