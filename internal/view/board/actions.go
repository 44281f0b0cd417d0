package board

import (
	"context"
	"net/http"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/history"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
)

// Command is a team command line, given in Dir.
type Command struct {
	Dir   string
	Args  []string
	Stdin string
}

// Output is how a Command ended.
type Output struct {
	Exit   int    `json:"exit"`
	Stdout string `json:"stdout"`
	Stderr string `json:"stderr"`
}

// action is all that the page can ask for. Each name reads only the fields that it needs.
type action struct {
	Name    string `json:"name"`
	Run     string `json:"run"`
	Subtask string `json:"subtask"`
	Request string `json:"request"`
	Member  string `json:"member"`
	Text    string `json:"text"`

	Pipeline string `json:"pipeline"`
	Approve  bool   `json:"approve"`
	Quick    bool   `json:"quick"`
	NoApply  bool   `json:"no_apply"`
}

func (b *Board) act(ctx context.Context, r *http.Request) (Output, error) {
	a, err := decode[action](r)
	if err != nil {
		return Output{}, err
	}
	command, err := a.command()
	if err == nil {
		command.Dir, err = b.projectOf(a)
	}
	if err != nil {
		return Output{}, err
	}
	b.acting.RLock()
	defer b.acting.RUnlock()
	return b.config.Team(ctx, command), nil
}

// projectOf insists on a run's id, which a command would take to mean the latest when it is missing.
func (b *Board) projectOf(a action) (string, error) {
	if a.Name == "start" || a.Name == "check" {
		return b.config.Sources.Root, nil
	}
	dir, err := history.Find(b.config.Sources.Home, a.Run)
	if err != nil {
		return "", err
	}
	start, err := journal.ReadStart(dir)
	return start.Project, err
}

// command spells the action out. What the page sent goes on stdin, after "--" or after a flag's "=", so it is never a flag.
func (a action) command() (Command, error) {
	switch a.Name {
	case "stop", "apply", "undo":
		return line(a.Name, "--", a.Run), nil
	case "resume":
		return line("resume", "--detach", "--", a.Run), nil
	case "diff":
		return line(append([]string{"diff", "--json", "--"}, a.target()...)...), nil
	case "retry":
		return line("retry", "--detach", "--member="+a.Member, "--note="+a.Text, "--", a.Run, a.Subtask), nil
	case "note":
		return line(append(append([]string{"tell", "--"}, a.target()...), a.Text)...), nil
	case "approve", "cancel":
		return a.reply(a.Name), nil
	case "revise":
		if strings.TrimSpace(a.Text) == "" {
			return Command{}, fail.Usage("there is no text to send")
		}
		return a.reply("revise " + a.Text), nil
	case "edit":
		if !plan.Begins(a.Text) { // it would be read as a note to the planner
			return Command{}, fail.Usage("a plan is a JSON object, and begins with { or a comment")
		}
		return a.reply(a.Text), nil
	case "start":
		return a.start(), nil
	case "check":
		return line("roster", "check"), nil
	default:
		return Command{}, fail.Usage("there is no action %q", a.Name)
	}
}

func line(args ...string) Command { return Command{Args: args} }

func (a action) target() []string {
	if a.Subtask == "" {
		return []string{a.Run}
	}
	return []string{a.Run, a.Subtask}
}

func (a action) reply(text string) Command {
	return Command{Args: []string{"reply", "--file=-", "--", a.Run, a.Request}, Stdin: text}
}

func (a action) start() Command {
	args := []string{"run", "--detach", "--json", "--file=-"}
	if a.Approve {
		args = append(args, "--approve")
	}
	if a.Quick {
		args = append(args, "--quick")
	}
	if a.NoApply {
		args = append(args, "--no-apply")
	}
	if a.Pipeline != "" {
		args = append(args, "--pipeline="+a.Pipeline)
	}
	return Command{Args: args, Stdin: a.Text}
}
