package backend

// Generic is a Backend that drives whichever agent it is given. A channel keeps to the agent that it began with.
type Generic interface {
	// Agent is the command line that starts the agent, or "" when none is given yet.
	Agent() string
	// WithAgent returns the backend for another agent.
	WithAgent(command string) Backend
}
