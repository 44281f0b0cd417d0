package report

import (
	"strings"

	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/runstate"
)

// Squad is how far one squad has come.
type Squad struct {
	ID       string   `json:"id"`
	Owns     []string `json:"owns"`
	Subtasks int      `json:"subtasks"`
	Passed   int      `json:"passed"`
	Command  string   `json:"command"`
	// Acceptance is green, red, unverified or pending, or none when it has no command to run.
	Acceptance string `json:"acceptance"`
}

func squads(s *runstate.State) []Squad {
	all := []Squad{}
	for _, sq := range s.Squads {
		squad := Squad{ID: sq.ID, Owns: orEmpty(sq.Owns), Command: sq.Acceptance, Acceptance: "pending"}
		for _, subtask := range s.Plan.Subtasks {
			if subtask.Squad != sq.ID {
				continue
			}
			if squad.Subtasks++; s.Job(journal.JobID(subtask.ID)).Status.Passed() {
				squad.Passed++
			}
		}
		switch job := s.Job(journal.SquadJob(sq.ID)); {
		case sq.Acceptance == "" || squad.Subtasks == 0:
			squad.Acceptance = "none"
		case len(s.Squads) == 1:
			squad.Acceptance = onTheMerge(s, sq.Acceptance)
		case job.Status == journal.Unverified:
			squad.Acceptance = string(journal.CannotRun)
		case len(job.Gates) > 0 && (squad.Passed == squad.Subtasks || job.Status != journal.Verified):
			squad.Acceptance = string(job.LastGate().Colour)
		}
		all = append(all, squad)
	}
	return all
}

// onTheMerge is the colour of a lone squad's acceptance, which is one of the merge's gates.
func onTheMerge(s *runstate.State, command string) string {
	for _, check := range s.Job(journal.Integration).LastGate().Checks {
		if check.Command == strings.TrimSpace(command) {
			return string(check.Colour)
		}
	}
	if s.Result != nil {
		return "none"
	}
	return "pending"
}

func waitsFor(s *runstate.State, subtask plan.Subtask) []string {
	waits := []string{}
	for _, id := range subtask.DependsOn {
		if job := s.Job(journal.JobID(id)); !job.Status.Passed() && !job.Usable && s.Job(journal.JobID(subtask.ID)).Status == journal.Pending {
			waits = append(waits, id)
		}
	}
	return waits
}
