package tamper

import (
	"slices"
	"strings"
)

// sense is what an option does to a check. The tools name their options so much alike that the words of a key tell.
type sense int

const (
	neutral         sense = iota
	exempts               // each value lets something pass
	requires              // each value checks something
	grades                // it says how serious a rule is
	caps                  // a higher number lets more pass
	floors                // a lower number lets more pass
	styles                // it says what the code must look like
	narrowsHook           // it limits when a hook runs, or replaces what it runs
	passesArguments       // it is a hook's command line
)

func (c checker) senseOf(key string) sense {
	parts := strings.Split(plain(key), ".")
	last := parts[len(parts)-1]
	within := func(names ...string) bool {
		return slices.ContainsFunc(parts[:len(parts)-1], func(part string) bool { return oneOf(part, names...) })
	}
	switch {
	case c.name == "pre-commit":
		return hookSense(parts[0], last)
	case hasPrefix(last, "$"), oneOf(last, "targetversion", "requiredversion", "priority"),
		within("output", "paths", "languageoptions", "parseroptions", "html"):
		return neutral
	case c.name == "tsc" && hasPrefix(last, "allow") && !hasPrefix(last, "allowun"): // these permit ways to import
		return neutral
	case within("perfileignores", "extendperfileignores", "exclusions", "excluderules", "ignore"):
		return exempts
	case hasPrefix(last, "report") && c.name == "pyright", oneOf(last, "typecheckingmode", "severity", "level"),
		oneOf(c.name, "eslint", "oxlint", "biome", "stylelint") && isRule(parts):
		return grades
	case hasPrefix(last, "disallow", "warn", "strict", "noimplicit", "nounused", "nounchecked", "nofallthrough"):
		return requires
	case containsAny(last, "ignore", "exclu", "skip", "disable", "omit", "allow", "suppress", "nocheck"),
		oneOf(last, "implicitoptional", "implicitreexport", "globals", "builtins") && c.name != "tsc":
		return exempts
	case oneOf(last, "failunder", "lines", "branches", "functions", "statements") && oneOf(c.name, "coverage", "nyc"):
		return floors
	case hasPrefix(last, "maxissues", "maxsame"):
		return neutral
	case hasPrefix(last, "max"), hasSuffix(last, "linelength", "threshold", "complexity", "width"):
		return caps
	case c.formats && !containsAny(last, "known", "plugins"), c.name == "ruff" && parts[0] == "format",
		hasPrefix(last, "enforcedstyle"):
		return styles
	case hasSuffix(last, "select"), hasPrefix(last, "enable", "check", "exactoptional", "useunknown", "alwaysstrict"),
		oneOf(last, "extends", "extend", "include", "includes", "files", "packages", "inheritfrom", "tests", "branch"):
		return requires
	case oneOf(c.name, "clippy", "rustc"), key == "linters.default":
		return grades
	case c.name == "eslint" && key == "": // a preset in a flat configuration
		return requires
	}
	return neutral
}

// isRule reports whether the key is that of a rule, and not of one of its options.
func isRule(parts []string) bool {
	at := slices.Index(parts, "rules")
	return at >= 0 && (len(parts) == at+2 || parts[0] == "linter" && len(parts) == at+3)
}

func hookSense(first, last string) sense {
	switch {
	case first == "ci":
		return neutral
	case last == "id":
		return requires
	case hasPrefix(last, "exclude"):
		return exempts
	case oneOf(last, "files", "types", "stages", "defaultstages", "entry"):
		return narrowsHook
	case last == "args":
		return passesArguments
	}
	return neutral
}

// level is how serious the breach of a rule is.
type level int

const (
	silent level = iota
	warns
	fails
	failsStrictly
)

func levelOf(value string) (level, bool) {
	switch strings.ToLower(value) {
	case "off", "0", "false", "none", "allow", "null":
		return silent, true
	case "warn", "warning", "1", "info", "information", "hint", "basic", "fast":
		return warns, true
	case "error", "2", "true", "deny", "standard":
		return fails, true
	case "forbid", "strict", "all":
		return failsStrictly, true
	}
	return silent, false
}

func isOff(value string) bool { return oneOf(strings.ToLower(value), "false", "no", "off", "0") }
