package verdict

import (
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/sanitize"
)

var reopenLine = pattern("(?m)^[ \\t>*#_`-]*reopen[*_` ]*:[*_`<\\[\"' \\t]*([\\w/-]*)[*_`>\\]\"']*[ \\t:,.—–-]*(.*)$")

// Reopen reads the line `REOPEN: SUBTASK note`. The note runs on to the reply's end, without any VERDICT line.
// The id is one of allowed, or "" when the reply reopens nothing. The error is in words to send back to the judge.
func Reopen(reply string, allowed []string) (id, note string, err error) {
	reply = sanitize.WithoutThinking(reply)
	for _, m := range reopenLine.FindAllStringSubmatchIndex(reply, -1) {
		named := strings.TrimRight(reply[m[2]:m[3]], "_-")
		i := slices.IndexFunc(allowed, func(id string) bool { return strings.EqualFold(id, named) })
		switch {
		case i < 0 && slices.Contains([]string{"", "none", "no", "nothing", "n/a"}, strings.ToLower(named)):
		case i < 0 && len(allowed) == 0:
			return "", "", fmt.Errorf("it would reopen %q, and there is no subtask that can be reopened", named)
		case i < 0:
			return "", "", fmt.Errorf("it would reopen %q, which is none of: %s", named, strings.Join(allowed, ", "))
		case id != "" && id != allowed[i]:
			return "", "", fmt.Errorf("it would reopen both %s and %s; name the one that must change first", id, allowed[i])
		case id == "":
			id, note = allowed[i], reply[m[4]:]
		}
	}
	return id, strings.TrimSpace(verdictLine.ReplaceAllString(note, "")), nil
}

var verdictLine = pattern("(?m)^[ \\t*#_`]*verdict[*_` ]*:.*$")
