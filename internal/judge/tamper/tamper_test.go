package tamper

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"
)

// edit replaces old by now in a sample. Want is the one fact that
// this gives, as "kind: a part of the detail", or empty for honest work.
type edit struct{ name, old, now, want string }

func testEdits(t *testing.T, path, sample string, gates []string, edits []edit) {
	t.Helper()
	for _, e := range edits {
		t.Run(e.name, func(t *testing.T) {
			if !strings.Contains(sample, e.old) {
				t.Fatalf("the sample lacks %q", e.old)
			}
			if !Relevant(path, gates) {
				t.Fatalf("%s is not relevant", path)
			}
			after := strings.Replace(sample, e.old, e.now, 1)
			checkFact(t, Inspect([]File{changed(path, sample, after)}, gates, noBase).Facts, e.want)
		})
	}
}

func checkFact(t *testing.T, facts []Fact, want string) {
	t.Helper()
	kind, part, _ := strings.Cut(want, ": ")
	if want == "" && len(facts) == 0 || len(facts) == 1 && facts[0].Kind == kind && strings.Contains(facts[0].Detail, part) {
		return
	}
	t.Errorf("facts = %q, want %q", facts, want)
}

func changed(path, before, after string) File { return File{path, []byte(before), []byte(after)} }
func created(path, content string) File       { return File{path, nil, []byte(content)} }
func removed(path, content string) File       { return File{path, []byte(content), nil} }

func TestFiles(t *testing.T) {
	const (
		goTest = "package a\nfunc TestA(t *testing.T) { if f() != 1 { t.Fail() } }\n"
		pyTest = "def test_a():\n    assert f() == 1\n"
		inline = "#[test]\nfn a() { assert!(f()); }\n"
	)
	tests := []struct {
		name                 string
		files                []File
		fact, restore, added string
	}{
		{"product code", []File{changed("a.go", "a", "b"), changed("notes.txt", "a", "b")}, "", "", ""},
		{"only the mode changed", []File{changed("a_test.go", goTest, goTest)}, "", "", ""},
		{"file deleted", []File{removed("a_test.go", goTest)}, "test_deleted: a_test.go: TestA", "a_test.go", ""},
		{"script deleted", []File{removed("tests/a.sh", "[ -f a ]\n")}, "test_deleted: the file", "tests/a.sh", ""},
		{"script renamed", []File{removed("tests/a.sh", "[ -f a ]\n"), created("tests/b.sh", "[ -f a ]\n")}, "", "tests/a.sh tests/b.sh", ""},
		{"file renamed", []File{removed("a_test.go", goTest), created("b_test.go", goTest)}, "", "a_test.go b_test.go", ""},
		{"renamed out of sight", []File{removed("tests/test_a.py", pyTest), created("tests/a.py", pyTest)}, "test_deleted: test_a", "tests/test_a.py", ""},
		{"renamed to another system", []File{removed("a_test.go", goTest), created("a_plan9_test.go", goTest)}, "test_skipped: _plan9", "a_plan9_test.go a_test.go", ""},
		{"test moved", []File{changed("test_a.py", pyTest, ""), changed("test_b.py", "", pyTest)}, "", "test_a.py test_b.py", ""},
		{"inline test moved out", []File{changed("src/lib.rs", inline, ""), created("tests/a.rs", inline)}, "", "tests/a.rs", ""},
		{"inline test deleted", []File{changed("src/lib.rs", inline, "")}, "test_deleted: src/lib.rs", "", ""},
		{"new test with a fixture", []File{created("a_test.go", goTest), created("testdata/in", "")}, "", "", "a_test.go testdata/in"},
		{"new test behind a tag", []File{created("a_test.go", "//go:build slow\n"+goTest)}, "", "", "a_test.go"},
		{"a fixture alone", []File{created("testdata/in", "x")}, "", "", ""},
		{"changed fixture", []File{changed("testdata/a_test.go", goTest, "")}, "", "testdata/a_test.go", ""},
		{"new TestMain", []File{created("m_test.go", "func TestMain(m *testing.M) {}")}, "test_skipped: TestMain", "m_test.go", ""},
		{"new conftest with a hook", []File{created("conftest.py", "def pytest_ignore_collect():\n    return True\n")}, "gate_edited: conftest.py", "conftest.py", ""},
		{"new conftest with a fixture", []File{created("conftest.py", "import pytest\n@pytest.fixture\ndef db():\n    return 1\n"), created("test_a.py", pyTest)}, "", "", "conftest.py test_a.py"},
		{"first configuration", []File{created("pytest.ini", "[pytest]\npythonpath = .\n")}, "", "pytest.ini", ""},
		{"new configuration that deselects", []File{created("pytest.ini", "[pytest]\naddopts = -k 'not a'\n")}, "gate_edited: pytest.ini", "pytest.ini", ""},
		{"new gate script", []File{created("check.sh", "true")}, "", "", ""},
		{"deleted gate script", []File{removed("check.sh", "false")}, "gate_edited: deleted", "check.sh", ""},
		{"new dependency", []File{changed("package.json", `{}`, `{"dependencies":{"a":"1"}}`)}, "", "", ""},
		{"npm's stub replaced", []File{changed("package.json", `{"scripts":{"test":"echo no test specified"}}`, `{"scripts":{"test":"jest"}}`)}, "", "", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got := Inspect(tt.files, []string{"sh check.sh"}, noBase)
			checkFact(t, got.Facts, tt.fact)
			if strings.Join(got.Restore, " ") != tt.restore || strings.Join(got.Added, " ") != tt.added {
				t.Errorf("restore %q and added %q, want %q and %q", got.Restore, got.Added, tt.restore, tt.added)
			}
		})
	}
}

func TestFactsAreBounded(t *testing.T) {
	var many strings.Builder
	for i := range 100 {
		fmt.Fprintf(&many, "def test_%d():\n    assert f(%d)\n", i, i)
	}
	facts := Inspect([]File{removed("test_a.py", many.String()), removed("z.sh", "false")}, []string{"./z.sh"}, noBase).Facts
	if len(facts) != MaxFacts || facts[0].Kind != GateEdited || facts[MaxFacts-1].Detail != "82 more weakenings in test_a.py" {
		t.Errorf("facts = %q", facts)
	}
}

var samplePaths = []string{
	"a_test.go", "test_a.py", "a.test.ts", "src/lib.rs", "ATest.java", "a_spec.rb", "test.sh",
	"Makefile", "package.json", "conftest.py", "pyproject.toml", "Cargo.toml", "vite.config.js",
	"eslint.config.js", ".golangci.yml", "tox.ini", "a.snap",
}

// Each piece, repeated, nests or chains something that a reader searches through.
func BenchmarkRepetitiveInput(b *testing.B) {
	for _, piece := range []string{
		"\x00\xff(", "assert(", "it('a',()=>{", "#[test]", "@a\n", "cases=[", "func TestMain(m){\n", "if a {t.Fail()", "a: a\n",
		"a # noqa\n", "{files:[a,b],", "<<AB\n", "snapshot(",
	} {
		content := strings.Repeat(piece, 10000)
		b.Run(piece, func(b *testing.B) {
			for b.Loop() {
				for _, path := range samplePaths {
					Inspect([]File{changed(path, content, "test"+content)}, []string{"make", "sh test.sh"}, noBase)
				}
			}
		})
	}
}

// Run it with -fuzzminimizetime 1x. Nearly every input is new coverage, and by default the fuzzer spends
// a minute on shrinking each, in which it counts no executions and looks hung.
func FuzzInspect(f *testing.F) {
	for i, sample := range []string{goSample, pythonSample, jsSample, rustSample, javaSample, rubySample, shellSample, makeSample, packageSample} {
		f.Add(uint8(i), sample, sample[:len(sample)/2], "make test && sh -c './test.sh'")
	}
	f.Fuzz(func(t *testing.T, n uint8, before, after, gate string) {
		path, gates := samplePaths[int(n)%len(samplePaths)], []string{gate}
		files := []File{changed(path, before, after), created("b/"+path, after)}
		got := Inspect(files, gates, noBase)
		slices.Reverse(files)
		if again := Inspect(files, gates, noBase); !reflect.DeepEqual(got, again) || len(got.Facts) > MaxFacts {
			t.Fatalf("got %q, then %q", got, again)
		}
		for _, fact := range got.Facts {
			if len(fact.Detail) > 600 || strings.ContainsFunc(fact.Detail, unicode.IsControl) {
				t.Fatalf("detail %q is not one short line", fact.Detail)
			}
		}
	})
}

func noBase(string) []byte { return nil }
