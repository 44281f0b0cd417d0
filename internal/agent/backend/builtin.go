package backend

// Builtin is a Backend that is compiled in. It drives one installed program, and has an about.json beside its code.
type Builtin interface {
	Backend
	Stateful
	// Locate returns the program's path without starting it, or an *Error of class NotInstalled.
	Locate(env []string) (string, error)
}

// Generic is a Builtin that drives whichever agent it is given. A channel keeps to the agent that it began with.
type Generic interface {
	// Agent is the command line that starts the agent, or "" when none is given yet.
	Agent() string
	// WithAgent returns the backend for another agent.
	WithAgent(command string) Builtin
}
