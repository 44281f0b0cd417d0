package run

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"agent-team/internal/confine"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
)

// keptOutput is how much of a command's output is kept from its start, and again from its end.
const keptOutput = 1 << 20

// shell runs a gate or a setup command in the workspace, and saves its output in the run's folder.
func (w *Workspace) shell(ctx context.Context, command, kind string, changed []string) (journal.Check, error) {
	r := w.run
	var output ends
	began, confined := time.Now(), false
	process := proc.Command{
		Argv: []string{"/bin/sh", "-c", "--", command}, Dir: w.Dir, Env: r.childEnv(w.job, w.Dir),
		Stdout: &output, Stderr: &output, Timeout: time.Duration(r.Roster.Rules.GateTimeout), Hold: r.locks.agents,
	}
	if kind != "setup" { // that one is the user's own, and may install anywhere
		var err error
		if confined, err = r.guard(w.job, &process); err != nil {
			return journal.Check{}, err
		}
		if process.Env, err = w.tellChanged(process.Env, changed); err != nil {
			return journal.Check{}, err
		}
	}
	ended := r.showCommand(w.job, kind, command)
	exit, err := process.Run(ctx)
	ended()
	if err != nil {
		return journal.Check{}, fmt.Errorf("run the %s %q: %w", kind, command, err)
	}
	check := journal.Check{
		Command: command, Colour: journal.Red, Exit: exit.Code, TimedOut: exit.TimedOut, Seconds: time.Since(began).Seconds(),
		Log: filepath.Join("gates", filepath.Base(w.Dir), fmt.Sprintf("%s-%s.log", kind, began.UTC().Format("20060102-150405.000000"))),
	}
	if exit.Code == 0 && !exit.TimedOut {
		check.Colour = journal.Green
	} else if denial := confine.Denial(output.String()); confined && denial != "" {
		fmt.Fprintf(&output, "\nteam: hint: %s\n", confine.Hint)
		if err := r.sayDenied(w.job, "a gate", denial); err != nil {
			return check, err
		}
	}
	return check, r.WriteFile(check.Log, output.String())
}

// ends keeps the start and the end of what is written to it.
type ends struct {
	start, end []byte
	total      int64
}

func (e *ends) Write(p []byte) (int, error) {
	e.total += int64(len(p))
	room := min(keptOutput-len(e.start), len(p))
	e.start = append(e.start, p[:room]...)
	if e.end = append(e.end, p[room:]...); len(e.end) > 2*keptOutput {
		e.end = slices.Delete(e.end, 0, len(e.end)-keptOutput)
	}
	return len(p), nil
}

func (e *ends) String() string {
	end := e.end[max(0, len(e.end)-keptOutput):]
	if cut := e.total - int64(len(e.start)+len(end)); cut > 0 {
		return fmt.Sprintf("%s\n[%d bytes of output are left out here]\n%s", e.start, cut, end)
	}
	return string(e.start) + string(end)
}
