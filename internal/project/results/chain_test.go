package results

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"agent-team/internal/testkit"
)

func writeFiles(t testing.TB, root, archive string) {
	for _, file := range txtar.Parse([]byte(archive)).Files {
		testkit.WriteFile(t, filepath.Join(root, file.Name), string(file.Data))
	}
}

// TestWhatElseCouldBeRed gives the output of a finished run with failures to commands that could have printed it.
func TestWhatElseCouldBeRed(t *testing.T) {
	const finished, later, unknown = "-", "follows the failed tests", "cannot tell"
	npm := func(scripts string) string { return "-- package.json --\n{\"scripts\": {" + scripts + "}}" }
	makefile := func(text string) string { return "-- Makefile --\n" + text }
	tests := []struct {
		recording, command, files, after string
		exit                             int
		want                             string
	}{
		{command: "ruff check . && A=1 .venv/bin/python -W error -m pytest 2>&1", want: finished},
		{command: "uv run --no-sync --with x python -m pytest", want: finished},
		{command: "pip install pytest && timeout 60 poetry run coverage run -m pytest", want: finished},
		{command: `bash -o pipefail -c 'pytest -k "a && b" | tee log' # && lint`, want: finished},
		{command: "pytest && echo fine || exit 1", want: finished},
		{command: "python gen.py && pytest", files: "-- gen.py --\nprint(1)", want: finished},
		{command: "python run.py", files: "-- run.py --\nimport pytest", want: finished},
		{command: "python run.py", files: "-- run.py --\nimport pytest, subprocess", want: unknown},
		{command: "python run.py && pytest", files: "-- run.py --\nimport pytest", want: unknown},
		{command: "just test", want: unknown},
		{command: "just unit && pytest", want: unknown},
		{command: "wrap pytest a && pytest b", want: unknown},
		{command: "pytest a && pytest b", want: later},
		{command: "(cd a && pytest) && mypy .", want: later},
		{command: "pytest; mypy .", want: later},
		{command: "mypy . || rc=1; pytest || rc=1; exit $rc", want: later},
		{command: "for d in a b; do pytest $d || exit 1; done", want: unknown},
		{command: "./t.sh", files: "-- t.sh --\n#!/bin/bash\nset -e\npytest\nmypy .", want: later},
		{command: "./t.sh a", files: "-- t.sh --\n#!/bin/sh\n./t.sh $@ $@", want: unknown},
		{command: "pytest", exit: 139, want: "exit status 139"},
		{command: "pytest", after: "Traceback (most recent call last):", want: "crashed"},
		{command: "pytest", after: "Exception ignored in: x\nTraceback (most recent call last):", want: finished},
		{command: "pytest", after: "[12 bytes of output are left out here]", want: "cut"},

		{command: "make", files: makefile("test: $(wildcard *.py)\n\t$(PY) -m pytest"), want: finished},
		{command: "make t", files: makefile("t:\n\t$(MAKE) -C a\n-- a/Makefile --\nt:\n\t@pytest"), want: finished},
		{command: "make t", files: makefile("t:\n\tpytest\n\t# A comment.\n\nlint:\n\tmypy"), want: finished},
		{command: "make t", files: makefile("t:\n\tpytest\n\n\tmypy ."), want: later},
		{command: "make t lint", files: makefile("t:\n\tpytest\nlint:\n\tmypy ."), want: later},
		{command: "make t", files: makefile("t::\n\tpytest\ninclude b\n-- b --\nt::\n\tmypy"), want: later},
		{command: "make t", files: makefile("t:\n\tpytest\nifdef CI\n\tmypy\nendif"), want: later},
		{command: "make", files: makefile("ifdef A\nL=mypy\nelse\nL=true\nendif\nt:\n\tpytest\n\t$L"), want: later},
		{command: "make t", files: makefile("t: a-1\n\tpytest\na-%:\n\tpytest $*"), want: unknown},
		{command: "make t", files: makefile("A = $(A) $(A)\nt:\n\t$(A)"), want: unknown},
		{command: "make t", files: makefile("t:\n\tpytest"), after: "make: *** [t] Error 139", want: "more than"},
		{
			command: "make -k a t", files: makefile("a:\n\tmypy\nt:\n\tpytest"),
			after: "make: *** [a] Error 1\nmake: *** [t] Error 1", want: "more than",
		},

		{
			recording: "mocha", command: "pnpm test",
			files: npm(`"test": "tsc && cross-env A=1 nyc mocha"`), want: finished,
		},
		{recording: "mocha", command: "yarn mocha", want: finished},
		{
			recording: "mocha", command: "npm --prefix=. run -s a",
			files: npm(`"a": "mocha", "b": "mocha --bail"`), want: finished,
		},
		{
			recording: "mocha", command: "npm t",
			files: npm(`"test": "run-s b a", "a": "mocha", "b": "tsc"`), want: finished,
		},
		{
			recording: "mocha", command: "npm t",
			files: npm(`"test": "run-s a b", "a": "mocha", "b": "tsc"`), want: later,
		},
		{recording: "mocha", command: "npm test", files: npm(`"test": "mocha && eslint ."`), want: later},
		{recording: "mocha", command: "npm test", files: npm(`"test": "npm test"`), want: unknown},
		{recording: "mocha", command: "npm test --workspaces", files: npm(`"test": "mocha"`), want: unknown},
		{recording: "mocha", command: "npm test -- -b", files: npm(`"test": "mocha"`), want: "first failure"},
		{
			recording: "mocha", command: "mocha",
			files: "-- package.json --\n" + `{"mocha": {"bail": true}}`, want: "first",
		},
		{recording: "mocha", command: "mocha", files: "-- .mocharc.json --\n" + `{"bail": false}`, want: finished},
		{recording: "mocha", command: "mocha --no-bail", files: "-- .mocharc.yml --\nbail: true", want: finished},
		{recording: "vitest", command: "npx --no-install vitest --bail=0", want: finished},
		{recording: "vitest", command: "vitest --bail 1", want: "first failure"},
		{recording: "go", command: "go test -failfast=false ./...", want: finished},
		{recording: "go", command: "export GOFLAGS=-failfast; go test ./...", want: "first failure"},
		{recording: "go", command: "go vet ./... && go test ./...", want: finished},
		{recording: "go", command: "go test ./a && go test ./b", want: later},
		{
			recording: "gradle", command: "gradle :a:test",
			files: "-- a/build.gradle --\ntest.failFast = true", want: "first",
		},
		{
			recording: "rspec", command: "bundle exec rspec", files: "-- .simplecov --\nminimum_coverage 90",
			after: "Stopped processing SimpleCov as a previous error has been detected", want: "coverage",
		},
	}
	for _, tt := range tests {
		t.Run(tt.command, func(t *testing.T) {
			run := replay(t, cmp.Or(tt.recording, "pytest"), 1)
			writeFiles(t, run.Root, tt.files)
			run.Command, run.Exit = tt.command, cmp.Or(tt.exit, 1)
			run.Output += tt.after
			example{counts: "*", unfinished: tt.want, command: tt.files}.check(t, Read(run))
		})
	}
}

func TestRunnersAddUp(t *testing.T) {
	python, node, green := replay(t, "pytest", 1), replay(t, "mocha", 1), replay(t, "mocha", 0)
	tests := []struct {
		example
		second Run
	}{
		{example{counts: "6/5/3 all", unfinished: "-", command: "pytest; mocha"}, node},
		{example{counts: "6/5/3 some", unfinished: "follows", command: "pytest && mocha"}, node},
		{example{counts: "6/5/3 some", unfinished: "cannot tell", command: "pytest"}, node},
		{example{counts: "4/3/2 some", unfinished: "passed", command: "pytest; mocha"}, green},
		{example{counts: "6/6/4 all", unfinished: "-", command: "pytest; pytest", tests: [][]string{
			{"failed", "tests/test_bad.py::test_sum (run 2)", "tests/test_bad.py", ""},
		}}, python},
	}
	for _, tt := range tests {
		run := Run{Command: tt.command, Output: python.Output + tt.second.Output, Exit: 1, Root: python.Root}
		tt.check(t, Read(run))
	}
}

// TestDamageIsNoticed takes from each finished red run the lines that name one failure, and then its end.
func TestDamageIsNoticed(t *testing.T) {
	tests := map[string]string{
		"pytest": "test_sum", "unittest": "test_sum", "django": "test_bad", "cargo": "tests::bad", "jest": "adds",
		"vitest": "adds", "mocha": "adds", "node": "adds", "node-24": "adds", "bun": "adds", "rspec": "cart adds",
		"minitest": "test_bad", "testunit": "test_bad", "ctest": ": bad",
	}
	for recording, name := range tests {
		t.Run(recording, func(t *testing.T) {
			run := replay(t, recording, 1)
			whole := Read(run)
			lines := strings.SplitAfter(run.Output, "\n")
			run.Output = ""
			for _, line := range lines {
				run.Output += line
				report := Read(run)
				if report != nil && report.Unfinished == "" && report.Failed != whole.Failed {
					t.Fatalf("output that ends at %q counts as finished: %+v", line, report)
				}
			}
			run.Output = ""
			for _, line := range lines {
				if !strings.Contains(line, name) {
					run.Output += line
				}
			}
			if Read(run).Unfinished == "" {
				t.Errorf("the loss of %s is not noticed: %+v", name, Read(run))
			}
		})
	}
}
