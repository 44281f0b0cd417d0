package workspace

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"agent-team/internal/confine"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
	"agent-team/internal/project/deps"
	"agent-team/internal/project/results"
	"agent-team/internal/sanitize"
)

// The kinds of shellCommand.
const (
	gateKind  = "gate"
	setupKind = "setup"
	hookKind  = "hook"
)

// slowCommand is how long a gate or a setup must take before it is worth starting checks early.
const slowCommand = 200 * time.Millisecond

// Command is a shell command, and how to run it.
type Command struct {
	Text string
	// Alone makes the command wait until no other gate is running, and keeps others from starting.
	Alone bool
	// Changed lists the files that the work has changed. A gate gets them in TEAM_CHANGED_FILES.
	Changed []string
	// JUnit has the globs of the JUnit reports that the roster says the gate writes.
	JUnit []string

	// Name, if set, is shown in the progress display instead of Text.
	Name string
	// Aside is set for a command whose failure says nothing against the work, and tells the user why it is run.
	Aside string
	// Timeout, if set, replaces rules.gate_timeout.
	Timeout time.Duration
}

// shellCommand is a gate or a setup command.
type shellCommand struct {
	Command
	kind     string
	confined bool
	// isScript says that a judge wrote the command.
	isScript bool
	// reports is the folder in which the command's test runners may write their reports, or "".
	reports string
	// alsoTo, if set, gets a copy of the command's output.
	alsoTo io.Writer

	// isOwnersSetup marks a setup command that runs on files which no member has changed.
	isOwnersSetup bool
}

// Result is how a command ended, and whether other gates or workers were running at the same time.
type Result struct {
	journal.Check
	Company
}

// shell runs the command in the workspace, and saves its output in the run's folder.
func (w *Workspace) shell(ctx context.Context, c shellCommand) (Result, error) {
	process, confined, err := w.process(ctx, c)
	if err != nil {
		return Result{}, err
	}
	leave := func() Company { return Company{} }
	if exclusive := w.team.Project.IsExclusive(c.Text); exclusive || c.kind == gateKind {
		alone := exclusive || c.Alone || w.pool.TakesTurns()
		leave, err = w.pool.turns.take(ctx, alone)
		if err != nil {
			return Result{}, err
		}
	}
	began, log := time.Now(), w.nextLog(c.kind)
	output := newOutput(w.log.Path(log), w.log.Secrets.Mask)
	process.Stdout = output
	if c.alsoTo != nil {
		process.Stdout = io.MultiWriter(output, c.alsoTo)
	}
	process.Stderr = process.Stdout
	w.log.Show(journal.Activity{Job: w.job, Kind: c.kind, What: cmp.Or(c.Name, c.Text), Log: log, Aside: c.Aside})
	var exit proc.Exit
	start := func() (err error) {
		exit, err = process.Run(ctx)
		return err
	}
	if c.kind == setupKind {
		// Many setups install git hooks. A private git directory keeps those out of the user's repository.
		err = w.tree.WithPrivateGit(ctx, start)
	} else {
		err = start()
	}
	output.close()
	result := Result{Company: leave()}
	defer func() { w.log.Show(journal.Activity{Job: w.job, Log: log, Colour: result.Colour}) }()
	if err != nil {
		return result, fmt.Errorf("run the %s %q: %w", c.kind, c.Text, err)
	}
	result.Check = journal.Check{
		Command: c.Text, Colour: journal.Red, Exit: exit.Code, TimedOut: exit.TimedOut, Seconds: time.Since(began).Seconds(),
		Log: log, Setup: c.kind == setupKind,
	}
	if time.Since(began) >= slowCommand {
		w.pool.slow.Store(true)
	}
	if err := w.noteRefused(ctx, c, process, output); err != nil {
		return result, err
	}
	if exit.Code == 0 && !exit.TimedOut {
		result.Colour = journal.Green
	} else if denial := confine.Denial(output.String()); confined && denial != "" && !c.isScript {
		fmt.Fprintf(output, "\nteam: hint: %s\n", confine.HintFor(denial))
		if err := w.pool.SayDenied(w.job, "a "+c.kind, denial); err != nil {
			return result, err
		}
	}
	return result, w.log.WriteFile(result.Log, output.String())
}

// nextLog returns a name for a command's log, made from the current time. It never returns the same name twice.
func (w *Workspace) nextLog(kind string) string {
	w.pool.naming.Lock()
	defer w.pool.naming.Unlock()
	now := time.Now().UTC().Truncate(time.Microsecond)
	if !now.After(w.pool.lastLog) {
		now = w.pool.lastLog.Add(time.Microsecond)
	}
	w.pool.lastLog = now
	name := fmt.Sprintf("%s-%s.log", kind, now.Format("20060102-150405.000000"))
	return filepath.Join("gates", filepath.Base(w.start.Worktree(w.job)), name)
}

// process builds the process that runs the command, and reports whether the system will confine it.
func (w *Workspace) process(ctx context.Context, c shellCommand) (process proc.Command, confined bool, err error) {
	process = proc.Command{
		Argv: []string{"/bin/sh", "-c", "--", c.Text}, Dir: w.Dir, Env: w.pool.childEnv(w.job, w.Dir),
		Timeout: cmp.Or(c.Timeout, time.Duration(w.team.Rules.GateTimeout)), Hold: w.hold,
	}
	if c.confined {
		party := Party{Job: w.job, Dir: w.Dir, IsScript: c.isScript, IsOwnersSetup: c.isOwnersSetup}
		policy, err := w.pool.guard(ctx, party, &process, c.reports)
		if err != nil {
			return process, false, err
		}
		confined = policy.Enforced()
	}
	versions := deps.OwnersVersion
	if c.confined {
		versions = deps.AnyVersion
	}
	workEnv, err := w.envAllowing(ctx, versions)
	if err != nil {
		return process, false, err
	}
	process.Env = workEnv(process.Env)
	if c.reports != "" {
		process.Env = proc.Setenv(process.Env, results.Env(process.Env, c.reports)...)
	}
	if c.kind == gateKind && !proc.AnySet(process.Env, "CI") {
		// Without CI set, some test scripts watch for changes and never end.
		process.Env = proc.Setenv(process.Env, "CI=true")
	}
	if c.kind == gateKind {
		// Python judges cached bytecode by a file's time in whole seconds. A checkout's files can be replaced
		// faster than that, so stale bytecode could be run.
		process.Env, err = w.tellChanged(proc.Setenv(process.Env, "PYTHONDONTWRITEBYTECODE=1"), c.Changed)
	}
	return process, confined, err
}

// WorkEnv returns a function that adapts the user's environment for a process that runs the project's code in this
// worktree. It points at the worktree's own packages, and sets TEAM_PORT.
func (w *Workspace) WorkEnv(ctx context.Context) (func([]string) []string, error) {
	return w.envAllowing(ctx, deps.OwnersVersion)
}

// envAllowing is like WorkEnv. versions says whether direnv and mise may load only the user's version of a file
// that the user has allowed, or also one that the work has changed.
func (w *Workspace) envAllowing(ctx context.Context, versions deps.Versions) (func([]string) []string, error) {
	installed, err := w.project.installed(ctx)
	if err != nil {
		return nil, err
	}
	local, err := installed.Local(w.Dir, w.scratch())
	if err != nil {
		return nil, err
	}
	variables, err := installed.Allow(w.Dir, w.scratch(), versions)
	if err != nil {
		return nil, err
	}
	port, err := w.port()
	variables = append(variables, "TEAM_PORT="+strconv.Itoa(port))
	return func(env []string) []string { return proc.Setenv(local.Apply(env), variables...) }, err
}

// LogOf returns the command's output, or "" when its log is lost.
func (pool *Pool) LogOf(check journal.Check) string {
	data, _ := os.ReadFile(pool.log.Path(check.Log))
	return string(data)
}

// RelativeLog is like LogOf, but removes the clean checkout's folder from the paths in the output. By the time that
// a member reads them, that folder is gone or holds other files.
func (pool *Pool) RelativeLog(check journal.Check) string {
	return withoutCheckout(pool.start.Worktrees, pool.LogOf(check))
}

func withoutCheckout(worktrees, output string) string {
	checkout := regexp.MustCompile(regexp.QuoteMeta(filepath.Join(worktrees, checkPrefix)) + `\d+/`)
	return checkout.ReplaceAllString(output, "")
}

// OutputOf returns a few lines that show the user why a command failed, and the path of its whole output. The lines
// are from the first new test failure, or else from the end of the output.
func (pool *Pool) OutputOf(check journal.Check) string {
	const most, width = 12, 200
	lines := filledLines(withoutCheckout(pool.start.Worktrees, newFailures(pool.ReportOf(check), check, 0)))
	switch {
	case len(lines) == 0:
		lines = filledLines(pool.RelativeLog(check))
		lines = lines[max(0, len(lines)-most):]
	// Both ends are kept, because some test runners print the cause first and others last.
	case len(lines) > most:
		lines = slices.Replace(lines, most/2, len(lines)-most/2+1, "[...]")
	}
	var text strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&text, "| %.*s\n", width, line)
	}
	return text.String() + "all of its output: " + pool.log.Path(check.Log)
}

func filledLines(text string) []string {
	lines := strings.Split(strings.TrimSpace(sanitize.Text(text)), "\n")
	return slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
}
