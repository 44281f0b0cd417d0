package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

const (
	scriptTimeout = 2 * time.Minute
	// maxScript is the largest script in bytes. A script is passed to sh as one argument, and Linux limits those to
	// 128 KB.
	maxScript    = 100 << 10
	scriptOutput = 4 << 10
)

// Tried is a finding's script, with how it came out on the files that are being checked.
type Tried struct {
	Script
	Now *journal.Repro
}

// IsNews reports whether this result differs from the one that is recorded in the finding.
func (t Tried) IsNews() bool { return t.Repro.Tree != t.Now.Tree || t.Repro.Status != t.Now.Status }

// Stands reports whether the script of a blocking finding keeps the tree from being delivered. It does if it shows
// its defect, or if it passed when it was last recorded and now fails in some other way.
func (t Tried) Stands() bool {
	return t.Blocking && (t.Now.Is(journal.Reproduced) || t.Now.Is(journal.Broken) && t.Repro.Is(journal.Passes))
}

// Scripts runs each script that is due on the subject's files, unless the journal says how it came out there.
func (c *Checker) Scripts(ctx context.Context, subject Subject) ([]Tried, error) {
	list, _, err := c.due(ctx, subject)
	if err != nil {
		return nil, err
	}
	return c.tryScripts(ctx, subject, list.Scripts)
}

// TryTolerated runs the scripts of minor and overruled findings on the subject, and records their results. They block
// nothing, but the user can then be told exactly which of those defects the result still has.
func (c *Checker) TryTolerated(ctx context.Context, subject Subject) error {
	list, _, err := c.due(ctx, subject)
	if err == nil {
		_, err = c.tryScripts(ctx, subject, list.Tolerated)
	}
	return err
}

func (c *Checker) tryScripts(ctx context.Context, subject Subject, scripts []Script) ([]Tried, error) {
	tried := make([]Tried, len(scripts))
	var unknown []journal.Finding
	for i, script := range scripts {
		tried[i] = Tried{Script: script, Now: c.remembered(subject, script)}
		if tried[i].Now == nil {
			unknown = append(unknown, script.Finding)
		}
	}
	ran, err := c.RunScripts(ctx, subject, unknown)
	if err != nil || len(ran) == 0 {
		return tried, err
	}
	event := journal.Event{Type: journal.Tested, Job: subject.Job}
	for i := range tried {
		if tried[i].Now == nil {
			tried[i].Now, ran = ran[0].Repro, ran[1:]
			event.Scripts = append(event.Scripts, *tried[i].Now)
		}
	}
	_, err = c.log.Append(event)
	return tried, err
}

func (c *Checker) remembered(subject Subject, script Script) *journal.Repro {
	return engine.Look(c.log, func(s *runstate.State) *journal.Repro {
		repro, known := s.ScriptOn(subject.Files.Tree, script.Repro.Script)
		if !known {
			return nil
		}
		// The script had shown no defect when this result was recorded. It has since shown one on other files, so
		// passing here now means that the defect is fixed.
		if repro.Status == journal.NotReproduced {
			repro.Status = journal.Passes
		}
		repro.Proved, repro.Old = true, script.Repro.Old
		repro.Proof = cmp.Or(repro.Proof, script.Repro.Evidence())
		return &repro
	})
}

// RunScripts runs each finding's script on the subject's files, in a clean checkout that is set up as for a gate. A
// script that shows its defect for the first time is also run on the old code, to tell whether the work caused it.
// It returns the findings with their scripts' results, or a *Halt if a script failed because the disk is full.
func (c *Checker) RunScripts(ctx context.Context, subject Subject, findings []journal.Finding) ([]journal.Finding, error) {
	findings = slices.Clone(findings)
	why := c.trees.NoRepros()
	for i, f := range findings {
		findings[i].Repro = f.Repro.Next(subject.Files.Tree)
		findings[i].Repro.Why = why
	}
	if why != "" || len(findings) == 0 {
		return findings, nil
	}
	o, _, err := c.orderFor(ctx, subject)
	if err != nil {
		return nil, err
	}
	unproved := slices.DeleteFunc(slices.Clone(findings), func(f journal.Finding) bool { return f.Repro.Proved })
	checkout, err := c.checkout(ctx, o, manner{})
	if err != nil {
		return nil, err
	}
	err = c.runAll(ctx, checkout, o.changed, findings)
	checkout.Release()
	if err != nil {
		return nil, err
	}
	proved := slices.DeleteFunc(unproved, func(f journal.Finding) bool { return !f.Repro.Proved })
	err = c.runOnOldCode(ctx, subject, o, proved)
	if err != nil || subject.Base.Commit == "" || subject.Base.Tree == c.start.Base.Tree {
		return findings, err
	}
	// A subtask's base holds the work that it depends on, and that may be what broke it.
	subject.Base = c.start.Base
	proved = slices.DeleteFunc(proved, func(f journal.Finding) bool { return f.Repro.IsRegression() })
	return findings, c.runOnOldCode(ctx, subject, o, proved)
}

// runOnOldCode notes in each finding's repro how its script comes out without the work.
// A setup that fails there stops nothing, since the work may be what makes it pass.
func (c *Checker) runOnOldCode(ctx context.Context, subject Subject, work order, findings []journal.Finding) error {
	if len(findings) == 0 {
		return nil
	}
	o, err := c.onOldCode(ctx, subject, work)
	if err != nil {
		return err
	}
	checkout, err := c.checkout(ctx, o, manner{})
	if err == nil {
		defer checkout.Release()
	}
	_, halted := errors.AsType[*engine.Halt](err)
	if halted && ctx.Err() == nil || err == nil && checkout.BrokenSetup != nil {
		const warning = "the old code could not be set up, so it is not known whether a finding is a regression"
		return c.log.Say(journal.Warned, subject.Job, warning)
	}
	if err != nil {
		return err
	}
	old := make([]journal.Finding, len(findings))
	for i, f := range findings {
		old[i].ID, old[i].Repro = f.ID+", on the old code", &journal.Repro{Script: f.Repro.Script, Status: journal.NotRun}
	}
	err = c.runAll(ctx, checkout, o.changed, old)
	for i, f := range findings {
		f.Repro.Old = old[i].Repro.Status
	}
	return err
}

// runAll runs the findings' scripts in the checkout, and fills in their repros.
func (c *Checker) runAll(
	ctx context.Context, checkout *workspace.Checkout, changed []string, findings []journal.Finding,
) error {
	for _, f := range findings {
		if checkout.BrokenSetup != nil {
			f.Repro.Why = checkout.BrokenSetup.String()
		} else if err := c.runScript(ctx, checkout, f.ID, changed, f.Repro); err != nil {
			return err
		}
	}
	return nil
}

// whyNotRunnable says why sh cannot be given the script, or is "".
func whyNotRunnable(script string) string {
	if len(script) > maxScript || strings.ContainsRune(script, 0) {
		return fmt.Sprintf("it is not text of at most %d KB", maxScript>>10)
	}
	return ""
}

// scriptCommand returns the command that runs a judge's script. If the project has a command that must run alone,
// the script runs alone too, since it may call that command.
func (c *Checker) scriptCommand(script string, changed []string) workspace.Command {
	return workspace.Command{
		Text: script, Changed: changed, Alone: c.team.Project.HasExclusive(),
		Timeout: min(scriptTimeout, time.Duration(c.team.Rules.GateTimeout)),
	}
}

func (c *Checker) runScript(
	ctx context.Context, checkout *workspace.Checkout, id string, changed []string, repro *journal.Repro,
) error {
	if why := whyNotRunnable(repro.Script); why != "" {
		repro.Status, repro.Why = journal.Broken, why
		return nil
	}
	// The checkout is reset, so that this script does not see files that the previous one wrote.
	if err := checkout.Reset(ctx); err != nil {
		return err
	}
	command := c.scriptCommand(repro.Script, changed)
	command.Name, command.Aside = "the repro of "+id, "a finding's script"
	result, err := checkout.RunScript(ctx, command)
	if err != nil {
		return err
	}
	if result.Colour != journal.Green {
		fault, err := checkout.Diagnose(ctx, result.Check)
		if err == nil && fault != nil && fault.Kind == workspace.FullDisk {
			result.Command = command.Name
			err = c.trees.StopOnce(fault, result.Check)
		}
		if err != nil {
			return err
		}
	}
	readScript(repro, result.Check, sanitize.Text(c.trees.RelativeLog(result.Check)), command.Timeout)
	return nil
}

// readScript sets the repro's status and output from the script's exit code and what it printed.
func readScript(repro *journal.Repro, end journal.Check, output string, limit time.Duration) {
	defect := strings.LastIndex("\n"+output, "\nDEFECT:")
	repro.Output = endOf(output, defect)
	switch {
	case end.TimedOut:
		repro.Status, repro.Why = journal.Broken, fmt.Sprintf("it did not end within %s", limit)
	case end.Exit == 0 && repro.Proved:
		repro.Status = journal.Passes
	case end.Exit == 0:
		repro.Status = journal.NotReproduced
	case defect >= 0:
		repro.Status, repro.Proved, repro.Proof = journal.Reproduced, true, ""
	default:
		repro.Status, repro.Why = journal.Broken, fmt.Sprintf("it exited with %d, and no line begins with DEFECT:", end.Exit)
	}
}

// endOf returns the end of output. If the line at the offset keep would be cut off, it is put first. keep may be
// -1.
func endOf(output string, keep int) string {
	cut := len(output) - scriptOutput
	if cut <= 0 {
		return output
	}
	var line string
	if keep >= 0 && keep < cut {
		line, _, _ = strings.Cut(output[keep:], "\n")
		line = sanitize.Line(line, scriptOutput) + "\n"
	}
	return line + "[…]\n" + strings.ToValidUTF8(output[cut:], "")
}
