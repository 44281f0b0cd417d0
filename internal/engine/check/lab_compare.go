package check

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/sanitize"
)

const (
	// shortOutput is the size in bytes up to which two differing outputs are both shown. Longer ones are shown as a
	// diff.
	shortOutput = 3 << 10
	// shownOutput is how much of an output or a diff a judge is shown.
	shownOutput = 6 << 10
)

// compareSides describes what a script did on the old code and on the new, as briefly as is useful to a judge. It
// compares the outputs before it shortens them, so a difference in the omitted part is still reported.
func compareSides(script string, before, after journal.Side) journal.Experiment {
	e := journal.Experiment{
		Script: script, Old: before, New: after, Differs: before != after,
		Digest: engine.Digest(fmt.Sprint(after.Exit), after.Trouble, after.Output),
	}
	e.Old.Output, e.New.Output = "", ""
	switch {
	case before.Output == after.Output:
		e.Output = bothEnds(after.Output)
	case max(len(before.Output), len(after.Output)) <= shortOutput || before.Output == "" || after.Output == "":
		e.Old.Output, e.New.Output = bothEnds(before.Output), bothEnds(after.Output)
	default:
		patch := diff.Diff("old", []byte(before.Output), "new", []byte(after.Output))
		e.Diff = bothEnds(strings.TrimPrefix(string(patch), "diff old new\n"))
	}
	return e
}

// bothEnds returns the start and the end of a long text, and says how much is left out between them.
func bothEnds(text string) string {
	if len(text) <= shownOutput {
		return sanitize.Text(text)
	}
	start, middle, end := text[:shownOutput/2], text[shownOutput/2:len(text)-shownOutput/2], text[len(text)-shownOutput/2:]
	note := fmt.Sprintf("\n[%d lines, %d bytes, are left out here]\n", strings.Count(middle, "\n"), len(middle))
	return sanitize.Text(strings.ToValidUTF8(start+note+end, ""))
}
