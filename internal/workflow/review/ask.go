package review

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/judge/ledger"
	"agent-team/internal/judge/verdict"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/workflow/repro"
)

// ask has one reviewer judge the change. Each has a checkout of its own, so an edit voids only the verdict of whoever made it.
func (rn *runner) ask(ctx context.Context, job journal.JobID) error {
	space := rn.trees.Workspace(job)
	scope := rn.log.Scope(job)
	ask := call.Call{
		Step: journal.StepReview, Mode: backend.Consult, Space: space, Place: rn.place, Unheard: journal.Unverified,
		Seat:  func(staff roster.Staff) (roster.Pick, error) { return rn.panel.seat(staff, job) },
		Brief: func(string, bool) (workspace.Brief, error) { return rn.brief(ctx, space.Packet()) },
	}
	if rn.runsScripts() {
		ask.Lab = rn.checks.LabFor(rn.subject(job))
	}
	read := func(reply journal.Call, reading verdict.Reading) (journal.Event, error) {
		return rn.read(ctx, job, reply, reading)
	}
	taken, isTaken := rn.log.Finished(takenKey(job))
	judged := call.Judgement{Verdict: taken.Verdict}
	var err error
	if !isTaken {
		judged, err = rn.calls.Judge(ctx, scope, "verdict", ask, func(reply journal.Call) (journal.Event, error) {
			reading, err := verdict.Read(reply.Reply, "pass", "fail")
			if err != nil {
				return journal.Event{}, &call.Unclear{Why: err}
			}
			return read(reply, reading)
		})
	}
	if err != nil || !rn.runsScripts() {
		return err
	}
	_, err = rn.prover.Weigh(ctx, scope, repro.Hearing{
		Verdict: judged.Verdict, Subject: rn.subject(job), Call: ask, Read: read, Strict: rn.start.Options.Strict,
	})
	return err
}

// runsScripts reports whether the user has let the change's code run, as a reviewer's script would run it.
func (rn *runner) runsScripts() bool { return rn.start.Review.Gates || rn.start.Review.Fix }

// brief is the same for every reviewer, and holds nothing that another has said.
func (rn *runner) brief(ctx context.Context, p *workspace.Packet) (workspace.Brief, error) {
	from, to := rn.start.Review.From.Commit, rn.start.Review.To.Commit
	data := struct {
		Policies, Instructions []string
		Repros                 bool
		Experiments            int
		Gate                   []workspace.GateOutput
		Commits, Diff          string
	}{
		Policies: rn.team.Policies, Instructions: rn.team.Instructions.For(roster.VerifierSeat),
		Gate: p.Gate(rn.gate),
	}
	if rn.runsScripts() {
		data.Repros, data.Experiments = rn.trees.NoRepros() == "", rn.checks.ExperimentRounds()
	}
	// The diff has the first claim on the room in the prompt.
	data.Diff = p.Quote("change.diff", "diff", p.Must(rn.repo.Diff(ctx, from, to, git.ForReading)))
	if !rn.start.Review.Uncommitted {
		data.Commits = p.Quote("commits", "text", p.Must(rn.repo.Messages(ctx, from, to)))
	}
	return p.Brief("review-change", data)
}

// read turns a reply into a verdict that is fail exactly when one of its findings is blocking.
func (rn *runner) read(
	ctx context.Context, job journal.JobID, reply journal.Call, reading verdict.Reading,
) (journal.Event, error) {
	earlier := rn.log.Job(job).Findings
	reading.Flags = nil // a review raises none
	v := ledger.NewVerdict(reply, reading, earlier)
	v.On = rn.start.Review.To
	if v.Word == "fail" && !slices.ContainsFunc(ledger.After(earlier, v), ledger.Blocks) {
		return journal.Event{}, &call.Unclear{Why: errors.New("the verdict is fail, yet every finding is labelled minor; change the verdict, or say which is blocking")}
	}
	files, err := rn.files(ctx)
	if err != nil {
		return journal.Event{}, err
	}
	for i, f := range v.Findings {
		v.Findings[i].File, v.Findings[i].Line = files.Locate(f.Text)
	}
	return judgedEvent(v, earlier), nil
}

// judgedEvent records a verdict. earlier are the findings that the job had before it.
func judgedEvent(v *journal.Verdict, earlier []journal.Finding) journal.Event {
	open := slices.DeleteFunc(ledger.After(earlier, v), func(f journal.Finding) bool { return f.State != journal.Open })
	text := fmt.Sprintf("review by %s: %s, %s", v.Member, v.Word, render.Count(len(open), "finding"))
	return journal.Event{Type: journal.Judged, Verdict: v, Text: text}
}

func (rn *runner) files(ctx context.Context) (verdict.Files, error) {
	changes, err := rn.repo.Changes(ctx, rn.start.Review.From.Commit, rn.start.Review.To.Commit)
	if err != nil {
		return verdict.Files{}, err
	}
	var f verdict.Files
	for _, change := range changes {
		f.Changed = append(f.Changed, change.Path)
	}
	f.All, err = rn.repo.Files(ctx, rn.start.Review.To.Commit)
	f.All = append(f.All, f.Changed...) // with those that the change deletes
	return f, err
}
