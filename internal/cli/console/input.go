package console

import (
	"os"
	"os/signal"
	"strings"
	"syscall"

	"agent-team/internal/fail"
	"agent-team/internal/plan"
	"agent-team/internal/sanitize"
)

// TextArgument is text given as words or in a file, but not both ways.
func (c Console) TextArgument(what string, words []string, file string, limit int64) (string, error) {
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
		text, err = c.ReadText(file, limit)
		if err != nil {
			return "", err
		}
	}
	return strings.TrimSpace(text), nil
}

// ReadText reads a file that a person wrote, or stdin for "-".
func (c Console) ReadText(name string, limit int64) (string, error) {
	source := c.Stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return "", fail.Usage("%w", err)
		}
		defer file.Close()
		source = file
	}
	text, err := sanitize.Read(source, limit)
	if err != nil {
		return "", fail.Usage("%s: %w", name, err)
	}
	return text, nil
}

// ReadPlan reads a plan that a person wrote.
func (c Console) ReadPlan(name string, maxSubtasks int) (*plan.Plan, error) {
	text, err := c.ReadText(name, plan.MaxBytes)
	if err != nil {
		return nil, err
	}
	p, warnings, err := plan.ParseWhole(text, maxSubtasks)
	if err != nil {
		return nil, fail.Usage("%s is not a valid plan: %w", name, err)
	}
	for _, warning := range warnings {
		c.Say("warning: %s: %s", name, warning)
	}
	return p, nil
}

// ReleaseSignals lets Ctrl-C end the process again, before a wait on stdin with nothing to clean up.
func ReleaseSignals() { signal.Reset(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP) }
