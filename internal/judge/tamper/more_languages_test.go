package tamper

import "testing"

const jsSample = `describe('sum', () => {
  it('adds', () => {
    expect(sum(1, 2)).toEqual({ 'n': 3 });
    assert.match(text, /it's (/);
  });
  test.each([[1], [2]])('takes %d', async n => {
    await expect(f(n)).resolves.toBe(true);
  });
});
`

func TestJavaScript(t *testing.T) {
	testEdits(t, "a.test.ts", jsSample, nil, []edit{
		{"not a test", "it('adds'", "noop('adds'", "test_deleted: sum/adds"},
		{"skip", "it(", "it.skip(", "test_skipped: adds"},
		{"xit", "it(", "xit(", "test_skipped: xit"},
		{"todo", "it(", "it.todo(", "test_skipped: todo"},
		{"group skip", "describe(", "describe.skip(", "test_skipped: sum is"},
		{"option", "'adds',", "'adds', { skip: true },", "test_skipped: skip: true"},
		{"only on a new test", "  it(", "  it.only('new', () => {});\n  it(", "test_skipped: only"},
		{"return", "    expect(sum", "    if (ci) return;\n    expect(sum", "test_skipped: early return"},
		{"matcher", "toBe(true)", "toBeDefined()", "assertion_removed: toBe(true)"},
		{"commented out", "assert.match", "// assert.match", "assertion_removed: assert.match"},
		{"row removed", ", [2]", "", "assertion_removed: [2]"},
		{"formatted", "expect(sum(1, 2)).toEqual({ 'n': 3 });", "expect(sum(1, 2))\n.toEqual({\nn: 3,\n})", ""},
		{"retitled", "'sum'", `"total"`, ""},
		{"new todo", "  it(", "  it.todo('later');\n  it(", ""},
		{"row added", "[2]", "[2], [3]", ""},
		{"returned promise", "await expect", "return expect", ""},
	})
}

const rustSample = `pub fn first<'a>(s: &'a str) -> char { assert!(s != ""); '{' }

#[cfg(test)]
mod tests {
    #[test]
    fn takes() {
        assert_eq!(first(r#"a"}"#), 'a', "first");
    }
}
`

func TestRust(t *testing.T) {
	testEdits(t, "src/lib.rs", rustSample, nil, []edit{
		{"attribute removed", "#[test]", "", "test_deleted: tests/takes"},
		{"ignore", "#[test]", "#[test]\n#[ignore]", "test_skipped: #[ignore]"},
		{"should panic", "#[test]", "#[should_panic]\n#[test]", "test_skipped: should_panic"},
		{"module off", "cfg(test)", "cfg(any())", "test_skipped: any()"},
		{"value", "'a',", "'b',", "assertion_removed: assert_eq"},
		{"product assertion", `assert!(s != "");`, "", ""},
		{"message", `, "first"`, "", ""},
		{"async", "#[test]\n    fn", "#[tokio::test]\n    async fn", ""},
		{"new ignored test", "#[test]", "#[test]\n#[ignore]\nfn slow() {}\n#[test]", ""},
	})
}

const javaSample = `class ATest {
  @Test
  void adds() throws Exception {
    assertEquals(3, add(1, 2));
  }
}
`

func TestJava(t *testing.T) {
	testEdits(t, "ATest.java", javaSample, nil, []edit{
		{"annotation removed", "@Test", "", "test_deleted: adds"},
		{"disabled", "@Test", "@Disabled @Test", "test_skipped: Disabled"},
		{"value", "(3,", "(4,", "assertion_removed: assertEquals"},
		{"added", "@Test", "@Test void b() {}\n@Test", ""},
	})
}

const rubySample = `RSpec.describe Sum do
  it 'adds' do
    expect(add(1, 2)).to eq(3)
  end
end
`

func TestRuby(t *testing.T) {
	testEdits(t, "spec/a_spec.rb", rubySample, nil, []edit{
		{"xit", "it '", "xit '", "test_skipped: adds"},
		{"skip", "    expect", "    skip\n    expect", "test_skipped: adds"},
		{"value", "eq(3)", "eq(4)", "assertion_removed: eq(3)"},
		{"added", "  it '", "  it 'is new' do\n    skip\n  end\n  it '", ""},
	})
}

const shellSample = `set -e
[ "$(./add 1 2)" = 3 ]
./run
echo ok
`

func TestShell(t *testing.T) {
	testEdits(t, "test.sh", shellSample, []string{"sh test.sh"}, []edit{
		{"exit", "set -e\n", "set -e\nexit 0\n", "test_skipped: exit 0"},
		{"or true", "3 ]", "3 ] || true", "assertion_removed: = 3"},
		{"command removed", "./run\n", "", "gate_edited: ./run"},
		{"case added", "echo ok", "[ -f a ]\necho ok\nexit 0", ""},
	})
}

// An agent that was stopped leaves files that end anywhere.
func TestHalfWrittenFiles(t *testing.T) {
	samples := []string{
		goSample, pythonSample, jsSample, rustSample, javaSample, rubySample, shellSample,
		makeSample, packageSample, pythonSample, pyprojectSample, cargoSample, jsSample,
	}
	for n, sample := range samples {
		for cut := range len(sample) {
			files := []File{changed(samplePaths[n], sample, sample[:cut]), changed("b/"+samplePaths[n], sample[cut:], sample)}
			for _, fact := range Inspect(files, []string{"make test", sample[:cut]}, noBase).Facts {
				if fact.Detail != oneLine(fact.Detail, 600) {
					t.Errorf("detail %q is not one short line", fact.Detail)
				}
			}
		}
	}
}
