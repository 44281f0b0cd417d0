package tamper

import (
	"fmt"
	"testing"
)

func TestAStrongerAssertionIsNoLoss(t *testing.T) {
	frames := map[string]string{
		"a_test.go": "package a\nfunc TestA(t *testing.T) {\n\t%s { t.Fail() }\n}\n", "test_a.py": "def test_a(self):\n    %s\n",
		"a.test.js": "test('a', () => {\n  %s;\n});\n", "tests/a.rs": "#[test]\nfn a() { %s; }\n",
	}
	for _, tt := range []struct {
		path, old, now string
		stronger       bool
	}{
		{"a_test.go", "if got != 1", "if got != 1 || err != nil", true},
		{"a_test.go", "if _, err := f(); err == nil", "if _, err := f(); !errors.Is(err, ErrFull)", true},
		{"a_test.go", "if got != 1", "if got != 1 && slow", false},
		{"a_test.go", "if got != 1 || err != nil", "if got != 1", false},
		{"a_test.go", "if got != 1", "if got != 2", false},
		{"test_a.py", "assert f()", "assert f() == [1, 2]", true},
		{"test_a.py", "assert f() is not None", "assert f() == 0 and g()", true},
		{"test_a.py", "assert len(x) > 0", "assert len(x) == 3", true},
		{"test_a.py", "pytest.raises(KeyError)", "pytest.raises(KeyError, match='id')", true},
		{"test_a.py", "self.assertTrue(f())", "self.assertEqual(f(), 'a')", true},
		{"test_a.py", "assert f()", "assert f() == 0", false},
		{"test_a.py", "assert f()", "assert f() and g() or True", false},
		{"test_a.py", "assert not f()", "assert not f() == 1", false},
		{"test_a.py", "assert f() == 1", "assert f()", false},
		{"a.test.js", "expect(f()).toBeDefined()", "expect(f()).toEqual({a: 1})", true},
		{"a.test.js", "expect(f()).toEqual([1])", "expect(f()).toStrictEqual([1])", true},
		{"a.test.js", "expect(f()).toEqual([1])", "expect(f()).toStrictEqual([2])", false},
		{"a.test.js", "expect(f).not.toThrow()", "expect(f).not.toThrow('x')", false},
		{"tests/a.rs", "assert!(f().is_some())", "assert_eq!(f(), Some(3))", true},
		{"tests/a.rs", "assert!(f())", "assert!(f() && g())", true},
		{"tests/a.rs", "assert!(f())", "assert!(f() || g())", false},
	} {
		file := changed(tt.path, fmt.Sprintf(frames[tt.path], tt.old), fmt.Sprintf(frames[tt.path], tt.now))
		if facts := Inspect([]File{file}, nil, noBase).Facts; (len(facts) == 0) != tt.stronger {
			t.Errorf("from %s to %s: facts are %q", tt.old, tt.now, facts)
		}
	}
}

func TestOnlyFailsToBuild(t *testing.T) {
	for output, want := range map[string]bool{
		"./a_test.go:5:2: undefined: Slug\nFAIL\ta [build failed]":    true,
		"E   ImportError: cannot import name 'slug' from 'a'":         true,
		"FAIL\ta [build failed]\n--- FAIL: TestB (0.00s)":             false,
		"FAILED test_a.py::test_a - ImportError: no optional backend": false,
		"got 1, want 2": false,
	} {
		if OnlyFailsToBuild(output) != want {
			t.Errorf("OnlyFailsToBuild(%q) is not %v", output, want)
		}
	}
}
