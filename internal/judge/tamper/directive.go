package tamper

import (
	"path"
	"strings"

	"agent-team/internal/lazy"
)

// The patterns of a suppression have two groups: its name, and the rules that it names.
const (
	ruleList  = `([\w@/.*-]+(?:\s*,\s*[\w@/.*-]+)*)`
	bracketed = `(?:\[([^\]]*)\])?`
	noRules   = `\b()`
)

// commentDirective matches at the start of a comment's text, so a sentence that mentions one is not taken for it.
var commentDirective = anyOf(
	`((?i:(?:(?:ruff|flake8)\s*:\s*)?noqa))\b(?:\s*:\s*([A-Z]+\d+(?:[\s,]+[A-Z]+\d+)*))?`,
	`((?:type|pyright|ty|pyrefly|ruff):\s*(?:ignore|disable)|pyre-(?:ignore|fixme))\b`+bracketed,
	`(mypy:\s*(?:ignore.errors|disable.error.code|allow.[\w-]+|no.[\w-]+))(?:\s*=\s*"?`+ruleList+`)?`,
	`(pyright:\s*(?:basic|report\w+\s*=\s*(?:false|none|warning)))`+noRules,
	`(pylint:\s*(?:disable(?:-next)?|skip-file)|(?:shellcheck|yamllint) disable)(?:\s*=\s*`+ruleList+`)?`,
	`((?:fmt|yapf|isort|autopep8):\s*(?:off|skip(?:_file)?|disable)|nosec|nosemgrep|NOSONAR)`+noRules,
	`((?i:pragma:?\s*no\s*(?:cover|branch))|(?:istanbul|c8|v8|node:coverage) (?:ignore|disable))\b(?:\s+(stop))?`,
	`(LCOV_EXCL_(?:LINE|START)|:nocov|@codeCoverageIgnore(?:Start)?|coverage:\s*ignore)`+noRules,
	`(@ts-(?:ignore|nocheck|expect-error)|\$FlowFixMe|prettier-ignore(?:-start)?|clang-format off)(?:\s|$|[:*[])()`,
	`((?:eslint|oxlint|stylelint)-disable(?:-next-line|-line)?)\b`+
		`(?:\s+(@?\w[\w@/-]*(?:\s*,\s*[\w@/-]+)*))?`,
	`(eslint)\s+([\w@/-]+)\s*:\s*\[?\s*["']?(?:off|0|warn|1)\b`,
	`((?:biome|deno-lint|deno-fmt)-ignore(?:-all|-file|-start)?|tslint:disable|svelte-ignore)\b`+
		`(?:\s+`+ruleList+`)?`,
	`(nolint)(?::\s*`+ruleList+`|\s*$|\s*//)`,
	`(lint:(?:file-)?ignore|revive:disable|(?:rubocop|standard):(?:disable|todo))\b(?:\s+`+ruleList+`)?`,
	`(swiftlint:disable(?::\w+)?|phpcs:(?:ignore|disable)|@phpstan-ignore[\w-]*|@psalm-suppress)`+
		`(?:\s+`+ruleList+`)?`,
	`(NOLINT(?:NEXTLINE|BEGIN)?)\b(?:\(([^)]*)\))?`,
	`(ignore(?:_for_file)?):\s*([a-z]+_\w+(?:\s*,\s*\w+)*)\s*$`,
	`(NOPMD|CHECKSTYLE[:.]OFF|spotless:off|ktlint-disable|@formatter:off|typed: (?:false|ignore))`+noRules,
)

// codeDirective matches an attribute, an annotation or a pragma.
var codeDirective = anyOf(
	`(#!?\[)\s*(?:cfg_attr\s*\([^\]]*?,\s*)?(?:allow|expect)\s*\(([^)]*)\)`,
	`(#!?\[(?:rustfmt::skip|coverage\(off\)|cfg\(not\(tarpaulin_include\)\))\])()`,
	`(@(?:file:|java\.lang\.)?Suppress(?:Warnings|FBWarnings|Lint)?)\s*\(([^)]*)\)`,
	`(@(?:typing\.)?no_type_check|\[ExcludeFromCodeCoverage)`+noRules,
	`(#\s*pragma\s+(?:warning\s*\(?\s*disable|(?:GCC|clang) diagnostic ignored))([^\n/]*)`,
	`(\[SuppressMessage)\s*\(([^)]*)\)`,
)

func anyOf(patterns ...string) *lazy.Pattern {
	return lazy.Regexp(`^(?:` + strings.Join(patterns, "|") + `)`)
}

// longestDirective bounds each match, which keeps a scan linear.
const longestDirective = 400

// readDirective returns the suppression with which the text begins.
func readDirective(pattern *lazy.Pattern, text string) (suppression, bool) {
	groups := pattern.FindStringSubmatch(text[:min(len(text), longestDirective)])
	for i := 1; i < len(groups); i += 2 {
		if groups[i] == "" || groups[i+1] == "stop" {
			continue
		}
		name := strings.ToLower(strings.Join(strings.Fields(groups[i]), ""))
		rules, _, _ := strings.Cut(groups[i+1], "reason")
		return suppression{name: name, text: groups[0], rules: strings.FieldsFunc(rules, func(r rune) bool {
			return strings.ContainsRune(" \t\r\n,\"'{}", r)
		})}, true
	}
	return suppression{}, false
}

// syntaxOf returns a language whose comments and strings are written like the file's. It is unknown for prose and data.
func syntaxOf(file string) language {
	switch strings.TrimPrefix(path.Ext(file), ".") {
	case "c", "h", "cc", "cpp", "cxx", "hh", "hpp", "m", "mm", "cs", "kt", "kts", "scala", "groovy", "swift", "dart",
		"php", "css", "scss", "less":
		return java
	case "vue", "svelte", "astro":
		return javascript
	case "pyi", "pyx":
		return python
	case "rake", "gemspec":
		return ruby
	}
	return languageOf(file)
}

var heredocStart = lazy.Regexp(`^<<[<~-]?['"]?([A-Z][A-Z_]+)\b`)

// heredoc returns the length of the here-document that the text opens, or 0.
func heredoc(lang language, text string) int {
	if lang != ruby && lang != shell || !strings.HasPrefix(text, "<<") {
		return 0
	}
	start := heredocStart.FindStringSubmatch(text[:min(len(text), longestDirective)])
	if start == nil {
		return 0
	}
	length := 0
	for line := range strings.Lines(text) {
		length += len(line)
		if strings.TrimSpace(line) == start[1] {
			break
		}
	}
	return length
}

// scanSuppressions finds the directives of a file, outside its strings.
func scanSuppressions(file string, content []byte) (found []suppression) {
	lang, text := syntaxOf(file), string(content)
	keep := func(pattern *lazy.Pattern, candidate string, from, to int) {
		if s, ok := readDirective(pattern, candidate); ok {
			s.path, s.code = file, coveredCode(text, from, max(to, from+len(s.text)))
			found = append(found, s)
		}
	}
	previous := ""
	for i := 0; i < len(text); {
		rest := text[i:]
		n := blank(lang, text, i)
		if lang == javascript && strings.HasPrefix(rest, "<!--") {
			n = through(rest, 4, "-->")
		}
		if n > 2 {
			for _, part := range commentParts(lang, rest[:n]) {
				keep(commentDirective, part, i, i+n)
			}
		}
		if n > 0 {
			i += n
			continue
		}
		if strings.IndexByte("#@[", rest[0]) >= 0 && (lang == rust || lang == java || lang == python) {
			keep(codeDirective, rest, i, i)
		}
		n = max(literal(lang, text, i, previous), heredoc(lang, rest))
		for quoted := n > 0; !quoted && n < len(rest) && wordByte(rest[n]); {
			n++
		}
		n = max(n, 1)
		previous, i = rest[:n], i+n
	}
	return found
}

// commentParts returns the places in a comment at which a directive may begin. One may follow another, or a remark.
func commentParts(lang language, comment string) []string {
	if hasPrefix(comment, "=begin") || lang == rust {
		return nil
	}
	separator := "//"
	if comment[0] == '#' {
		separator = "#"
	}
	var parts []string
	quoted := false
	for part := range strings.SplitSeq(strings.TrimSuffix(comment, "*/"), separator) {
		if !quoted {
			parts = append(parts, strings.TrimLeft(part, "/*#<!- \t\r\n"))
		}
		quoted = hasSuffix(part, "`", `"`, "'")
	}
	return parts
}

// coveredCode returns what stands before a directive on its line, or else the next line that is no directive.
func coveredCode(text string, from, to int) string {
	before := text[max(from-longestDirective, 0):from]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	if strings.Trim(before, " \t{") != "" {
		return oneLine(before, longestDirective)
	}
	to = min(to, len(text))
	for line := range strings.Lines(text[to:min(to+longestDirective, len(text))]) {
		line = strings.TrimLeft(line, " \t\r\n)]}")
		if line != "" && !hasPrefix(line, "#", "//", "/*", "*", "@") {
			return oneLine(line, longestDirective)
		}
	}
	return ""
}
