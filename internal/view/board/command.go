package board

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
)

// command spells the action out. What the page sent goes on stdin, after "--" or after a flag's "=", so it is never a flag.
func (a action) command(start journal.Start) (Command, error) {
	if lack := a.lack(); lack != "" {
		return Command{}, fail.Usage("%s", lack)
	}
	switch a.Name {
	case "stop", "apply", "undo":
		return line(a.Name, "--", a.Run), nil
	case "resume":
		return a.resume()
	case "partial":
		return line("apply", "--partial", "--", a.Run), nil
	case "reconcile":
		return line("apply", "--reconcile", "--detach", "--", a.Run), nil
	case "branch":
		return line(slices.Concat([]string{"apply"}, a.commitFlags(), []string{"--", a.Run})...), nil
	case "pr", "draft":
		draft := "--draft=" + strconv.FormatBool(a.Name == "draft")
		return line(slices.Concat([]string{"pr", draft}, a.commitFlags(), []string{"--", a.Run})...), nil
	case "mine":
		return line("retry", "--detach", "--mine", "--", a.Run, a.Subtask), nil
	case "accept":
		return line("accept", "--detach", "--reason="+a.Text, "--", a.Run, a.Subtask), nil
	case "replan":
		return Command{Args: []string{"replan", "--detach", "--file=-", "--", a.Run}, Stdin: a.Text}, nil
	case "diff":
		return line(append([]string{"diff", "--json", "--"}, a.target()...)...), nil
	case "retry":
		return line("retry", "--detach", "--member="+a.Member, "--note="+a.Text, "--", a.Run, a.Subtask), nil
	case "note":
		return line(append(append([]string{"tell", "--"}, a.target()...), a.Text)...), nil
	case "approve":
		if a.Plan != "" {
			return a.edit(a.Plan)
		}
		return a.reply(a.Name), nil
	case "cancel":
		return a.reply(a.Name), nil
	case "revise":
		return a.reply("revise " + a.Text), nil
	case "edit":
		return a.edit(a.Text)
	case "start", "follow":
		return a.start(), nil
	case "fix":
		return reviewAndFix(start.Review)
	case "check":
		return line("roster", "check"), nil
	default:
		return Command{}, fail.Usage("there is no action %q", a.Name)
	}
}

// lack says, in the page's words, what the user has yet to type.
func (a action) lack() string {
	needsText := map[string]string{
		"start": "type a task first", "follow": "say what should change, or comment on a line", "note": "type a note first",
		"revise": "there is no text to send", "replan": "say what should change in the plan", "accept": "give your reason",
	}
	switch {
	case a.Name == "branch" && strings.TrimSpace(a.Branch) == "":
		return "give the branch a name"
	case strings.TrimSpace(a.Text) == "":
		return needsText[a.Name]
	default:
		return ""
	}
}

func (a action) edit(text string) (Command, error) {
	if !plan.Begins(text) { // it would be read as a note to the planner
		return Command{}, fail.Usage("a plan is a JSON object, and begins with { or a comment")
	}
	if _, _, err := plan.ParseWhole(text, math.MaxInt); err != nil { // the run checks it again, with its own limits
		return Command{}, fail.Usage("the edited plan is not valid: %w", err)
	}
	return a.reply(text), nil
}

func (a action) resume() (Command, error) {
	args := []string{"resume", "--detach"}
	if a.Budget != "" {
		usd, err := strconv.ParseFloat(strings.TrimPrefix(a.Budget, "$"), 64)
		if err != nil || !(usd > 0) || math.IsInf(usd, 0) {
			return Command{}, fail.Usage("the budget must be a number of dollars above 0, such as 7.50")
		}
		args = append(args, fmt.Sprint("--budget=", usd))
	}
	if a.MaxCalls != "" {
		calls, err := strconv.Atoi(a.MaxCalls)
		if err != nil || calls < 1 {
			return Command{}, fail.Usage("the calls must be a whole number above 0")
		}
		args = append(args, fmt.Sprint("--max-calls=", calls))
	}
	if a.MaxTime != "" {
		if limit, err := roster.ParseDuration(a.MaxTime); err != nil || limit <= 0 {
			return Command{}, fail.Usage("the time must be such as 90s, 45m or 2h")
		}
		args = append(args, "--max-time="+a.MaxTime)
	}
	return line(append(args, "--", a.Run)...), nil
}

// reviewAndFix repeats the review's command with --fix. Uncommitted changes are taken as they are now.
func reviewAndFix(r *journal.Review) (Command, error) {
	if r == nil {
		return Command{}, fail.Usage("only a review has findings to fix")
	}
	args := []string{"review", "--fix", "--detach", "--json"}
	args = append(args, fmt.Sprint("--reviewers=", r.Reviewers), fmt.Sprint("--gates=", r.Gates))
	for _, change := range r.Assigned {
		args = append(args, "--assign="+change)
	}
	if !r.Uncommitted {
		args = append(args, fmt.Sprintf("%.12s..%.12s", r.From.Commit, r.To.Commit))
	}
	return line(args...), nil
}

func (a action) commitFlags() (flags []string) {
	if a.Branch != "" {
		flags = append(flags, "--branch="+a.Branch)
	}
	if a.Text != "" {
		flags = append(flags, "--message="+a.Text)
	}
	return flags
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
	if a.Name == "follow" {
		args = append(args, "--after="+a.Run)
	}
	for _, id := range a.Squads {
		args = append(args, "--squad="+id)
	}
	return Command{Args: args, Stdin: a.Text}
}
