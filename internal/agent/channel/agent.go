package channel

import (
	"cmp"

	"agent-team/internal/agent/backend"
)

// bind gives a generic backend the channel's agent, or the channel the backend's. A conversation
// and a model's name mean nothing to another agent, so only a new conversation may have one.
func (c *Call) bind(b backend.Backend, state *State) (backend.Backend, error) {
	generic, ok := b.(backend.Generic)
	if !ok {
		return b, nil
	}
	agent := cmp.Or(generic.Agent(), state.Agent)
	if state.Agent != "" && state.Agent != agent {
		if !c.New {
			return b, backend.Errorf(backend.Refused, "channel %q belongs to the agent %q, not %q", c.Channel, state.Agent, agent).
				WithHint("use another channel, or start this one afresh with --new")
		}
		state.Model = ""
	}
	state.Agent = agent
	return generic.WithAgent(agent), nil
}
