package task

import (
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/squad"
)

// agreement holds the adopted plan and its squads. The planner fills it in, and the later stages read it.
type agreement struct {
	log  *engine.Journal
	team *roster.Roster

	plan *plan.Plan
	// squads are the squads that the plan uses.
	squads []squad.Squad
	// selected are the squads that the orchestrator may plan with. They are chosen before there is a plan.
	selected []squad.Squad
}

// withProofs returns the plan with an extra subtask for each squad whose acceptance command is to be run on its
// own. That subtask depends only on the squad's subtasks, so the command need not wait for other squads.
func (a *agreement) withProofs() *plan.Plan {
	all := &plan.Plan{Subtasks: append([]plan.Subtask{}, a.plan.Subtasks...)}
	for _, sq := range a.provable() {
		proof := plan.Subtask{ID: string(journal.SquadJob(sq.ID))}
		for _, s := range a.subtasksOf(sq.ID) {
			proof.DependsOn = append(proof.DependsOn, s.ID)
		}
		all.Subtasks = append(all.Subtasks, proof)
	}
	return all
}

func (a *agreement) provable() (squads []squad.Squad) {
	for _, sq := range a.squads {
		if a.fenced() && sq.Acceptance != "" && len(a.subtasksOf(sq.ID)) > 0 {
			squads = append(squads, sq)
		}
	}
	return squads
}

// fenced reports whether the plan has several squads. Each is then kept from changing the files of the others.
func (a *agreement) fenced() bool { return len(a.squads) > 1 }

func (a *agreement) squadOf(id string) *squad.Squad {
	if i := slices.IndexFunc(a.squads, func(s squad.Squad) bool { return s.ID == id }); i >= 0 {
		return &a.squads[i]
	}
	return nil
}

// subtasksOf returns the squad's subtasks that change files, each after those that it depends on.
func (a *agreement) subtasksOf(id string) []plan.Subtask {
	return slices.DeleteFunc(a.plan.Ordered(), func(s plan.Subtask) bool { return s.Squad != id || !changesFiles(s) })
}

// upstream returns the subtasks whose files s builds on.
func (a *agreement) upstream(s plan.Subtask) []plan.Subtask {
	return slices.DeleteFunc(a.plan.Dependencies(s.ID), func(other plan.Subtask) bool { return !changesFiles(other) })
}

// startsFrom returns the subtasks whose work is merged to make the starting files of s. They are its direct
// dependencies, and any indirect one that a ticket from s has reopened. The subtasks between the two are not redone
// after that fix, so their work does not contain it.
func (a *agreement) startsFrom(s plan.Subtask) (parts []plan.Subtask) {
	for _, id := range s.DependsOn {
		part, _ := a.plan.Subtask(id)
		parts = append(parts, part)
	}
	blamed := a.log.Job(journal.JobID(s.ID)).Blamed
	if len(blamed) == 0 {
		return parts
	}
	for _, other := range a.upstream(s) {
		if slices.Contains(blamed, other.ID) && !includes(parts, other.ID) {
			parts = append(parts, other)
		}
	}
	return parts
}

// managerOf is the member who decides for the subtask's squad, or "".
func (a *agreement) managerOf(s plan.Subtask) string {
	return squad.CrewFor(a.team, a.squadOf(s.Squad), s).Manager
}

// loneAcceptance returns the acceptance command of the plan's only squad, or "" if there is not exactly one. All
// the work belongs to that squad, so the command runs on the final merge and needs no subtask of its own.
func (a *agreement) loneAcceptance() string {
	if len(a.squads) != 1 || len(a.subtasksOf(a.squads[0].ID)) == 0 {
		return ""
	}
	return strings.TrimSpace(a.squads[0].Acceptance)
}

// withPreferredMembers returns the staff with preferred members put first, as executors and as verifiers: the
// members of the subtask's squad, and those who know its languages. For the fix of a ticket, the squad's testers
// verify first.
func (a *agreement) withPreferredMembers(staff roster.Staff, j *job) roster.Staff {
	if j.step != journal.StepExecute {
		return staff
	}
	crew := squad.CrewFor(a.team, a.squadOf(j.subtask.Squad), j.subtask)
	if staff.Workers, staff.Reviewers = crew.Workers, crew.Reviewers; a.log.Job(j.Job).Ticket != nil {
		staff.Reviewers = engine.Distinct(crew.Testers, crew.Reviewers)
	}
	return staff
}

func (a *agreement) heads(subtasks []plan.Subtask) []string {
	var commits []string
	for _, s := range subtasks {
		commits = append(commits, a.log.Job(journal.JobID(s.ID)).Head.Commit)
	}
	return commits
}
