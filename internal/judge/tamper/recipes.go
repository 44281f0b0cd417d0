package tamper

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// recipes maps the name of a make target, make variable or package script to
// its text.
type recipes map[string][]byte

// reach returns the recipes that the roots name, directly or through others.
func (r recipes) reach(roots []string) map[string]bool {
	reached := map[string]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; r[name] != nil && !reached[name] {
			reached[name] = true
			queue = append(queue, strings.FieldsFunc(string(r[name]), func(c rune) bool {
				return strings.ContainsRune(" \t\r\n$(){};&|\"'=,@", c)
			})...)
		}
	}
	return reached
}

func (r recipes) text(names map[string]bool) []byte {
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if r[name] != nil {
			text = append(append(text, r[name]...), '\n')
		}
	}
	return text
}

// roots returns the names that the gates may ask for.
func (g *gateSet) roots() []string {
	if g.indirect() || g.programs["make"] {
		return append(slices.Clone(g.words), "test", "check")
	}
	return slices.Clone(g.words)
}

// makeParts follows the old makefile only: a target that is new to the gates
// is a new script, not an edit.
func (g *gateSet) makeParts(f File) (before, after []byte) {
	old, oldDefault := readMakefile(f.Before)
	now, nowDefault := readMakefile(f.After)
	roots := g.roots()
	named := slices.ContainsFunc(g.words, func(word string) bool { return old[word] != nil || now[word] != nil })
	if !named {
		roots = append(roots, oldDefault)
	}
	names := old.reach(append(roots, everyRule))
	names[everyRule] = len(names) > 0
	if !names[everyRule] {
		return nil, nil
	}
	before, after = old.text(names), now.text(names)
	if !named && oldDefault != nowDefault {
		after = fmt.Appendf(after, "the default target %s\n", nowDefault)
	}
	return before, after
}

// everyRule is the name of the lines that bear on any target.
const everyRule = " "

func readMakefile(content []byte) (r recipes, defaultTarget string) {
	r = recipes{}
	var targets []string
	for line := range strings.Lines(strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(string(content))) {
		if trimmed := strings.TrimSpace(line); trimmed == "" || trimmed[0] == '#' {
			continue
		}
		if line[0] != '\t' {
			cut := strings.IndexAny(line, ":=")
			targets = strings.Fields(strings.TrimRight(line[:max(cut, 0)], "+?! "))
			targets = targets[:min(len(targets), 8)]
			switch {
			case len(targets) == 0, hasPrefix(targets[0], "%", "$"),
				oneOf(targets[0], "export", "override", "SHELL", "MAKEFLAGS", ".SHELLFLAGS",
					".IGNORE", ".ONESHELL", ".DEFAULT_GOAL"):
				targets = []string{everyRule}
			case defaultTarget == "" && targets[0][0] != '.' && !hasPrefix(line[cut:], "=", ":=", "::="):
				defaultTarget = targets[0]
			}
		}
		for _, target := range targets {
			// A space after the colon keeps a prerequisite a word of its own.
			r[target] = append(r[target], strings.Replace(strings.TrimSpace(line), ":", ": ", 1)+"\n"...)
		}
	}
	return r, defaultTarget
}

func (g *gateSet) packageParts(f File) (before, after []byte) {
	old, before := readPackage(f.Before)
	now, after := readPackage(f.After)
	names := old.reach(append(g.roots(), "test"))
	for _, name := range slices.Collect(maps.Keys(names)) {
		names["pre"+name], names["post"+name] = true, true
	}
	return append(before, old.text(names)...), append(after, now.text(names)...)
}

// readPackage returns the scripts of a package.json and its runners' settings.
func readPackage(content []byte) (scripts recipes, settings []byte) {
	var manifest map[string]any
	// One that does not parse runs nothing, which shows as lost scripts.
	_ = json.Unmarshal(content, &manifest)
	for _, key := range []string{"ava", "jest", "mocha", "vitest"} {
		if value, err := json.Marshal(manifest[key]); err == nil && manifest[key] != nil {
			settings = fmt.Appendf(settings, "%s: %s\n", key, value)
		}
	}
	scripts = recipes{}
	listed, _ := manifest["scripts"].(map[string]any)
	for name, value := range listed {
		// The stub that npm init writes is there to be replaced.
		if command, ok := value.(string); ok && !strings.Contains(command, "no test specified") {
			scripts[name] = fmt.Appendf(nil, "script %s: %s", name, command)
		}
	}
	return scripts, settings
}
