package workflow

import (
	"agent-team/internal/engine"
	"agent-team/internal/github"
)

// fromOutsider reports whether the run may act on the words of somebody who cannot write to the repository.
// A run that follows or fixes another is told what that one was asked and what it found.
func fromOutsider(order engine.Order, env []string) bool {
	return order.Options.FromOutsider || github.InAction(env) ||
		order.After != nil && order.After.Start.Options.FromOutsider ||
		order.Asked != nil && order.Asked.Options.FromOutsider
}
