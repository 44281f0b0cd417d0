package launch

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"agent-team/internal/cli/console"
	"agent-team/internal/cli/show"
	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/proc"
	"agent-team/internal/sanitize"
	"agent-team/internal/store"
)

// attend puts each request for the user to them on the terminal. Without one it says how to answer from another shell.
func (l Launcher) attend(ctx context.Context, r *engine.Run) {
	input, seen := bufio.NewReader(l.io.Stdin), ""
	for ctx.Err() == nil {
		call := engine.Look(r.Journal, show.PersonRequest)
		if call == nil || call.Request.ID == seen {
			select {
			case <-ctx.Done():
			case <-time.After(100 * time.Millisecond):
			}
			continue
		}
		seen = call.Request.ID
		restore := l.io.Screen.Hide()
		if !console.IsTerminal(l.io.Stdin) || !console.IsTerminal(l.io.Stderr) {
			fmt.Fprint(l.io.Stderr, show.Request(r.Run, call))
			restore()
			continue
		}
		if brief, err := os.ReadFile(call.Request.Brief); err == nil {
			// What comes before the first heading is for those who answer by command.
			_, documents, _ := strings.Cut(string(brief), "\n# ")
			fmt.Fprintf(l.io.Stderr, "\n# %s\n", sanitize.Text(documents))
		}
		for ctx.Err() == nil && engine.Look(r.Journal, show.PersonRequest) == call {
			text, err := l.askOnTerminal(ctx, r, call, input)
			if err == nil && text != "" {
				err = engine.Send(ctx, r.Dir, engine.Message{Kind: engine.Reply, Request: seen, Text: text})
			}
			if ctx.Err() == nil {
				fail.Report(l.io.Stderr, "team", err)
			}
		}
		restore()
	}
}

// askOnTerminal returns the user's answer as the text of a reply, or "" to be asked again.
func (l Launcher) askOnTerminal(
	ctx context.Context, r *engine.Run, call *journal.Call, input *bufio.Reader,
) (string, error) {
	prompts := map[journal.Step]string{
		journal.StepQuestions: "your answer (or cancel): ",
		journal.StepConfirm:   "approve or cancel? ",
	}
	if prompt, asTyped := prompts[call.Step]; asTyped {
		if answer, ok := l.readLine(ctx, input, prompt); ok {
			return answer, nil
		}
		return "cancel", context.Cause(ctx)
	}
	choice, ok := l.readLine(ctx, input, "[a]pprove, [e]dit, [s]end back with a note, or [c]ancel? ")
	choice = strings.ToLower(choice)
	switch {
	case !ok || choice == "c" || choice == "cancel":
		return "cancel", context.Cause(ctx)
	case choice == "a" || choice == "approve":
		return "approve", nil
	case choice == "s" || choice == "send":
		note, _ := l.readLine(ctx, input, "note: ")
		return "revise " + note, nil
	case choice == "e" || choice == "edit":
		return l.editPlan(ctx, r, call.Request.ReplyFile)
	default:
		return "", nil
	}
}

// editPlan keeps the user's copy, so that a refused edit is still there to mend.
func (l Launcher) editPlan(ctx context.Context, r *engine.Run, replyFile string) (string, error) {
	file := replyFile + ".json"
	if _, err := os.Stat(file); err != nil {
		data, err := os.ReadFile(r.Path("plan.json"))
		if err == nil {
			err = store.Write(file, data)
		}
		if err != nil {
			return "", err
		}
	}
	editor := cmp.Or(proc.Getenv(l.place.Env, "VISUAL"), proc.Getenv(l.place.Env, "EDITOR"), "vi")
	if err := proc.Edit(ctx, editor, file, l.place.Env); err != nil {
		return "", fmt.Errorf("%s: %w", editor, err)
	}
	text, err := l.io.ReadText(file, plan.MaxBytes)
	if err != nil {
		return "", err
	}
	if _, _, err := plan.ParseWhole(text, r.Roster.Rules.MaxSubtasks); err != nil { // the run gives the warnings
		return "", fail.Usage("%s is not a valid plan: %w", file, err)
	}
	return text, nil
}

// readLine reads nothing but when it is asked to, so that an editor has the terminal to itself.
func (l Launcher) readLine(ctx context.Context, input *bufio.Reader, prompt string) (string, bool) {
	fmt.Fprint(l.io.Stderr, prompt)
	lines := make(chan string, 1)
	go func() {
		defer close(lines)
		if line, err := input.ReadString('\n'); err == nil {
			lines <- strings.TrimSpace(line)
		}
	}()
	select {
	case <-ctx.Done():
		return "", false
	case line, ok := <-lines:
		return line, ok
	}
}
