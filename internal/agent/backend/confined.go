package backend

import (
	"errors"
	"os"

	"agent-team/internal/confine"
)

// Stateful is a Backend whose agent keeps files that it must be able to write when it is confined.
type Stateful interface {
	// State lists its conversations and its login, and none of its settings or hooks.
	State(env []string) []confine.Place
	// Access says what it must be given of the secrets that a policy keeps.
	Access(req Request) Access
}

// WithState returns the request with the agent's own files in its policy, if it has one.
func (r Request) WithState(agent Stateful) Request {
	if r.Confine != nil {
		r.Confine = r.Confine.WithState(agent.State(r.Env)...)
	}
	return r
}

// Policy completes Confine, which must be set: the directory is a worker's to write, and never a consult's.
func (r Request) Policy() *confine.Policy {
	if r.Mode == Worker {
		return r.Confine.WorkIn(r.Dir)
	}
	return r.Confine.Protect(r.Dir)
}

// Confined reports whether the agent will be confined: by this call, or because its caller is. No sandbox of its own can start then.
func (r Request) Confined() bool { return r.Confine.Enforced() || confine.Inside(r.Env) }

// CheckPlace refuses a call that may not be made in its directory, or cannot be confined as asked.
func (r Request) CheckPlace() error {
	if info, err := os.Stat(r.Dir); err != nil || !info.IsDir() {
		return Errorf(Refused, "%q is not a directory", r.Dir)
	}
	if r.Mode == Worker {
		if err := r.NoWork.Check(r.Dir); err != nil {
			return Errorf(Refused, "%v", err).WithHint("name a project's folder with --cwd, or leave out --work")
		}
	}
	if r.Confine.Enforced() {
		if err := confine.Available(); err != nil {
			return Errorf(Refused, "the call cannot be confined: %v", err)
		}
	}
	return nil
}

// Explain gives the failure of a confined call a hint, when it looks like a denied write.
func (r Request) Explain(err error) error {
	if e, ok := errors.AsType[*Error](err); ok && r.Confine.Enforced() && e.Class == Failed && e.Hint == "" && confine.Denial(e.Message) != "" {
		e.Hint = confine.HintFor(e.Message)
	}
	return err
}
