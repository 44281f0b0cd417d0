package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-team/internal/confine"
	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/sanitize"
)

const (
	// reproPrefix names the copies in which scripts run. Nothing in one is anybody's work.
	reproPrefix  = "_repro-"
	reproTimeout = 2 * time.Minute
	// maxScript is under what Linux allows one argument.
	maxScript   = 100 << 10
	reproOutput = 4 << 10
)

// NoRepros says why this run cannot run a judge's script, or "" when it can.
func (pool *Pool) NoRepros() string {
	policy := pool.Policy()
	switch rules := pool.run.Roster.Rules; {
	case !rules.Repros:
		return "rules.repros is false"
	case rules.Confine == roster.ConfineOff:
		return "rules.confine is off"
	case confine.Available() != nil:
		return "this machine cannot confine it"
	case policy.Exposed(pool.run.World.Env) != "":
		return "rules.writable opens too much to confine it"
	}
	return ""
}

// RunRepros runs each finding's script on the job's files, in a copy that it then removes.
// It returns the findings with how their scripts came out.
func (pool *Pool) RunRepros(
	ctx context.Context, job journal.JobID, p Place, findings []journal.Finding,
) (_ []journal.Finding, err error) {
	findings = slices.Clone(findings)
	why := pool.NoRepros()
	w := pool.Apart(journal.JobID(reproPrefix+filepath.Base(pool.run.Worktree(job))), job)
	if why == "" && len(findings) > 0 {
		defer func() { err = errors.Join(err, w.remove(context.WithoutCancel(ctx))) }()
		why, err = w.setUpCopy(ctx, p)
	}
	for i := 0; i < len(findings) && err == nil; i++ {
		f := &findings[i]
		f.Repro = &journal.Repro{
			Script: f.Repro.Script, Status: journal.NotRun, Proved: f.Repro.Proved, Tree: p.Files.Tree, Why: why,
		}
		if why == "" {
			err = w.runRepro(ctx, p, f.ID, f.Repro)
		}
	}
	return findings, err
}

// setUpCopy says why the copy cannot be used, or "". A subtask's copy is set up on its base first, as its own
// worktree was, so that no command of the user's runs unconfined on edits that nobody has passed.
func (w *Workspace) setUpCopy(ctx context.Context, p Place) (why string, err error) {
	if err := w.remove(ctx); err != nil { // what a killed engine left
		return "", err
	}
	if w.job.Subtask() != "" {
		err = w.Enter(ctx, Place{Files: p.Base, Built: true})
	}
	if p.Built = true; err == nil {
		err = w.Enter(ctx, p)
	}
	_, halted := errors.AsType[*engine.Halt](err)
	if err != nil && ctx.Err() == nil && (halted || UnlessBroken(err) == nil) {
		return err.Error(), nil
	}
	return "", err
}

func (w *Workspace) runRepro(ctx context.Context, p Place, id string, repro *journal.Repro) error {
	if len(repro.Script) > maxScript || strings.ContainsRune(repro.Script, 0) {
		repro.Status, repro.Why = journal.Broken, fmt.Sprintf("it is not text of at most %d KB", maxScript>>10)
		return nil
	}
	changed, err := w.changed(ctx, p)
	if err == nil {
		err = w.Enter(ctx, p) // without what the script before it wrote
	}
	if err != nil {
		return err
	}
	w.Touch()
	limit := min(reproTimeout, time.Duration(w.run.Roster.Rules.GateTimeout))
	result, err := w.shell(ctx, shellCommand{
		text: repro.Script, name: "the repro of " + id, aside: "a finding's script",
		kind: gateKind, confined: true, changed: changed, timeout: limit,
	})
	if err != nil {
		return err
	}
	output := strings.ReplaceAll(sanitize.Text(w.pool.LogOf(result.Check)), w.Dir+"/", "")
	defect := strings.LastIndex("\n"+output, "\nDEFECT:")
	repro.Output = endOf(output, defect)
	switch {
	case result.TimedOut:
		repro.Status, repro.Why = journal.Broken, fmt.Sprintf("it did not end within %s", limit)
	case result.Exit == 0 && repro.Proved:
		repro.Status = journal.Mended
	case result.Exit == 0:
		repro.Status = journal.NotReproduced
	case defect >= 0:
		repro.Status, repro.Proved = journal.Reproduced, true
	default:
		repro.Status, repro.Why = journal.Broken, fmt.Sprintf("it exited with %d, and no line begins with DEFECT:", result.Exit)
	}
	return nil
}

// endOf returns the end of output, with the line that begins at keep if that is further up. keep may be -1.
func endOf(output string, keep int) string {
	cut := len(output) - reproOutput
	if cut <= 0 {
		return output
	}
	var line string
	if keep >= 0 && keep < cut {
		line, _, _ = strings.Cut(output[keep:], "\n")
		line = sanitize.Line(line, reproOutput) + "\n"
	}
	return line + "[…]\n" + strings.ToValidUTF8(output[cut:], "")
}
