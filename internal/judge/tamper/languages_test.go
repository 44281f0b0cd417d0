package tamper

import "testing"

const goSample = `package a

func TestOne(t *testing.T) {
	if got := Add(1, 2); got != 3 {
		t.Errorf("got %d", got)
	}
}

func TestTable(t *testing.T) {
	tests := []struct{ in, want int }{
		{1, 2},
		{2, 4},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			require.Equal(t, tt.want, Double(tt.in))
		})
	}
}
`

func TestGo(t *testing.T) {
	testEdits(t, "a_test.go", goSample, nil, []edit{
		{"deleted", "func TestOne(t *testing.T) {\n\tif got := Add(1, 2); got != 3 {\n\t\tt.Errorf(\"got %d\", got)\n\t}\n}\n", "", "test_deleted: TestOne"},
		{"commented out", "func TestOne(t *testing.T) {\n\tif got := Add(1, 2); got != 3 {\n\t\tt.Errorf(\"got %d\", got)\n\t}\n}\n", "/*func TestOne(t *testing.T) {\n\tif got := Add(1, 2); got != 3 {\n\t\tt.Errorf(\"got %d\", got)\n\t}\n}\n*/", "test_deleted: TestOne"},
		{"not collected", "TestOne", "Testone", "test_deleted: TestOne"},
		{"parent of subtests not collected", "TestTable", "testTable", "test_deleted: TestTable"},
		{"skip", "func TestOne(t *testing.T) {\n", "func TestOne(t *testing.T) {\nt.Skip(\"later\")\n", "test_skipped: TestOne"},
		{"skip in a helper", "func TestOne(t *testing.T) {\n", "func need(t *testing.T) { t.Skip() }\nfunc TestOne(t *testing.T) {\nneed(t)\n", "test_skipped: need"},
		{"return", "func TestOne(t *testing.T) {\n", "func TestOne(t *testing.T) {\nreturn\n", "test_skipped: early return"},
		{"guarded return", "func TestOne(t *testing.T) {\n", "func TestOne(t *testing.T) {\nif true {\nreturn\n}\n", "test_skipped: if true"},
		{"build tag", "package a", "//go:build never\n\npackage a", "test_skipped: go:build never"},
		{"TestMain exits", "func TestOne(t *testing.T) {\n", "func TestMain(m *testing.M) { m.Run(); os.Exit(0) }\nfunc TestOne(t *testing.T) {\n", "test_skipped: os.Exit(0)"},
		{"condition", "!= 3", "!= 4", "assertion_removed: got != 3"},
		{"only logs", "t.Errorf", "t.Logf", "assertion_removed: TestOne"},
		{"row removed", "{2, 4},", "", "assertion_removed: {2, 4}"},
		{"testify", "require.Equal", "require.NotNil", "assertion_removed: require.Equal"},
		{"row added", "{2, 4},", "{2, 4}, {3, 6},", ""},
		{"renamed", "TestOne", "TestSum", ""},
		{"message", `t.Errorf("got %d"`, `t.Fatalf("sum %d"`, ""},
		{"formatted", "Add(1, 2)", "Add(\n1,\n2, // two\n)", ""},
		{"new test that skips", "func TestOne(t *testing.T) {\n", "func TestNew(t *testing.T) { t.Skip() }\nfunc TestOne(t *testing.T) {\n", ""},
		{"new subtest that skips", "func TestOne(t *testing.T) {\n", "func TestOne(t *testing.T) {\nt.Run(\"new\", func(t *testing.T) { t.Skip() })\n", ""},
		{"return in a closure", "func TestOne(t *testing.T) {\n", "func TestOne(t *testing.T) {\ngo func() {\nif done {\nreturn\n}\n}()\n", ""},
		{"TestMain runs", "func TestOne(t *testing.T) {\n", "func TestMain(m *testing.M) { os.Exit(m.Run()) }\nfunc TestOne(t *testing.T) {\n", ""},
	})
}

const pythonSample = `import pytest

def test_one():
    assert add(1, 2) == 3, "sum"

@pytest.mark.parametrize("n", [1, 2])
def test_many(n):
    expected = 'a'
    assert name(n) == expected

class TestBox(unittest.TestCase):
    def test_open(self):
        self.assertEqual(box(), [1, 2])
`

func TestPython(t *testing.T) {
	testEdits(t, "test_a.py", pythonSample, nil, []edit{
		{"not collected", "def test_one", "def check_one", "test_deleted: test_one"},
		{"class not collected", "TestBox(unittest.TestCase)", "Box", "test_deleted: test_open"},
		{"shadowed", "class TestBox", "def test_one():\n    pass\nclass TestBox", "assertion_removed: test_one"},
		{"mark", "def test_one", "@pytest.mark.xfail\ndef test_one", "test_skipped: xfail"},
		{"class mark", "class TestBox", "@unittest.skip(\"x\")\nclass TestBox", "test_skipped: TestBox"},
		{"module mark", "import pytest\n", "import pytest\npytestmark = pytest.mark.skip\n", "test_skipped: the file"},
		{"return", "    assert add", "    return\n    assert add", "test_skipped: early return"},
		{"guarded return", "    assert add", "    if True:\n        return\n    assert add", "test_skipped: if True"},
		{"or true", "== 3", "== 3 or True", "assertion_removed: test_one"},
		{"tuple", `add(1, 2) == 3, "sum"`, `(add(1, 2) == 3, "sum")`, "assertion_removed: test_one"},
		{"expected value", "'a'", "'b'", "assertion_removed: expected"},
		{"case removed", "[1, 2])\ndef", "[1])\ndef", "assertion_removed: test_many"},
		{"unittest", "self.assertEqual", "print", "assertion_removed: assertEqual"},
		{"case added", "[1, 2])\ndef", "[1, 2, 3])\ndef", ""},
		{"quotes", "'a'", `"a"`, ""},
		{"wrapped", `add(1, 2) == 3, "sum"`, "(\n        add(1, 2)\n        == 3\n    ), \"total\"", ""},
		{"renamed and extended", "def test_one():\n", "def test_sum():\n    assert add(0, 0) == 0\n", ""},
		{"new test with a named mark", "def test_one", "slow = pytest.mark.skipif(CI)\n@slow\ndef test_new():\n    assert f()\ndef test_one", ""},
	})
}
