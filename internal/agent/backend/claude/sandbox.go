package claude

import (
	"agent-team/internal/agent/backend"
)

// confinesShell reports whether the call has a shell that we confine. The CLI's own sandbox cannot start there.
func confinesShell(req backend.Request) bool {
	return req.Mode == backend.Worker && req.Confined()
}

// dropSandbox turns the CLI's sandbox off where it would fail every command.
func (c *call) dropSandbox() *backend.Error {
	if !confinesShell(c.Request) {
		return nil
	}
	if note, stays := c.settings.managedSandbox(); stays {
		return backend.Errorf(backend.Refused, "%s", note.Text).WithHint("%s", note.Fix)
	}
	c.overlay.Sandbox.Enabled = new(false)
	return nil
}

// managedSandbox is the note for a sandbox that an administrator has turned on, if there is one.
func (s settings) managedSandbox() (note backend.Note, on bool) {
	note = backend.SandboxOff("claude", "")
	note.Text = s.sandbox.file.path + " turns on claude's own sandbox, which cannot start while team confines a worker"
	return note, s.sandbox.value == "true" && s.sandbox.file.scope == managedScope
}

func (s settings) sandboxNotes(req backend.Request) []backend.Note {
	if !confinesShell(req) || s.sandbox.value != "true" {
		return nil
	}
	if note, stays := s.managedSandbox(); stays {
		return []backend.Note{note}
	}
	return []backend.Note{backend.SandboxOff("claude", backend.LimitsKept)}
}
