package cli

import (
	"os"
	"os/signal"
	"strings"
	"syscall"

	"agent-team/internal/fail"
	"agent-team/internal/plain"
	"agent-team/internal/plan"
)

// textArgument is text given as words or in a file, but not both ways.
func (a *app) textArgument(what string, words []string, file string, limit int64) (string, error) {
	text := strings.Join(words, " ")
	if int64(len(text)) > limit {
		return "", fail.Usage("the %s is larger than the limit of %d KB", what, limit>>10)
	}
	if text == "-" && file == "" {
		text, file = "", "-"
	}
	if file != "" {
		if text != "" {
			return "", fail.Usage("give the %s as words or with -f, not both", what)
		}
		var err error
		if text, err = a.readText(file, limit); err != nil {
			return "", err
		}
	}
	return strings.TrimSpace(text), nil
}

// readText reads a file that a person wrote, or stdin for "-".
func (a *app) readText(name string, limit int64) (string, error) {
	source := a.stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return "", fail.Usage("%w", err)
		}
		defer file.Close()
		source = file
	}
	text, err := plain.Read(source, limit)
	if err != nil {
		return "", fail.Usage("%s: %w", name, err)
	}
	return text, nil
}

func (a *app) readPlan(name string, maxSubtasks int) (*plan.Plan, error) {
	text, err := a.readText(name, plan.MaxBytes)
	if err != nil {
		return nil, err
	}
	p, warnings, err := plan.ParseWhole(text, maxSubtasks)
	if err != nil {
		return nil, fail.Usage("%s is not a valid plan: %w", name, err)
	}
	for _, warning := range warnings {
		a.say("warning: %s: %s", name, warning)
	}
	return p, nil
}

// releaseSignals lets Ctrl-C end the process again,
// for a command that is about to wait on stdin with nothing to clean up.
func releaseSignals() { signal.Reset(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP) }

// nameList reads names that are given as words, with commas, or both.
func nameList(args []string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(args, " "), ",", " "))
}
