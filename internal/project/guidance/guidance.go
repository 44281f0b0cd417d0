// Package guidance reads the files in which a project or a user instructs agent CLIs, such as CLAUDE.md and AGENTS.md.
//
// Its few sentences for a model are here and not in templates/, which a wrapper would have to parse at every start.
package guidance

import (
	"path"
	"slices"
	"strings"
)

// Names are the instruction files that the built-in CLIs read in a folder.
var Names = []string{
	"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "Claude.md",
	"AGENTS.md", ".claude/AGENTS.md", "AGENTS.override.md", "Agents.md", "AGENT.md",
	"GEMINI.md", "QWEN.md",
}

// RuleFolders hold more of them: every Markdown file, at any depth.
var RuleFolders = []string{".claude/rules", ".grok/rules", ".cursor/rules"}

// Settings are the files in a project's root that can tell a CLI where to send the code, and what not to read.
var Settings = []string{".claude/settings.json", ".claude/settings.local.json", ".gemini/.env", ".env", "opencode.json", "opencode.jsonc"}

// IsInstruction reports whether a CLI reads the file at this path of a project as instructions.
func IsInstruction(name string) bool {
	inRules := func(folder string) bool { return strings.Contains("/"+name, "/"+folder+"/") }
	return slices.Contains(Names, path.Base(name)) || path.Ext(name) == ".md" && slices.ContainsFunc(RuleFolders, inRules)
}

// IsGitData reports whether the path of a project lies in its git folder, whose settings may hold a login.
// A Mac finds that folder in any case.
func IsGitData(name string) bool { return strings.HasPrefix(strings.ToLower(name), ".git/") }

// Imports lists the paths that text takes in with "@path", as they are written. Many are no files.
func Imports(text string) (paths []string) {
	for word := range strings.FieldsSeq(text) {
		if imported, ok := strings.CutPrefix(word, "@"); ok {
			paths = append(paths, strings.TrimRight(imported, ".,;:)"))
		}
	}
	return paths
}
