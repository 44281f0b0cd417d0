package doctor

import (
	"context"

	"agent-team/internal/agent"
	"agent-team/internal/agent/backend"
)

// billing finds nothing unless a key hides a login.
func (e exam) billing(context.Context) []Finding { return e.notesOn(backend.Billing) }

// sandbox finds nothing unless a CLI's own sandbox is on.
func (e exam) sandbox(context.Context) []Finding {
	findings := e.notesOn(backend.Sandbox)
	if backend.InHostSandbox(e.Env) {
		const lacks = "%s, where it has neither the logins nor the network, and cannot keep a run"
		return append(findings, found(Problem, lacks, backend.HostSandboxCause).fix(backend.HostSandboxHint))
	}
	if e.Places.Sandboxed(e.Env, e.Dir) {
		findings = append(findings, found(Note, "Claude Code runs its commands in a sandbox, where /team cannot work").fix("team setup permissions"))
	}
	return findings
}

func (e exam) notesOn(topic backend.Topic) (findings []Finding) {
	if e.Roster == nil {
		return nil
	}
	for _, note := range agent.Notes(e.Roster, e.Env, e.Dir) {
		if note.Topic == topic {
			findings = append(findings, Finding{Members: note.Members, Status: Note, Text: note.Text, Fixes: []string{note.Fix}})
		}
	}
	return findings
}
