package github

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"agent-team/internal/lazy"
)

// A stamp is the last line of each report that team pr writes, and GitHub does not show it. It tells a later round,
// on any machine, that the text is ours, and which comments the work has answered.
var stampLine = lazy.Regexp(`(?m)^<!-- agent-team report((?: [0-9a-f]{12})*) -->\r?$`)

// unstamped is a line of every report from before there were stamps.
var unstamped = lazy.Regexp(`(?m)^<summary>How the run went: `)

// Stamp returns the line for a report whose work answers the comments with these keys.
func Stamp(answered []string) string {
	return "<!-- " + strings.Join(append([]string{"agent-team report"}, answered...), " ") + " -->"
}

// Key stands for the comment as it is worded now, so one that is edited after its answer is new again.
func (c Comment) Key() string {
	sum := sha256.Sum256([]byte(c.node + "\n" + c.Body))
	return hex.EncodeToString(sum[:6])
}

// IsReport reports whether team pr wrote the text. A reply that quotes a report is none.
func (c Comment) IsReport() bool {
	return stampLine.MatchString(c.Body) || unstamped.MatchString(c.Body)
}

// Answers returns the keys in the text's stamp. Only the last counts, since a model may have written any other.
func (c Comment) Answers() []string {
	stamps := stampLine.FindAllStringSubmatch(c.Body, -1)
	if len(stamps) == 0 {
		return nil
	}
	return strings.Fields(stamps[len(stamps)-1][1])
}

// WithoutStamp returns the text as a person or a model wrote it.
func (c Comment) WithoutStamp() string { return stampLine.ReplaceAllString(c.Body, "") }
