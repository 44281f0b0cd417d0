package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"agent-team/internal/confine"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
	"agent-team/internal/sanitize"
)

// The kinds of shellCommand.
const (
	gateKind  = "gate"
	setupKind = "setup"
)

// shellCommand is a gate or a setup command, and how to run it.
type shellCommand struct {
	text, kind string
	confined   bool
	alone      bool     // with no other beside it
	changed    []string // for a gate
	lane       int      // tells apart the commands that run in one worktree at once

	name    string        // for the live views, in place of text
	aside   string        // see journal.Activity
	timeout time.Duration // in place of gate_timeout
}

// shellResult is how a command ended, and who else was at work meanwhile.
type shellResult struct {
	journal.Check
	company
}

// shell runs the command in the workspace, and saves its output in the run's folder.
func (w *Workspace) shell(ctx context.Context, c shellCommand) (shellResult, error) {
	r := w.run
	process, confined, err := w.process(ctx, c)
	if err != nil {
		return shellResult{}, err
	}
	leave := func() company { return company{} }
	if exclusive := r.Roster.Project.IsExclusive(c.text); exclusive || c.kind == gateKind {
		alone := exclusive || c.alone || w.pool.takesTurns()
		if alone && w.early {
			return shellResult{}, errNotEarly
		}
		if alone {
			w.pool.ahead.yield()
		}
		if leave, err = w.pool.turns.take(ctx, alone); err != nil {
			return shellResult{}, err
		}
	}
	began, log := time.Now(), w.nextLog(c.kind)
	if w.early && c.aside == "" {
		c.aside = "ahead of need"
	}
	output := newOutput(r.Path(log))
	process.Stdout, process.Stderr = output, output
	r.Show(journal.Activity{Job: w.job, Kind: c.kind, What: cmp.Or(c.name, c.text), Log: log, Aside: c.aside})
	var exit proc.Exit
	start := func() (err error) {
		exit, err = process.Run(ctx)
		return err
	}
	if c.kind == setupKind {
		err = w.tree.WithPrivateGit(ctx, start) // many a setup installs hooks
	} else {
		err = start()
	}
	output.close()
	result := shellResult{company: leave()}
	defer func() { r.Show(journal.Activity{Job: w.job, Log: log, Colour: result.Colour}) }()
	if err != nil {
		return result, fmt.Errorf("run the %s %q: %w", c.kind, c.text, err)
	}
	result.Check = journal.Check{
		Command: c.text, Colour: journal.Red, Exit: exit.Code, TimedOut: exit.TimedOut, Seconds: time.Since(began).Seconds(),
		Log: log, Setup: c.kind == setupKind,
	}
	if time.Since(began) >= slowCommand {
		w.pool.slow.Store(true)
	}
	if exit.Code == 0 && !exit.TimedOut {
		result.Colour = journal.Green
	} else if denial := confine.Denial(output.String()); confined && denial != "" && !w.early {
		fmt.Fprintf(output, "\nteam: hint: %s\n", confine.HintFor(denial))
		if err := w.pool.SayDenied(w.job, "a "+c.kind, denial); err != nil {
			return result, err
		}
	}
	return result, r.WriteFile(result.Log, output.String())
}

// nextLog names a command's log after the time, and never gives a name twice.
func (w *Workspace) nextLog(kind string) string {
	w.pool.naming.Lock()
	defer w.pool.naming.Unlock()
	now := time.Now().UTC().Truncate(time.Microsecond)
	if !now.After(w.pool.lastLog) {
		now = w.pool.lastLog.Add(time.Microsecond)
	}
	w.pool.lastLog = now
	return filepath.Join("gates", filepath.Base(w.Dir), fmt.Sprintf("%s-%s.log", kind, now.Format("20060102-150405.000000")))
}

// process readies the command, and reports whether the system will confine it.
func (w *Workspace) process(ctx context.Context, c shellCommand) (process proc.Command, confined bool, err error) {
	w.readying.Lock()
	defer w.readying.Unlock()
	r := w.run
	process = proc.Command{
		Argv: []string{"/bin/sh", "-c", "--", c.text}, Dir: w.Dir, Env: w.pool.childEnv(w.job, w.Dir),
		Timeout: cmp.Or(c.timeout, time.Duration(r.Roster.Rules.GateTimeout)), Hold: r.Hold(),
	}
	if w.early && w.job == journal.Integration { // the checks of a subtask's tests are waited for as its gate is
		process.Argv = append([]string{"nice"}, process.Argv...)
	}
	if c.confined {
		if confined, err = w.pool.guard(w.job, &process); err != nil {
			return process, false, err
		}
	}
	workEnv, err := w.workEnv(ctx, c.lane)
	if err != nil {
		return process, false, err
	}
	process.Env = workEnv(process.Env)
	if c.kind == gateKind && !proc.AnySet(process.Env, "CI") {
		suggested, err := w.project.isSuggested(ctx, c.text)
		if err != nil {
			return process, false, err
		}
		if suggested || w.trial != nil {
			process.Env = proc.Setenv(process.Env, "CI=true") // without which some test scripts watch for changes, and never end
		}
	}
	if c.kind == gateKind {
		// Python takes bytecode for current by the second, and we swap files under a gate faster than that.
		process.Env, err = w.tellChanged(proc.Setenv(process.Env, "PYTHONDONTWRITEBYTECODE=1"), c.changed)
	}
	return process, confined, err
}

// WorkEnv returns what turns an environment of the owner's into that of whoever runs the project's code here.
func (w *Workspace) WorkEnv(ctx context.Context) (func([]string) []string, error) {
	return w.workEnv(ctx, 0)
}

func (w *Workspace) workEnv(ctx context.Context, lane int) (func([]string) []string, error) {
	installed, err := w.project.installed(ctx)
	if err != nil {
		return nil, err
	}
	local, err := installed.Local(w.Dir, w.scratch())
	if err != nil {
		return nil, err
	}
	port, err := w.port(lane)
	return func(env []string) []string { return proc.Setenv(local.Apply(env), "TEAM_PORT="+strconv.Itoa(port)) }, err
}

// LogOf returns the command's output, or "" when its log is lost.
func (pool *Pool) LogOf(check journal.Check) string {
	data, _ := os.ReadFile(pool.run.Path(check.Log))
	return string(data)
}

// outputOf is the end of a failed command's output for a person, and the path of all of it.
func (pool *Pool) outputOf(check journal.Check) string {
	const most, width = 12, 200
	all := strings.Split(strings.TrimSpace(sanitize.Text(pool.LogOf(check))), "\n")
	all = slices.DeleteFunc(all, func(line string) bool { return strings.TrimSpace(line) == "" })
	var text strings.Builder
	for _, line := range all[max(0, len(all)-most):] {
		fmt.Fprintf(&text, "| %.*s\n", width, line)
	}
	return text.String() + "all of its output: " + pool.run.Path(check.Log)
}
