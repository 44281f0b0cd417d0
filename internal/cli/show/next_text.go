package show

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/cli/console"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/view/report"
)

// byHost reports whether the event only repeats what the host session said itself.
func byHost(s *runstate.State, e journal.Event) bool {
	var name string
	switch {
	case e.Verdict != nil:
		name = e.Verdict.Member
	case e.Type == journal.Planned && e.Call != nil:
		name = e.Call.Member
	}
	m, ok := s.Roster.Member(name)
	return ok && m.Backend() == roster.SessionBackend
}

// printNews tells a model with no memory what happened, and what to do now.
func printNews(out console.Console, s *runstate.State, events []journal.Event, shown int) {
	status := report.StatusOf(s)
	if s.Status.Live() {
		var subtasks []string
		for _, t := range status.Subtasks {
			subtasks = append(subtasks, t.ID+" "+string(t.Status))
		}
		list := console.Labelled("\nsubtasks: ", strings.Join(subtasks, ", "))
		out.Print("run %s: %s. Task: %s%s\n", status.Run, s.Status, sanitize.Line(status.Title(), 70), list)
	}
	for _, e := range events {
		// A request is shown below while it is open, and the end comes with the status.
		ofRequest := e.Call != nil && e.Call.Request != nil && e.Type != journal.CallFailed
		routine := ofRequest || e.Type == journal.Started || e.Type == journal.Ended
		if line := console.EventLine(e); line != "" && !routine && !byHost(s, e) {
			out.Print("%s\n", line)
		}
	}
	for _, e := range s.WithdrawnSince(shown) {
		out.Print("%s\n", describeWithdrawal(requestOf(e)))
	}
	if s.FixRun != "" && !s.Status.Live() {
		Standing(out, status)
		out.Print("Tell the user the findings. They are being fixed: team next %s\n", s.FixRun)
		return
	}
	if !s.Status.Live() {
		StandingWithHints(out, status)
		out.Print("Nothing is running. Tell the user how it stands.\n")
		return
	}
	for _, e := range s.Requests() {
		out.Print("\n%s", describeRequest(status.Run, requestOf(e), e.Seq <= shown, hadChannel(s, e)))
	}
	if len(s.Requests()) == 0 {
		out.Print("Nothing to do now. Tell the user of any verdict above, then: team next %s\n", status.Run)
	} else if busyElsewhere(s) {
		out.Print("\nOther subtasks are under way. "+
			"Once you have acted on the above, do not wait for a subagent: team next %s\n", status.Run)
	}
}

// busyElsewhere reports whether a subtask has a request open while another will bring news with no help from the host.
func busyElsewhere(s *runstate.State) bool {
	asked := map[string]bool{}
	for _, e := range s.Requests() {
		if id := e.Job.Subtask(); id != "" {
			asked[id] = true
		}
	}
	if len(asked) == 0 || s.Plan == nil {
		return false
	}
	room := len(asked) < cmp.Or(s.Start.Options.Parallel, s.Roster.Rules.MaxParallel)
	unmet := func(id string) bool { return !s.Job(journal.JobID(id)).Status.Passed() }
	return slices.ContainsFunc(s.Plan.Subtasks, func(t plan.Subtask) bool {
		job := s.Job(journal.JobID(t.ID))
		// One that is pending for a reason was stopped, and does not start again by itself.
		queued := job.Status == journal.Pending && job.Reason == ""
		starting := room && queued && !slices.ContainsFunc(t.DependsOn, unmet)
		return !asked[t.ID] && (starting || job.Status == journal.Working)
	})
}

// hadChannel reports whether an earlier request went to the same channel.
// After a replan its subagent may still be at work.
func hadChannel(s *runstate.State, request journal.Event) bool {
	return slices.ContainsFunc(s.Events, func(e journal.Event) bool {
		return e.Seq < request.Seq && e.Call != nil && e.Call.Request != nil && e.Call.Channel == request.Call.Channel
	})
}

func describeRequest(run string, r request, shownBefore, continued bool) string {
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	what, reply := strings.TrimSpace(string(r.Step)+" "+r.Subtask), "team reply "+run+" "+r.ID
	switch r.Method {
	case journal.Person:
		line("request %s, for the user alone: %s. Show them %s", r.ID, what, r.Brief)
		switch r.Step {
		case journal.StepQuestions:
			line("  write their answer to %s\n  then: %s --wait", r.ReplyFile, reply)
		case journal.StepConfirm:
			line("  send their answer: %s --wait approve  (or cancel)", reply)
		default:
			const others = `cancel, or revise "NOTE", or -f EDITED-PLAN.json`
			line("  send their answer: %s --wait approve  (or %s)", reply, others)
		}
	case roster.AgentTool:
		line("request %s, for a subagent: %s, attempt %d", r.ID, what, r.Attempt)
		line("  model: %s; channel: %s\n  directory: %s", cmp.Or(r.Model, "your default"), r.Channel, r.Dir)
		switch {
		case shownBefore:
			line("  shown before: if its subagent is at work, wait for it; if none is, start one")
		case r.Attempt > 1 || continued:
			line("  send it to the subagent that had this channel, or else start one")
		default:
			line("  start one in the background, with no worktree isolation")
		}
		line("  prompt: Read %s and do as it says.", r.Brief)
		line("  when it has finished: %s --wait  (if you cannot run it, add --decline)", reply)
	default:
		line("request %s, for you: %s", r.ID, what)
		line("  read %s\n  write your answer to %s\n  then: %s --wait", r.Brief, r.ReplyFile, reply)
	}
	return text.String()
}

func describeWithdrawal(r request) string {
	text := fmt.Sprintf("request %s (%s) is withdrawn, so send no reply.", r.ID, strings.TrimSpace(string(r.Step)+" "+r.Subtask))
	if r.Method == roster.AgentTool {
		text += " Stop its subagent, of channel " + r.Channel + "; its edits so far are kept."
	}
	return text
}

// Request is the text that tells how to answer a call's request from another shell.
func Request(run string, call *journal.Call) string {
	return sanitize.Text(describeRequest(run, requestOf(journal.Event{Call: call}), false, false))
}
