package toolchain

import (
	"slices"
	"strings"

	"agent-team/internal/lazy"
)

// Adopt returns a proposed check as the rules would have written it, if it is one call of a known linter.
func (s Survey) Adopt(command string, read func(path string) string) string {
	b := newCookbook(read)
	c, isOne := b.onlyCall(command)
	l, isLint := asLint(c)
	if !isOne || !isLint {
		return command
	}
	return b.outsideVirtualenv(l, s.Installs).String()
}

// Repeats reports whether a proposed test is only another spelling of one that the rules have found,
// as "pytest" is of ".venv/bin/python -m pytest".
func (s Survey) Repeats(command string, read func(path string) string) bool {
	b := newCookbook(read)
	proposed, isOne := b.onlyCall(command)
	if !isOne || !isTest(proposed) || len(proposed.env) > 0 {
		return false
	}
	return slices.ContainsFunc(s.Projects, func(p Project) bool {
		found, isOne := b.onlyCall(p.Test.Run)
		return isOne && runnerOf(found) == runnerOf(proposed) && slices.Equal(found.words()[1:], proposed.words()[1:])
	})
}

// onlyCall reports false unless the command is one call, and nothing else.
func (b *cookbook) onlyCall(command string) (call, bool) {
	steps := b.inline(".", command).steps
	if len(steps) != 1 || steps[0].String() != command {
		return call{}, false
	}
	return steps[0].call, true
}

var (
	setsSkip          = lazy.Regexp(`(?m)^skip\s*=`)
	setsExtendExclude = lazy.Regexp(`(?m)^extend[-_]exclude\s*=`)
)

// outsideVirtualenv keeps a linter that walks the whole folder out of the virtualenv there. CI has none in its
// checkout, so a project need not exclude it, but a worktree has one. The check would be slow, and always red.
func (b *cookbook) outsideVirtualenv(l lint, installs []Install) lint {
	i := slices.IndexFunc(installs, func(i Install) bool { return i.family() == "python" && i.Dir == l.dir })
	walksAll := len(l.operands()) == 0 && l.feed == "" || hasAny(l.operands(), ". ./")
	if i < 0 || !walksAll || !isOneOf(l.name, "flake8 isort") {
		return l
	}
	folder := strings.TrimPrefix(installs[i].Folder, prefix(l.dir))
	settings := ""
	for _, name := range []string{"." + l.name, "." + l.name + ".cfg", "setup.cfg", "tox.ini", "pyproject.toml"} {
		_, text := b.first(l.dir, name)
		settings += text + "\n"
	}
	// A flag replaces the setting of the same name, so it is added only where that would drop none.
	switch {
	case strings.Contains(written(l.args[1:]), folder) || l.hasFlag("--extend-exclude --extend-skip"):
		return l
	case l.name == "flake8" && !setsExtendExclude.MatchString(settings):
		return l.with("--extend-exclude=" + quote(folder))
	case l.name == "isort" && setsSkip.MatchString(settings) && !strings.Contains(settings, "extend_skip"):
		return l.with("--extend-skip=" + quote(folder)) // isort skips virtualenvs unless its list is replaced
	default:
		return l
	}
}
