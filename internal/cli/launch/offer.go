package launch

import (
	"bufio"
	"context"
	"strings"

	"agent-team/internal/cli/console"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/home"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

// offerCopies asks whether worktrees may have the ignored files for want of which the run has stopped, and remembers
// the answer for the project. It reports whether that was yes. Without a terminal it asks nothing.
func (l Launcher) offerCopies(ctx context.Context, dir home.Dir, s *runstate.State) (bool, error) {
	onTerminal := console.IsTerminal(l.io.Stdin) && console.IsTerminal(l.io.Stderr)
	if !onTerminal || s.Status != journal.Stopped || len(s.ToCopy) == 0 {
		return false, nil
	}
	answers, err := workspace.ReadCopyAnswers(dir, s.Start.Project)
	if err != nil {
		return false, err
	}
	files := answers.Unanswered(s.ToCopy)
	if len(files) == 0 {
		return false, nil
	}
	question := "copy " + sanitize.Line(strings.Join(files, ", "), 2000) +
		" into this project's worktrees from now on? Members can read what is copied. [y/n] "
	line, _ := l.readLine(ctx, bufio.NewReader(l.io.Stdin), question)
	var yes bool
	switch strings.ToLower(line) {
	case "y", "yes":
		yes = true
	case "n", "no":
	default: // neither a bare Enter nor Ctrl-C settles anything for good
		return false, nil
	}
	// Another run of the project may have recorded an answer while this one waited.
	answers, err = workspace.ReadCopyAnswers(dir, s.Start.Project)
	if err == nil {
		err = answers.Record(files, yes)
	}
	if err != nil {
		return false, err
	}
	l.io.Say("your answer is kept; to be asked again, remove %s", answers.File)
	return yes, nil
}
