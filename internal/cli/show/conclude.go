package show

import (
	"errors"
	"path/filepath"
	"strings"

	"agent-team/internal/cli/console"
	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/runstate"
	"agent-team/internal/view/report"
)

// Conclude prints where a run that has ended stands, and ends with its exit code.
func Conclude(out console.Console, state *runstate.State, asJSON bool) error {
	if state.Pipeline() != nil && !asJSON {
		concludePipeline(out, state)
	} else if state.Answer != "" && state.Result == nil && !asJSON {
		out.Print("%s\n", state.Answer) // alone on stdout, for a pipe
		out.Say("the answer is saved in %s", filepath.Join(state.Dir, "ANSWER.md"))
	} else if err := Status(out, state, asJSON); err != nil {
		return err
	}
	out.SayEach("hint", state.Hints)
	return fail.Exit(state.Exit)
}

// concludePipeline leaves stdout to the last result, for a pipe. Only a review that did not pass goes with it.
func concludePipeline(out console.Console, state *runstate.State) {
	status := report.StatusOf(state)
	objection := status.Objection
	status.Answer, status.Objection = nil, nil
	Standing(out.OnStderr(), status)
	if state.Answer == "" {
		return
	}
	out.Print("%s\n", state.Answer)
	if objection != nil && strings.TrimSpace(*objection) == state.Answer {
		out.Print("\nThis review did not pass.\n")
	} else if objection != nil {
		out.Print("\nThe review did not pass:\n%s\n", strings.TrimSpace(*objection))
	}
}

// NeedsPerson gives a Halt its exit code and hints.
func NeedsPerson(err error) error {
	if halt, ok := errors.AsType[*engine.Halt](err); ok {
		return &fail.Error{Err: halt, Code: fail.NeedsPerson, Hints: halt.Hints}
	}
	return err
}
