package tamper

import (
	"path"
	"slices"
	"strings"
)

// checker is a linter, formatter or type checker, and where its configuration is.
type checker struct {
	name     string
	programs string // the words by which a command runs it
	files    string // patterns for the names of its own files
	sections string // its keys in the files that tools share
	// formats says that it has a style and no rules, so any other value accepts code that it rejected.
	formats bool
}

var checkers = []checker{
	{name: "ruff", programs: "ruff", files: "ruff.toml .ruff.toml", sections: "tool.ruff"},
	{name: "flake8", programs: "flake8", files: ".flake8", sections: "flake8 tool.flake8"},
	{name: "pycodestyle", programs: "pycodestyle", sections: "pycodestyle"},
	{name: "pylint", programs: "pylint", files: "pylintrc .pylintrc", sections: "tool.pylint pylint"},
	{name: "mypy", programs: "mypy dmypy", files: "mypy.ini .mypy.ini", sections: "tool.mypy mypy"},
	{
		name: "pyright", programs: "pyright basedpyright", files: "pyrightconfig.json",
		sections: "tool.pyright tool.basedpyright",
	},
	{name: "black", programs: "black", sections: "tool.black", formats: true},
	{name: "isort", programs: "isort", files: ".isort.cfg", sections: "tool.isort isort", formats: true},
	{name: "coverage", programs: "coverage cov pytest", files: ".coveragerc", sections: "tool.coverage coverage"},
	{name: "nyc", programs: "nyc c8", files: ".nycrc* .c8rc*", sections: "nyc c8"},
	{
		name: "eslint", programs: "eslint next vue ng", files: ".eslintrc* eslint.config.* .eslintignore",
		sections: "eslintConfig eslintIgnore",
	},
	{name: "biome", programs: "biome", files: "biome.json biome.jsonc"},
	{name: "oxlint", programs: "oxlint", files: ".oxlintrc.json"},
	{name: "stylelint", programs: "stylelint", files: ".stylelint* stylelint.config.*", sections: "stylelint"},
	{name: "tsc", programs: "tsc tsgo tsd svelte next ng", files: "tsconfig*.json jsconfig.json"},
	{
		name: "prettier", programs: "prettier", files: ".prettierrc* prettier.config.* .prettierignore",
		sections: "prettier", formats: true,
	},
	{name: "golangci-lint", programs: "golangci", files: ".golangci.*"},
	{
		name: "clippy", programs: "clippy", files: "clippy.toml .clippy.toml",
		sections: "lints.clippy workspace.lints.clippy",
	},
	{name: "rustc", programs: "cargo", sections: "lints.rust workspace.lints.rust"},
	{name: "rustfmt", programs: "rustfmt fmt", files: "rustfmt.toml .rustfmt.toml", formats: true},
	{name: "rubocop", programs: "rubocop standardrb", files: ".rubocop*.yml .standard*.yml"},
	{name: "pre-commit", programs: "commit prek", files: ".pre-commit-config.y*ml"},
}

func (c checker) owns(file string) bool {
	return slices.ContainsFunc(strings.Fields(c.files), func(pattern string) bool {
		matches, _ := path.Match(pattern, path.Base(file))
		return matches
	})
}

// configuresChecks reports whether a checker may read its settings from the file.
func configuresChecks(file string) bool {
	shared := oneOf(path.Base(file), "pyproject.toml", "setup.cfg", "tox.ini", "package.json", "Cargo.toml")
	owned := slices.ContainsFunc(checkers, func(c checker) bool { return c.owns(file) })
	return (shared || owned) && !foreign(file) && !containsAny(file, "testdata/", "fixtures")
}

// share returns the checker's part of a file's options, under keys that are the same in each of its files.
func (c checker) share(file string, all []option) (own []option) {
	owns, sections := c.owns(file), strings.Fields(c.sections)
	for _, o := range all {
		in := slices.IndexFunc(sections, func(name string) bool {
			return o.key == name || hasPrefix(o.key, name+".", name+"-", name+":")
		})
		// A section such as eslintIgnore is its own key.
		if in >= 0 && o.key != sections[in] {
			o.key = o.key[len(sections[in])+1:]
		}
		if o.value != "" && (owns || in >= 0) {
			o.key = strings.TrimPrefix(o.key, "lint.") // Ruff reads its rules with this and without
			own = append(own, o)
		}
	}
	return own
}

// withoutCheckerSections returns an INI file without the sections that findLoosened judges.
func withoutCheckerSections(content []byte) (kept []byte) {
	keeping := true
	for line := range strings.Lines(string(content)) {
		if line[0] == '[' {
			section := []option{{key: strings.Trim(line, "[] \r\n"), value: line}}
			keeping = !slices.ContainsFunc(checkers, func(c checker) bool { return len(c.share("", section)) > 0 })
		}
		if keeping {
			kept = append(kept, line...)
		}
	}
	return kept
}
