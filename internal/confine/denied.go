package confine

import (
	"slices"
	"strings"

	"agent-team/internal/lazy"
)

// Hint is the way forward after a denied write.
const Hint = "if confinement denied a write that is needed, add the path to rules.writable, or to the member's writable, in team.json"

// sandboxHint is the way forward for a program that starts a sandbox of its own, which no path makes possible.
const sandboxHint = "a sandbox cannot start inside team's confinement: turn the program's own off, as with " +
	`swift test --disable-sandbox, or set rules.confine to "off" in team.json`

// HintFor is the way forward after a line that Denial returned.
func HintFor(denial string) string {
	if strings.Contains(denial, "sandbox_apply") || strings.Contains(denial, "bwrap: ") {
		return sandboxHint
	}
	return Hint
}

// refusals are how programs word the errors of Landlock, of sandbox-exec and of Codex's sandbox.
// The codes must be whole words, since names such as FileAccess and NumberOfSteps hold them too.
var refusals = lazy.Regexp(`permission denied|operation not permitted|read-only file system|\b(eacces|erofs)\b`)

// Denial returns a line of a failed command's output that looks like a denied write, or "".
// It is a guess, fit for a hint and never for a decision.
func Denial(output string) string {
	for line := range strings.Lines(output) {
		if HintFor(line) == sandboxHint { // it is the cause of any other
			return strings.TrimSpace(line)
		}
	}
	for line := range strings.Lines(output) {
		lower := strings.ToLower(line)
		// ssh has the same words for a failed login, followed by the methods that it tried.
		if refusals.MatchString(lower) && !strings.Contains(lower, "(publickey") {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// ReadHint is the way forward after a denied read.
const ReadHint = "to let a hidden file be read, add its path to rules.readable in team.json"

// Refused returns a hidden path that the output names beside a refusal, or "". home is the user's.
func (s Sight) Refused(output, home string) string {
	for line := range strings.Lines(output) {
		if Denial(line) == "" {
			continue
		}
		line = strings.NewReplacer("~/", resolve(home)+"/", home+"/", resolve(home)+"/").Replace(line)
		for _, path := range s.Hidden {
			isOwn := func(shown string) bool { return within(shown, path) && strings.Contains(line, shown) }
			if strings.Contains(line, path) && !slices.ContainsFunc(s.Shown, isOwn) && !isShellsOwn(line, path) {
				return path
			}
		}
	}
	return ""
}

// isShellsOwn reports whether a shell only says that it has passed over a startup file.
func isShellsOwn(line, path string) bool {
	return slices.ContainsFunc(startupFiles, func(file string) bool {
		return strings.HasSuffix(path, strings.TrimPrefix(file, "~")) && strings.Contains(line, "sh: ")
	})
}
