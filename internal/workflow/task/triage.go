package task

import (
	"context"
	"slices"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/squad"
)

// triage has the squad's manager pick another member for a repeated ticket, and say what to do differently.
func (tk *ticketer) triage(ctx context.Context, j *job, t *journal.Ticket) error {
	sq, failed := tk.agreed.squadOf(t.Squad), tk.run.Job(journal.JobID(t.Subtask))
	subtask, _ := tk.agreed.plan.Subtask(t.Subtask)
	ranked := slices.DeleteFunc(squad.Ranked(tk.run.Roster, *sq, subtask), func(name string) bool {
		_, err := tk.calls.Staff(nil).Worker(name, failed.Authors())
		return err != nil || name == failed.Executor
	})
	if len(ranked) == 0 {
		ranked = []string{failed.Executor}
	}
	reply, err := tk.calls.Call(ctx, j.Scope, "triage", call.Call{
		Step: journal.StepTriage, Mode: backend.Consult, Space: j.space, Place: j.place(),
		Seat: func(staff roster.Staff) (roster.Pick, error) {
			if pick, ok := call.Again(staff, squad.CrewFor(tk.run.Roster, sq, subtask).Manager, ""); ok {
				return pick, nil
			}
			return staff.Orchestrator()
		},
		Brief: func(string, bool) (workspace.Brief, error) {
			p := j.space.Packet()
			data := struct {
				setting
				Ticket  *journal.Ticket
				Tried   string
				Summary string
				Ranked  []roster.Member
			}{setting: tk.briefs.setting(p, roster.OrchestratorSeat), Ticket: t, Tried: failed.Executor, Summary: failed.Summary}
			for _, name := range ranked {
				m, _ := tk.run.Roster.Member(name)
				data.Ranked = append(data.Ranked, m)
			}
			return p.Brief("triage", data)
		},
	})
	if err != nil {
		return err
	}
	t.Member, t.Advice = readTriage(reply.Reply, ranked)
	return nil
}

// readTriage returns the manager's pick, or the ranked first when it named nobody on the list, and its advice.
func readTriage(reply string, ranked []string) (member, advice string) {
	named, rest := reply, []string{}
	for line := range strings.Lines(reply) {
		if label, value, _ := strings.Cut(line, ":"); strings.EqualFold(strings.Trim(label, "*#-_` \t"), "member") {
			named = value
		} else {
			rest = append(rest, line)
		}
	}
	i := slices.IndexFunc(ranked, func(name string) bool { return mentions(named, name) })
	return ranked[max(i, 0)], strings.TrimSpace(strings.Join(rest, ""))
}
