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

// slowCommand is how long a gate or a setup must take for running gates sooner to pay.
const slowCommand = 200 * time.Millisecond

// Command is a shell command, and how to run it.
type Command struct {
	Text    string
	Alone   bool     // with no other gate beside it
	Changed []string // the work's files, which a gate is told
	JUnit   []string // globs of the reports that a gate says it writes

	Name    string        // for the live views, in place of Text
	Aside   string        // see journal.Activity
	Timeout time.Duration // in place of gate_timeout
}

// shellCommand is a gate or a setup command.
type shellCommand struct {
	Command
	kind     string
	confined bool
	isScript bool      // a judge wrote it
	reports  string    // the folder for its test runners' reports, or ""
	alsoTo   io.Writer // gets its output as well; may be nil

	isOwnersSetup bool // see Party
}

// Result is how a command ended, and who else was at work meanwhile.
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
		err = w.tree.WithPrivateGit(ctx, start) // many a setup installs hooks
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

// nextLog names a command's log after the time, and never gives a name twice.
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

// process readies the command, and reports whether the system will confine it.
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
		// Without it some test scripts watch for changes, and never end.
		process.Env = proc.Setenv(process.Env, "CI=true")
	}
	if c.kind == gateKind {
		// Python takes bytecode for current by the second, and we swap files under a gate faster than that.
		process.Env, err = w.tellChanged(proc.Setenv(process.Env, "PYTHONDONTWRITEBYTECODE=1"), c.Changed)
	}
	return process, confined, err
}

// WorkEnv returns what turns an environment of the owner's into that of whoever runs the project's code here.
func (w *Workspace) WorkEnv(ctx context.Context) (func([]string) []string, error) {
	return w.envAllowing(ctx, deps.OwnersVersion)
}

// envAllowing is WorkEnv in which direnv and mise accept these versions of the files that the owner has allowed.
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

// RelativeLog is LogOf without the folder of the clean checkout in its paths. That folder is gone, or holds
// other files, by the time that a member reads of it.
func (pool *Pool) RelativeLog(check journal.Check) string {
	return withoutCheckout(pool.start.Worktrees, pool.LogOf(check))
}

func withoutCheckout(worktrees, output string) string {
	checkout := regexp.MustCompile(regexp.QuoteMeta(filepath.Join(worktrees, checkPrefix)) + `\d+/`)
	return checkout.ReplaceAllString(output, "")
}

// OutputOf is a few lines for a person on why a command failed, and the path of all its output.
// They are the first new failure's own, or else the last of the output.
func (pool *Pool) OutputOf(check journal.Check) string {
	const most, width = 12, 200
	lines := filledLines(withoutCheckout(pool.start.Worktrees, newFailures(pool.ReportOf(check), check, 0)))
	switch {
	case len(lines) == 0:
		lines = filledLines(pool.RelativeLog(check))
		lines = lines[max(0, len(lines)-most):]
	case len(lines) > most: // runners put the cause at either end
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
