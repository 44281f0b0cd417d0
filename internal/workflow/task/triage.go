package task

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/judge/verdict"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/squad"
)

// triage asks a model which subtask is at fault and what must change. It is used when the evidence points at none,
// or an earlier fix did not work. The model is the manager of the suspected squad, or else the orchestrator.
func (tk *ticketer) triage(ctx context.Context, j *job, scope engine.Scope, t *journal.Ticket, c complaint) error {
	suspect, _ := tk.agreed.plan.Subtask(t.Subtask)
	ranked := tk.ranked(suspect)
	var allowed []string
	for _, s := range c.suspects {
		allowed = append(allowed, s.ID)
	}
	if c.owner == "" {
		allowed = append(allowed, j.Job.String())
	}
	judged, err := tk.calls.Judge(ctx, scope, "triaged", call.Call{
		Step: journal.StepTriage, Mode: backend.Consult, Space: j.space, Place: j.place(), Unheard: journal.Stopped,
		Seat:  givenTo(tk.agreed.managerOf(suspect), roster.Staff.Orchestrator),
		Brief: func(string, bool) (workspace.Brief, error) { return tk.triageBrief(ctx, j, t, c, ranked) },
	}, func(reply journal.Call) (journal.Event, error) {
		id, note, err := verdict.Reopen(reply.Reply, allowed)
		if id = cmp.Or(id, t.Subtask); err == nil && id == "" {
			err = errors.New("it has no line `REOPEN: SUBTASK what must change`")
		}
		if err != nil {
			return journal.Event{}, &call.Unclear{Why: err}
		}
		v := &journal.Verdict{Step: reply.Step, Member: reply.Member, Word: "reopen", Reopen: id, On: j.head}
		_, v.Reason = readTriage(cmp.Or(note, sanitize.WithoutThinking(reply.Reply)), ranked)
		return journal.Event{Type: journal.Judged, Verdict: v, Call: &journal.Call{Reply: reply.Reply}}, nil
	})
	if err != nil {
		return err
	}
	v := judged.Verdict
	if v.Reopen == suspect.ID {
		t.Member, _ = readTriage(judged.Call.Reply, ranked)
	}
	if v.Reopen == j.Job.String() {
		tk.address(t, "", "as "+v.Member+" has found")
	} else {
		tk.address(t, v.Reopen, "as "+v.Member+" has found")
	}
	t.Advice = v.Reason
	return nil
}

// ranked lists the squad's members who could take the subtask over from its last executor, best first. If there is
// no other, it lists that executor.
func (tk *ticketer) ranked(s plan.Subtask) []string {
	sq := tk.agreed.squadOf(s.Squad)
	if sq == nil {
		return nil
	}
	failed := tk.log.Job(journal.JobID(s.ID))
	ranked := slices.DeleteFunc(squad.Ranked(tk.team, *sq, s), func(name string) bool {
		_, err := tk.calls.Staff(nil).Worker(name, failed.Authors())
		return err != nil || name == failed.Executor
	})
	if len(ranked) == 0 {
		return []string{failed.Executor}
	}
	return ranked
}

func (tk *ticketer) triageBrief(
	ctx context.Context, j *job, t *journal.Ticket, c complaint, ranked []string,
) (workspace.Brief, error) {
	p := j.space.Packet()
	data := struct {
		setting
		Ticket *journal.Ticket
		// Job names the job that failed. It is "" if that job cannot be at fault itself.
		Job string
		// Said quotes the latest summary of the failed job's executor.
		Said     string
		Contract string
		Suspects []part
		Ranked   []roster.Member
	}{setting: tk.briefs.setting(p, roster.OrchestratorSeat), Ticket: t}
	data.Squads = tk.agreed.squads
	if c.owner == "" {
		data.Job = j.Job.String()
	}
	if t.FromSubtask() {
		data.Said = p.Quote("summary", "text", tk.log.Job(j.Job).Summary)
	}
	if clauses := tk.agreed.plan.Contract; len(clauses) > 0 {
		data.Contract = p.Must(tk.briefs.contractDocument(clauses))
	}
	tickets := engine.Look(tk.log, func(s *runstate.State) []journal.Ticket { return s.Tickets })
	for _, s := range c.suspects {
		tried := slices.ContainsFunc(tickets, func(t journal.Ticket) bool { return t.Subtask == s.ID })
		data.Suspects = append(data.Suspects, tk.briefs.part(ctx, p, s, tried))
	}
	for _, name := range ranked {
		m, _ := tk.team.Member(name)
		data.Ranked = append(data.Ranked, m)
	}
	return p.Brief("triage", data)
}

// readTriage returns the member that the reply picks, and the rest of the reply as advice. If the reply names none
// of ranked, the member is the first of them.
func readTriage(reply string, ranked []string) (member, advice string) {
	named, rest := reply, []string{}
	for line := range strings.Lines(reply) {
		if label, value, _ := strings.Cut(line, ":"); strings.EqualFold(strings.Trim(label, "*#-_` \t"), "member") {
			named = value
		} else {
			rest = append(rest, line)
		}
	}
	if len(ranked) > 0 {
		member = ranked[max(0, slices.IndexFunc(ranked, func(name string) bool { return mentions(named, name) }))]
	}
	return member, strings.TrimSpace(strings.Join(rest, ""))
}
