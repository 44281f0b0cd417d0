package roster

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/fail"
)

// Check reports, before any call, why a run could not be staffed: it needs an
// orchestrator, an independent auditor, and an executor with an independent
// verifier. The error is a *fail.Error with exit code 2.
func (s Staff) Check() error {
	if err := s.checkAnybody(); err != nil {
		return err
	}
	lead, err := s.Orchestrator()
	if err != nil {
		return fail.Usage("%w", err).
			Hint("give a member an invoke.consult command, or a built-in method such as claude-ask")
	}
	if _, err := s.Auditor(lead.Member.Name); err != nil {
		return s.lacksJudge(fmt.Errorf("%s would write the plan, and %w", lead.Member.Name, err))
	}
	return s.checkExecutor()
}

// CheckQuick is Check for a run that has no plan, and so needs no auditor.
func (s Staff) CheckQuick() error {
	if err := s.checkAnybody(); err != nil {
		return err
	}
	return s.checkExecutor()
}

func (s Staff) checkExecutor() error {
	// The search from any tier reaches all three, so one stands for them all.
	_, err := s.Executor(Default, nil)
	if err == nil {
		return nil
	}
	worker, noWorker := s.AsWorkers().first(ExecutorSeat, s.fromTiers(Default.search()), cannotWork)
	if noWorker != nil {
		return fail.Usage("%w", err).Hint("name a member that is available and can work under assignment.executor")
	}
	_, err = s.Verifier([]string{worker.Member.Name})
	return s.lacksJudge(fmt.Errorf("%s would do the work, and %w", worker.Member.Name, err))
}

// checkAnybody catches a machine with no agent CLI. The host session does not
// count, since it cannot judge its own work.
func (s Staff) checkAnybody() error {
	var reasons []string
	absent := map[string][]string{} // by reason, since members of one CLI share theirs
	for _, m := range s.Roster.Members {
		if m.isSession() {
			continue
		}
		why := s.Absence(m)
		if why == "" {
			return nil
		}
		if absent[why] == nil {
			reasons = append(reasons, why)
		}
		absent[why] = append(absent[why], m.Name)
	}
	if len(absent) == 0 {
		return s.lacksJudge(errors.New("the roster has no member but the host session, which never audits or verifies"))
	}
	var groups []string
	for _, why := range reasons {
		groups = append(groups, fmt.Sprintf("%s (%s)", strings.Join(absent[why], ", "), why))
	}
	err := fail.Usage("no member can be called: %s", strings.Join(groups, "; "))
	if !slices.ContainsFunc(s.Roster.Members, func(m Member) bool { return m.IsEnabled() && !m.isSession() }) {
		return err.Hint("enable at least two members: team roster enable NAME")
	}
	return err.
		Hint("if you have no agent CLI: npm install -g @anthropic-ai/claude-code").
		Hint("to log in: claude auth login").
		Hint("to watch a run that needs no CLI and no login: team demo")
}

func (s Staff) lacksJudge(cause error) error {
	level := s.Roster.Rules.Independence
	err := fail.Usage("%w", cause)
	if level == ByMember {
		return err.Hint("nobody judges their own work: add or enable another member in team.json")
	}
	looser := ByMember
	if level == ByProvider {
		looser = ByModel
	}
	return err.Hint("nobody judges their own work: add or enable a member with another %s in team.json", level).
		Hint("or, to let closer members judge each other, set rules.independence to %q", looser)
}
