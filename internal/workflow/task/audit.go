package task

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/judge/ledger"
	"agent-team/internal/judge/verdict"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/sanitize"
)

// revision is a plan that comes back to the orchestrator, with an audit or with a note from the user.
type revision struct {
	Plan  *plan.Plan
	Audit *journal.Verdict
	Note  string
}

// audit has an independent member judge the plan, and the orchestrator revise it, until the plan is approved or
// rules.max_audit_cycles is reached. It returns the plan to execute.
func (pl *planner) audit(ctx context.Context, scope engine.Scope, d draft) (draft, error) {
	adopted, err := engine.Step[draft]{
		Name: "adopted",
		Do: func(engine.Scope) (journal.Event, error) {
			tiers := tierAdvice{wanted: map[string]string{}, why: map[string]string{}, declined: map[string]bool{}}
			var auditor string
			// seen is the version of the plan that the auditor last read.
			var seen *plan.Plan
			for cycle := 1; ; cycle++ {
				round := scope.In("audit", cycle)
				pl.preparer.prepare(d.Plan)
				v, err := pl.askAuditor(ctx, round, d, auditor, seen)
				if err != nil {
					return journal.Event{}, err
				}
				auditor, seen = v.Member, d.Plan
				maps.Copy(tiers.why, v.TierWhy)
				maps.Copy(tiers.wanted, v.Tiers)
				objects := v.Word == "revise" || slices.ContainsFunc(v.Findings, ledger.Blocks)
				if !objects && v.Split == "" {
					break
				}
				before := d
				if d, err = pl.askForPlan(ctx, round, d.author, &revision{Plan: d.Plan, Audit: v}); err != nil {
					return journal.Event{}, err
				}
				if tiers.hear(d.AuditResponse); len(d.Questions) > 0 {
					// The revision has questions. The user's answers lead to a new plan, which gets a new audit.
					break
				}
				if !objects && reflect.DeepEqual(before.Subtasks, d.Subtasks) && before.IntegrationTest == d.IntegrationTest {
					// The auditor only suggested splitting a subtask. The orchestrator changed nothing, so the
					// approval holds.
					break
				}
				if cycle >= pl.rules.MaxAuditCycles {
					if _, err := round.Record("contested", contested(cycle, v, d.Plan)); err != nil {
						return journal.Event{}, err
					}
					break
				}
			}
			adopted := tiers.adopt(d.Plan)
			adopted.Call = &journal.Call{Member: d.author}
			return adopted, nil
		},
		Result: draftOf,
	}.Take(scope)
	if err != nil {
		return d, err
	}
	return adopted, nil
}

func (pl *planner) askAuditor(
	ctx context.Context, scope engine.Scope, d draft, auditor string, seen *plan.Plan,
) (*journal.Verdict, error) {
	audit, err := pl.calls.Judge(ctx, scope, "audit", call.Call{
		Step: journal.StepAudit, Mode: backend.Consult, Space: pl.space, Place: workspace.Place{Files: pl.start.Base},
		Seat: prefer(auditor, func(staff roster.Staff) (roster.Pick, error) {
			planner := d.author
			if pick, err := pl.calls.Staff(nil).Orchestrator(); planner == "" && err == nil {
				// The user wrote this plan, but the orchestrator would revise it, so the auditor is picked as for
				// the orchestrator's plan.
				planner = pick.Member.Name
			}
			return staff.Auditor(planner)
		}),
		Brief: func(member string, continued bool) (workspace.Brief, error) {
			if continued && member == auditor {
				return pl.briefs.auditBrief(ctx, d.Plan, seen)
			}
			return pl.briefs.auditBrief(ctx, d.Plan, nil)
		},
	}, func(reply journal.Call) (journal.Event, error) {
		reading, err := verdict.Read(reply.Reply, "approve", "revise")
		if err != nil {
			return journal.Event{}, &call.Unclear{Why: err}
		}
		v := ledger.NewVerdict(reply, reading, pl.log.Job(journal.Planning).Findings)
		for i, f := range v.Findings {
			rejects := func(r plan.Response) bool { return !r.Accepted && mentions(r.Finding, f.ID) }
			if at := slices.IndexFunc(d.AuditResponse, rejects); at >= 0 && f.State == journal.Fixed {
				// The orchestrator rejected this finding and did not change the plan for it, so it is overridden,
				// not fixed.
				v.Findings[i].State, v.Findings[i].Why = journal.Overridden, d.AuditResponse[at].Reason
			}
		}
		v.Split, v.Tiers, v.TierWhy = reading.Split, map[string]string{}, map[string]string{}
		for id, advice := range reading.Tiers {
			for _, s := range d.Subtasks {
				if strings.EqualFold(s.ID, id) && s.Tier != advice.Tier {
					v.Tiers[s.ID], v.TierWhy[s.ID] = advice.Tier, advice.Why
				}
			}
		}
		return ledger.Event(v), nil
	})
	return audit.Verdict, err
}

// contested says what the auditor still objected to when the cycles ran out, and how the orchestrator answered.
func contested(audits int, last *journal.Verdict, p *plan.Plan) journal.Event {
	lines := []string{fmt.Sprintf("contested: going on after audit %d (max_audit_cycles); the last revision was not audited", audits)}
	for _, f := range last.Findings {
		if f.State != journal.Open {
			continue
		}
		answer := "not answered"
		for _, r := range p.AuditResponse {
			if mentions(r.Finding, f.ID) || strings.Contains(f.Text, r.Finding) {
				answer = map[bool]string{true: "accepted", false: "rejected"}[r.Accepted] + ": " + sanitize.Flat(r.Reason)
			}
		}
		lines = append(lines, fmt.Sprintf("%s %s (%s)", f.ID, sanitize.Flat(f.Text), answer))
	}
	return journal.Event{Type: journal.Contested, Text: strings.Join(lines, "\n")}
}

// tierAdvice collects the tiers that the auditor recommends, by subtask id. Each is adopted unless the orchestrator
// declines it with a reason.
type tierAdvice struct {
	wanted   map[string]string
	why      map[string]string
	declined map[string]bool
}

func (t tierAdvice) hear(answers []plan.Response) {
	for id, tier := range t.wanted {
		for _, a := range answers {
			text := a.Finding + " " + a.Reason
			aboutTier := mentions(text, "executor") || mentions(text, "tier") || mentions(a.Finding, tier)
			if !a.Accepted && a.Reason != "" && aboutTier && mentions(text, id) {
				t.declined[id] = true
			}
		}
	}
}

func (t tierAdvice) adopt(p *plan.Plan) journal.Event {
	adopted := *p
	adopted.Subtasks = slices.Clone(p.Subtasks)
	var changes []string
	for i, s := range adopted.Subtasks {
		if tier := t.wanted[s.ID]; tier != "" && tier != s.Tier && !t.declined[s.ID] {
			adopted.Subtasks[i].Tier = tier
			change := fmt.Sprintf("%s from %s to %s", s.ID, s.Tier, tier)
			if why := t.why[s.ID]; why != "" {
				change += " (" + sanitize.Flat(why) + ")"
			}
			changes = append(changes, change)
		}
	}
	event := journal.Event{Type: journal.Audited, Plan: &adopted}
	if len(changes) > 0 {
		event.Text = "the auditor's tiers are adopted: " + strings.Join(changes, ", ")
	}
	return event
}

func mentions(text, word string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' })
	return slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, word) })
}
