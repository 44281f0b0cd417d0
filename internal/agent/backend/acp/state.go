package acp

import (
	"cmp"
	"slices"

	"agent-team/internal/confine"
	"agent-team/internal/proc"
)

// State implements backend.Stateful. An agent that is not known here gets only what the user lists as writable.
func (b Backend) State(env []string) []confine.Place {
	argv, err := b.command(env)
	if err != nil || profileOf(argv).state == nil {
		return nil
	}
	return profileOf(argv).state(env)
}

// openCodeState grants no file in the folder of its config and plugins, which must exist all the same.
func openCodeState(env []string) []confine.Place {
	config := confine.Place{Path: cmp.Or(proc.Getenv(env, "XDG_CONFIG_HOME"), "~/.config") + "/opencode", Make: true, ReadOnly: true}
	return slices.Concat([]confine.Place{config},
		confine.OnlyForCLI(confine.StateIn(cmp.Or(proc.Getenv(env, "XDG_DATA_HOME"), "~/.local/share"), "opencode/")),
		confine.StateIn(cmp.Or(proc.Getenv(env, "XDG_STATE_HOME"), "~/.local/state"), "opencode/"))
}
