package plan

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"agent-team/internal/sanitize"
)

const titleWidth = 60

// decoder notes what is wrong and goes on, so that an author hears of every problem at once.
type decoder struct {
	before             *Plan // the one that is revised, if any
	problems, warnings Problems
}

func (d *decoder) plan(root hujson.Value) *Plan {
	o := d.object(root, "the plan",
		"summary", "integration_test", "subtasks", "keep", "questions", "squads", "contract", "audit_response")
	p := &Plan{Summary: o.text("summary"), IntegrationTest: o.command("integration_test")}
	p.Questions = o.texts("questions")
	keep := o.texts("keep")
	if len(p.Questions) == 0 && len(keep) == 0 {
		o.require("subtasks", "a list of at least one subtask, each with an id, a goal and acceptance criteria")
	}
	for i, v := range o.objects("subtasks") {
		p.Subtasks = append(p.Subtasks, d.subtask(v, i+1))
	}
	for i, v := range o.objects("squads") {
		s := d.object(v, fmt.Sprintf("squad %d", i+1), "id", "charter", "owns", "acceptance")
		p.Squads = append(p.Squads, Proposal{s.text("id"), s.text("charter"), s.texts("owns"), s.command("acceptance")})
	}
	for i, v := range o.objects("contract") {
		c := d.object(v, fmt.Sprintf("contract clause %d", i+1), "name", "spec", "provider", "consumers")
		clause := Clause{c.text("name"), c.text("spec"), c.text("provider"), c.texts("consumers")}
		p.Contract = append(p.Contract, clause)
	}
	for i, v := range o.objects("audit_response") {
		r := d.object(v, fmt.Sprintf("audit response %d", i+1), "finding", "accepted", "reason")
		p.AuditResponse = append(p.AuditResponse, Response{r.text("finding"), r.truth("accepted"), r.text("reason")})
	}
	if len(keep) > 0 {
		p.keep(d.before, keep, &d.problems)
	}
	return p
}

func (d *decoder) subtask(v hujson.Value, number int) Subtask {
	where := fmt.Sprintf("subtask %d", number)
	if id := v.Find("/id"); id != nil {
		if name, _ := scalar(*id); name != "" {
			where += fmt.Sprintf(" (%q)", sanitize.Line(name, MaxIDLength))
		}
	}
	o := d.object(v, where,
		"id", "title", "kind", "tier", "goal", "constraints", "acceptance", "test", "files", "depends_on", "squad")
	o.require("id", `a short name such as "api"`)
	o.require("goal", "what this subtask must achieve")
	o.require("acceptance", "a list of at least one criterion that a verifier can check")
	s := Subtask{
		ID:          o.text("id"),
		Title:       o.text("title"),
		Kind:        strings.ToLower(o.text("kind")),
		Tier:        cmp.Or(strings.ToLower(o.text("tier")), Default),
		Goal:        o.text("goal"),
		Constraints: o.texts("constraints"),
		Acceptance:  o.texts("acceptance"),
		Test:        o.command("test"),
		Files:       o.texts("files"),
		DependsOn:   o.texts("depends_on"),
		Squad:       o.text("squad"),
	}
	if s.Title == "" {
		start, _, _ := strings.Cut(s.Goal, "\n")
		s.Title = sanitize.Line(start, titleWidth)
	}
	if s.ID != "" && !safeID(s.ID) {
		o.problem(`the id must be letters, digits, "-" and "_", start with a letter or digit, `+
			"and have at most %d characters", MaxIDLength)
	}
	if s.Tier != Hard && s.Tier != Default && s.Tier != Trivial {
		o.problem(`"tier" must be %q, %q or %q, not %q`, Hard, Default, Trivial, s.Tier)
	}
	if s.Kind != "" && s.Kind != Question {
		o.problem(`"kind" must be %q, or left out for a subtask that changes files, not %q`, Question, s.Kind)
	}
	return s
}

func safeID(id string) bool {
	for i, c := range id {
		alphanumeric := c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9'
		if !alphanumeric && (i == 0 || c != '-' && c != '_') {
			return false
		}
	}
	return id != "" && len(id) <= MaxIDLength
}
