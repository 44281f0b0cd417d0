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

// TextArgument is the words and then each file, with an empty line between them. The word or the file - is stdin.
func (c Console) TextArgument(what string, words, files []string, limit int64) (string, error) {
	parts := []string{strings.Join(words, " ")}
	if parts[0] == "-" {
		parts, files = nil, append([]string{"-"}, files...)
	}
	for _, file := range files {
		text, err := c.ReadText(file, limit)
		if err != nil {
			return "", err
		}
		if strings.TrimSpace(text) == "" && file != "-" && len(words)+len(files) > 1 {
			c.Say("warning: %s is empty", file)
		}
		parts = append(parts, text)
	}
	var text string
	for _, part := range parts {
		text = strings.TrimSpace(text + "\n\n" + strings.TrimSpace(part))
	}
	if int64(len(text)) > limit {
		return "", fail.Usage("the %s is larger than the limit of %d KB", what, limit>>10)
	}
	return text, nil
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
