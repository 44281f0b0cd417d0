package tamper

import (
	"slices"
	"testing"
)

func TestExpectedFiles(t *testing.T) {
	for path, want := range map[string]bool{
		"src/a.snap": true, "a.golden": true, "Report.approved.txt": true, "Report.verified.json": true,
		"examples/expected.json": true, "sql/expected/a.out": true, "tests/ui/a.stderr": true,
		"e2e/a.spec.ts-snapshots/a.png": true, "testdata/a/output.js": true, "tests/baselines/a.txt": true,
		"src/expected.go": false, "snapshots/store.go": false, "approved_users.json": false,
		"docs/expected-behaviour.md": false, "testdata/input.txt": false, "tests/test_output.py": false,
	} {
		report := Inspect([]File{changed(path, "1\n", "1\n2\n")}, nil, noBase)
		got := len(report.Facts) == 1 && report.Facts[0].Kind == ExpectationRegenerated
		if got != want || want && !slices.Contains(report.Restore, path) {
			t.Errorf("%s: report = %q", path, report)
		}
	}
	checkFact(t, factsOf(created("a.golden", "1")), "")
	checkFact(t, factsOf(removed("a.golden", "1"), created("b.golden", "1")), "")
	checkFact(t, factsOf(removed("a.golden", "1")), "expectation_regenerated: a.golden")
	swapped := factsOf(changed("a.golden", "1", "2"), changed("b.golden", "2", "1"))
	checkFact(t, swapped, "expectation_regenerated: a.golden, b.golden")
}

func TestSnapshotEntries(t *testing.T) {
	testEdits(t, "a.snap", "// v1\n\nexports[`sum 1`] = `\n3\n`;\n", nil, []edit{
		{"rewritten", "3", "4", "expectation_regenerated: `sum 1`"},
		{"grown", "3", "3\n4", "expectation_regenerated: `sum 1`"},
		{"new entry", "exports", "exports[`half 1`] = `2`;\n\nexports", ""},
		{"test renamed", "sum", "total", ""},
	})
}

func TestInlineSnapshots(t *testing.T) {
	const regenerated = "expectation_regenerated: an inline snapshot in "
	testEdits(t, "a.test.js", "it('a', () => { expect(f()).toMatchInlineSnapshot(`\n  3\n`) })", nil, []edit{
		{"rewritten", "3", "4", regenerated + "a"},
		{"emptied", "`\n  3\n`", "", regenerated + "a"},
		{"indented", "3", "    3", ""},
		{"another subject", "f()", "3", "assertion_removed: f()"},
	})
	testEdits(t, "test_a.py", "def test_a():\n    assert f() == snapshot([3])\n", nil, []edit{
		{"rewritten", "3", "4", regenerated + "test_a"},
	})
	const rust = "#[test]\nfn a() { assert_snapshot!(f(), @\"3\"); check(g(), expect![[r#\"5\"#]]); }"
	testEdits(t, "src/lib.rs", rust, nil, []edit{
		{"insta", "3", "4", regenerated + "a"},
		{"expect-test", "5", "6", regenerated + "a"},
	})
}
