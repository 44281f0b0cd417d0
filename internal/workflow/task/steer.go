package task

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/judge/ledger"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/workflow"
)

// These are the kinds of message with which the user steers a run. Each comment names the fields that it uses.
const (
	// Retry has Subtask done again. Member, Text and Mine are optional.
	Retry engine.MessageKind = "retry"
	// Accept overrules the verifier of Subtask, for the reason in Text.
	Accept engine.MessageKind = "accept"
	// Tell gives the note in Text to the members of Subtask or, without one, to all members.
	Tell engine.MessageKind = "tell"
	// Replan asks for a new plan, and Text says what should change.
	Replan engine.MessageKind = "replan"
)

// steer records a person's message. A message that does not fit the run's state is refused, and changes nothing.
func steer(ctx context.Context, p workflow.Parts, m engine.Message) ([]journal.JobID, error) {
	r := p.Run
	h := steering{
		log: r.Journal, start: &r.Start, repo: r.Repo,
		calls: p.Calls, trees: p.Trees, Message: m, plan: engine.Look(r.Journal, func(s *runstate.State) *plan.Plan { return s.Plan })}
	if m.Subtask != "" {
		var err error
		if h.id, err = FindJob(r.Run, h.plan, m.Subtask); err != nil {
			return nil, err
		}
		if h.plan == nil {
			return nil, fail.Usage("run %s has no plan yet, so no work has begun", r.Run).Hint("see where it stands: team status %s", r.Run)
		}
		h.job = r.Job(h.id)
	}
	var event journal.Event
	var err error
	switch m.Kind {
	case Retry:
		event, err = h.retry(ctx)
	case Accept:
		event, err = h.accept(ctx)
	case Tell:
		event, err = h.tell()
	case Replan:
		h.id = journal.Planning
		event = journal.Event{Type: journal.Replanned, Plan: engine.Look(r.Journal, func(s *runstate.State) *plan.Plan { return s.Draft }),
			Steer: &journal.Steer{Text: m.Text}, Text: "the user asks for a new plan: " + h.quote()}
	default:
		err = fmt.Errorf("the running engine does not know the message %q", m.Kind)
	}
	if event.Job = h.id; err == nil {
		_, err = r.Append(event)
	}
	if err != nil || m.Kind == Tell {
		return nil, err
	}
	return []journal.JobID{h.id}, nil
}

// FindJob returns the job that a person means: a subtask, or else the integration.
func FindJob(run string, p *plan.Plan, name string) (journal.JobID, error) {
	// The run's own worktree exists even without a plan, so this name is checked first.
	if name == journal.RunWorktree {
		return journal.Integration, nil
	}
	if p == nil {
		return "", fail.Usage("run %s has no plan, and so no subtask %q", run, name)
	}
	var ids []string
	for _, s := range p.Subtasks {
		ids = append(ids, s.ID)
	}
	switch {
	case slices.Contains(ids, name):
		return journal.JobID(name), nil
	case name == journal.Integration.String():
		return journal.Integration, nil
	}
	return "", fail.Usage("run %s has no subtask %q; %s", run, name, fail.Choices(name, ids))
}

type steering struct {
	log   *engine.Journal
	start *journal.Start
	repo  *git.Repo
	calls *call.Caller
	trees *workspace.Pool
	engine.Message
	plan *plan.Plan
	id   journal.JobID
	job  runstate.Job
}

func (h steering) quote() string { return sanitize.Line(h.Text, 500) }

func (h steering) refuse(format string, args ...any) *fail.Error {
	return fail.Usage("%s %s", h.id, fmt.Sprintf(format, args...))
}

func (h steering) live() bool {
	return engine.Look(h.log, func(s *runstate.State) bool { return s.Status.Live() })
}

func (h steering) retry(ctx context.Context) (journal.Event, error) {
	id, steer := h.start.Run, &journal.Steer{Text: h.Text, Member: h.Member, Mine: h.Mine}
	subtask, _ := h.plan.Subtask(h.id.Subtask())
	waitsFor := subtask.DependsOn
	if h.id == journal.Integration {
		for _, s := range h.plan.Subtasks {
			waitsFor = append(waitsFor, s.ID)
		}
	}
	for _, other := range waitsFor {
		if job := h.log.Job(journal.JobID(other)); !job.Status.Passed() && !job.Usable {
			return journal.Event{}, h.refuse("waits for %s, which is %s", other, job.Status).Hint("see what to do about that one: team status %s", id)
		}
	}
	switch {
	case h.job.Head.Commit == "" && h.job.Status != journal.Failed:
		return journal.Event{}, h.refuse("has not started, so there is nothing to retry").Hint("to tell its executor something: team tell %s %s TEXT", id, h.id)
	case h.job.Status == journal.Working && h.live():
		return journal.Event{}, h.refuse("is being worked on").
			Hint("to tell its executor something: team tell %s %s TEXT", id, h.id).Hint("or stop the run first: team stop %s", id)
	case h.Mine && (!changesFiles(subtask) || h.job.Head.Commit == ""):
		return journal.Event{}, h.refuse("has no work to mend by hand").Hint("retry it with --note")
	case h.Mine && h.id == journal.Integration && h.job.Status != journal.Failed:
		// The merge's worktree is also used for planning, so it is sure to hold the merge only after the merge has
		// failed.
		return journal.Event{}, h.refuse("can be mended by hand only when it has failed").Hint("see where it stands: team status %s", id)
	}
	if err := h.checkMember(); err != nil {
		return journal.Event{}, err
	}
	text := "retried by the user"
	if h.Mine {
		var err error
		if steer.Work, err = h.trees.Workspace(h.id).SnapshotUsersFix(ctx, h.job.Head); err != nil {
			return journal.Event{}, err
		}
		text = "fixed by the user's own hand"
	}
	if h.Member != "" {
		text += ", for " + h.Member
	}
	return journal.Event{Type: journal.Reopened, Steer: steer, Text: strings.TrimSuffix(text+": "+h.quote(), ": ")}, nil
}

func (h steering) checkMember() error {
	if h.Member == "" {
		return nil
	}
	if _, err := h.calls.Staff(nil).Worker(h.Member, h.job.Authors()); err != nil {
		return fail.Usage("%w", err).Hint("see who there is: team roster show")
	}
	return nil
}

func (h steering) accept(ctx context.Context) (journal.Event, error) {
	id := h.start.Run
	retry := fail.Retry.On(id).Of(h.id)
	subtask, ok := h.plan.Subtask(h.id.Subtask())
	test := strings.TrimSpace(subtask.Test)
	var gate *journal.Gate
	for _, g := range h.job.Gates {
		// Only a gate that ran the subtask's current test counts, since a replan may have changed that test.
		ran := func(c journal.Check) bool { return c.Command == test || len(c.Leaks) > 0 }
		if g.Tree == h.job.Head.Tree && (test == "" || slices.ContainsFunc(g.Checks, ran)) {
			gate = &g
		}
	}
	switch held := overridden(slices.DeleteFunc(h.job.OpenFindings(), unproved), h.Text); {
	case !ok && h.job.Status == journal.Failed && len(held) > 0:
		// For a failed merge, the user overrules only the findings whose scripts fail. The merge is still gated and
		// reviewed, and the reconciler's changes are still verified.
		note := &journal.Steer{Text: "a finding's script is overruled: " + h.Text}
		return journal.Event{Type: journal.Reopened, Steer: note, Findings: held, Text: "the user overrules the scripts: " + h.quote()}, nil
	case !ok:
		return journal.Event{}, fail.Usage("only a subtask can be accepted").
			Offer(fail.Retry.On(id).Of(journal.Integration), "to mend the merge")
	case h.job.Status.Passed():
		return journal.Event{}, h.refuse("is %s already", h.job.Status).Offer(retry, "to have it done again")
	case h.job.Attempts == 0 || h.job.Status == journal.Skipped || h.job.Round != h.job.Opened || !changesFiles(subtask) && h.job.Summary == "":
		return journal.Event{}, h.refuse("has no work to accept yet").Hint("see where it stands: team status %s", id)
	case !changesFiles(subtask):
	case gate == nil:
		return journal.Event{}, h.refuse("has work that its gates have not run on").
			Offer(fail.Resume.On(id), "let the run get that far; if it is stopped")
	case gate.Colour == journal.Red:
		return journal.Event{}, h.refuse("has a red gate, which nobody can overrule: %s", gate.Trouble()).
			Offer(retryWithNote(id, h.id), "have it tried again").
			Offer(fail.Mine.On(id).Of(h.id), "or mend it in `team path %s %s`, then", id, h.id)
	}
	if markers, err := h.repo.Unresolved(ctx, h.job.Head.Commit, h.job.Conflicts); err != nil {
		return journal.Event{}, err
	} else if len(markers) > 0 {
		return journal.Event{}, h.refuse("still has conflict markers in %s", render.Few(markers)).
			Offer(retry, "have it tried again")
	}
	return journal.Event{Type: journal.Overruled, Steer: &journal.Steer{Text: h.Text, Work: h.job.Head}, Text: "the user overrules the verifier: " + h.quote()}, nil
}

func unproved(f journal.Finding) bool { return !ledger.Holds(f) }

func (h steering) tell() (journal.Event, error) {
	id := h.start.Run
	switch {
	case engine.Look(h.log, func(s *runstate.State) bool { return s.Status == journal.Done }):
		return journal.Event{}, fail.Usage("run %s is done, so nobody is left to tell", id).
			Offer(fail.Replan.On(id).Asking(fail.ForText), "change its plan").
			Offer(fail.Follow.On(id).Asking(fail.ForText), "or follow it up")
	case h.job.Status.Passed():
		return journal.Event{}, h.refuse("is %s, so nobody is left to tell", h.job.Status).
			Offer(retryWithNote(id, h.id), "reopen it")
	}
	return journal.Event{Type: journal.Told, Steer: &journal.Steer{Text: h.Text}, Text: "note from the user: " + h.quote()}, nil
}

// overrule closes the blocking findings of a subtask that the user has accepted, and reports whether that acceptance
// still holds. If a dependency has changed since, the accepted changes are merged with the dependency's new work. The
// acceptance is lost only if that merge conflicts.
func (ex *executor) overrule(ctx context.Context, j *job, by *journal.Steer) (stands bool, err error) {
	parted, err := ex.repo.MergeBase(ctx, j.base.Commit, by.Work.Commit)
	switch {
	case err != nil:
		return false, err
	case parted == j.base.Commit:
		j.head = by.Work
	case len(j.conflicts.Conflicts) > 0:
		return false, nil
	}
	if err := ex.opener.keepWork(ctx, j.Job, j.head); err != nil {
		return false, err
	}
	_, err = engine.Effect{
		Name: "overruled", Inputs: []string{j.head.Tree},
		Do: func(engine.Scope) (journal.Event, error) {
			v := &journal.Verdict{Step: journal.StepDecide, Member: journal.Person, Word: "accept", On: j.head, Reason: by.Text}
			v.Findings = overridden(ex.log.Job(j.Job).Findings, by.Text)
			return journal.Event{Type: journal.Judged, Verdict: v, Work: new(asWork(j.head))}, nil
		},
	}.Take(j.Scope)
	return err == nil, err
}

func retryWithNote(run string, id journal.JobID) fail.Action {
	return fail.Retry.On(run).Of(id).Asking(fail.ForText)
}

// waysToRedo returns the hints that tell the user how to retry a job, or to fix it by hand.
func waysToRedo(log *engine.Journal, id journal.JobID) []fail.Hint {
	run := log.RunID()
	hints := []fail.Hint{
		fail.Retry.On(run).Of(id).Optionally("[--member NAME] [--note TEXT]").Hint("try again"),
		fail.Mine.On(run).Of(id).Hint("mend it yourself in `team path %s %s`, then", run, id),
	}
	subtask := engine.Look(log, func(s *runstate.State) plan.Subtask {
		subtask, _ := s.Plan.Subtask(id.Subtask())
		return subtask
	})
	// There are no files to fix by hand if the job answers a question, or if it never started because its
	// dependencies could not be merged.
	if log.Job(id).Head.Commit == "" || !changesFiles(subtask) {
		return hints[:1]
	}
	return hints
}

// waysOn returns the hints for a job that has failed. If the job has an open ticket that blames another subtask,
// the first hint is to retry that subtask.
func waysOn(log *engine.Journal, id journal.JobID) (hints []fail.Hint) {
	run := log.RunID()
	blamed := engine.Look(log, func(s *runstate.State) string { return s.OpenTicketOf(id).Subtask })
	if blamed != "" {
		hints = append(hints, retryWithNote(run, journal.JobID(blamed)).Hint("the evidence points at %s", blamed))
	}
	if hints = append(hints, waysToRedo(log, id)...); log.Job(id).Head.Commit == "" {
		return hints
	}
	accept := fail.Accept.On(run).Of(id).Asking(fail.ForText)
	if id == journal.Integration && slices.ContainsFunc(log.Job(id).Findings, ledger.Holds) {
		hints = append(hints, accept.Hint("overrule the finding's script"))
	}
	if id != journal.Integration && mayBeAccepted(log, id) {
		hints = append(hints, accept.Hint("overrule the verifier"))
	}
	return hints
}

// mayBeAccepted reports whether team accept would take the subtask's work.
func mayBeAccepted(log *engine.Journal, id journal.JobID) bool {
	job := log.Job(id)
	if job.LastGate().Colour == journal.Red || job.Attempts == 0 || job.Round != job.Opened {
		return false
	}
	// Work that began with conflicts can be accepted only without conflict markers. A verifier's verdict on these
	// files shows that they are gone, because work with markers never reaches a verifier.
	cameBeforeVerifier := func(e journal.Event) bool {
		return e.Type == journal.Judged && e.Verdict.Step == journal.StepVerify && e.Verdict.On.Tree == job.Head.Tree
	}
	return len(job.Conflicts) == 0 || engine.Look(log, func(s *runstate.State) bool {
		return slices.ContainsFunc(s.Events, cameBeforeVerifier)
	})
}
