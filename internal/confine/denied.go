package confine

import "strings"

// Hint is the way forward after a denied write.
const Hint = "if confinement denied a write that is needed, add the path to rules.writable, or to the member's writable, in team.json"

// refusals are how programs word the errors of Landlock, of sandbox-exec and of Codex's sandbox.
var refusals = []string{"permission denied", "operation not permitted", "read-only file system", "eacces", "erofs"}

// Denial returns the first line of a failed command's output that looks like a denied write, or "".
// It is a guess, fit for a hint and never for a decision.
func Denial(output string) string {
	for line := range strings.Lines(output) {
		lower := strings.ToLower(line)
		for _, words := range refusals {
			// ssh has the same words for a failed login, followed by the methods that it tried.
			if strings.Contains(lower, words) && !strings.Contains(lower, "(publickey") {
				return strings.TrimSpace(line)
			}
		}
	}
	return ""
}
