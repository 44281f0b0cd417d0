package toolchain

import (
	"strings"
	"testing"
)

func TestNarrow(t *testing.T) {
	tree := files{
		"package.json":     `{"scripts": {"test": "mocha -r test/env --check-leaks test/", "both": "jest && mocha", "built": "tsc && jest"}}`,
		"web/package.json": `{"scripts": {"pretest": "eslint .", "test": "TZ=UTC vitest run --coverage"}}`,
		"old/package.json": `{"scripts": {"test": "mocha"}, "mocha": {"spec": "test"}}`,
		"cov/pytest.ini":   "addopts = --cov --cov-fail-under=90",
		"tools/go.mod":     "module tools",
		"Makefile":         "test:\n\tpytest\n",
	}
	tests := []struct{ command, files, want string }{
		{"uv run --no-sync python -m pytest -q tests", "tests/test_a.py", "uv run --no-sync python -m pytest -q tests/test_a.py"},
		{"cd api && pytest -m 'not slow'", "api/test_[a].py", "cd api && pytest -m 'not slow' 'test_[a].py'"},
		{"go test -race ./...", "a_test.go b/b_test.go b/c_test.go", "go test -race . ./b"},
		{"npm test", "test/a.js", "npx --no-install mocha -r test/env --check-leaks test/a.js"},
		{"cd web && pnpm test", "web/a.test.ts", "cd web && TZ=UTC npx --no-install vitest run a.test.ts"},
		{"npx jest --ci", "a.test.js", "npx jest --ci a.test.js"},
		{"node --test 'test/**/*.js'", "test/a.js", "node --test test/a.js"},
		{"bun test", "a.test.ts", "bun test ./a.test.ts"},
		{"bundle exec rspec", "spec/a_spec.rb", "bundle exec rspec spec/a_spec.rb"},
		{"python3 -m unittest discover -p '*test*.py'", "a_test.py b/test_b.py", "python3 -m unittest a_test.py b/test_b.py"},
		{"python3 -m unittest discover -s tests", "tests/test_a.py", "python3 -m unittest discover -s tests -p test_a.py"},
		{"python manage.py test --noinput", "shop/tests.py", "python manage.py test --noinput shop.tests"},

		{"python src/manage.py test src", "src/shop/tests.py", ""},
		{"pytest tests/unit", "tests/e2e/test_a.py", ""},
		{"pytest --unknown tests", "tests/test_a.py", ""},
		{"pytest", "tests/conftest.py", ""},
		{"pytest", "a.test.js", ""},
		{"pytest", "", ""},
		{"pytest | tee log", "test_a.py", ""},
		{"cd api && pytest", "test_a.py", ""},
		{"cd cov && pytest", "cov/test_a.py", ""},
		{"cd old && npm test", "old/test/a.js", ""},
		{"npm run both", "a.test.js", ""},
		{"npm run built", "a.test.ts", ""},
		{"go test ./...", "tools/a_test.go", ""},
		{"go test", "b/b_test.go", ""},
		{"make test", "test_a.py", ""},
		{"cargo test", "tests/a.rs", ""},
	}
	for _, tt := range tests {
		got, ok := Narrow(tt.command, strings.Fields(tt.files), tree.read)
		if got != tt.want || ok != (tt.want != "") {
			t.Errorf("Narrow(%q, %q) = %q, %v; want %q", tt.command, tt.files, got, ok, tt.want)
		}
	}
}
