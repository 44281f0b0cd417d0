// Package external calls any command that has the wrapper interface.
//
// No shell is involved: each word of the command stays one argument, whatever fills its placeholders.
package external

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

// MaxPrompt is the longest prompt, in bytes. It travels as an argument, so the bulk belongs in Call.Files.
const MaxPrompt = 32<<10 - 1

// Command is a member's two command lines, split into words that may hold placeholders.
type Command struct {
	Consult, Worker []string
	Terminal        bool // run it on a pseudo-terminal, and take the text that it leaves there
}

// Call is one call. The command keeps its own conversations, so Request.Session is not used.
type Call struct {
	backend.Request
	Channel, Task string
	Files         []string // absolute paths to attach
	Flags         []string // more of the wrapper interface's flags, which go where the attachments do
}

// Words is the command line for the mode, or nil when the member has none.
func (c Command) Words(mode backend.Mode) []string {
	if mode == backend.Worker {
		return c.Worker
	}
	return c.Consult
}

// Ask makes one call. A failure is a *backend.Error.
func (c Command) Ask(ctx context.Context, call Call) (backend.Reply, error) {
	if err := call.Validate(MaxPrompt); err != nil {
		return backend.Reply{}, err
	}
	words := c.Words(call.Mode)
	if len(words) == 0 {
		return backend.Reply{}, backend.Errorf(backend.Refused, "the member has no %s command", call.Mode)
	}
	if strings.Contains(call.Prompt, "\x00") {
		return backend.Reply{}, backend.Errorf(backend.Refused, "the prompt has a NUL byte, which no argument can hold")
	}
	program, err := find(words[0], call.Env)
	if err != nil {
		return backend.Reply{}, err
	}

	args, stdin := call.arguments(words[1:])
	running, end := context.WithCancel(ctx)
	defer end()
	stdout, stderr := output{Tail: proc.Tail{Limit: backend.MaxReply}, text: c.text, end: end}, proc.Tail{Limit: backend.MaxStderr}
	command := call.Located().Command(append([]string{program}, args...))
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	command.Terminal = c.Terminal
	exit, err := command.Run(running)
	if stdout.settled() && (exit.TimedOut || err != nil && running.Err() != nil) {
		exit, err = proc.Exit{}, nil // it had only its exit left to do
	}

	name := filepath.Base(program)
	if stdout.Total() > backend.MaxReply {
		return backend.Reply{}, backend.Errorf(backend.Failed, "the reply of %s reached %d bytes, and the limit is %d", name, stdout.Total(), backend.MaxReply)
	}
	result, _ := read(c.text(&stdout.Tail))
	if ended := backend.Ended(ctx, name, call.Request, exit, err); ended != nil {
		return backend.Reply{}, ended
	}
	if exit.Code != 0 || result.IsError {
		said := cmp.Or(strings.TrimSpace(c.text(&stderr)), result.Result[:min(len(result.Result), backend.MaxStderr)])
		failure := backend.Exited(classOf(exit.Code, result), name, exit.Code, said)
		failure.RetryAt, result.IsError = result.RetryAt, true
		return result.Reply(), failure
	}
	return result.Reply(), backend.CheckReply(name, result.Result)
}

func (c Command) text(output *proc.Tail) string {
	if c.Terminal {
		return onScreen(output.String())
	}
	return output.String()
}

// Check reports a *backend.Error of class NotInstalled when a command's program is missing.
func (c Command) Check(env []string) error {
	for _, words := range [][]string{c.Consult, c.Worker} {
		if len(words) > 0 {
			if _, err := find(words[0], env); err != nil {
				return err
			}
		}
	}
	return nil
}

// find never looks in the call's directory, where a model may have written.
func find(name string, env []string) (string, error) {
	program, err := proc.Find(name, "", env)
	if err != nil {
		return "", backend.Errorf(backend.NotInstalled, "%s is not installed, or not executable", name).
			WithHint("install it, or correct the member's invoke in team.json")
	}
	return program, nil
}

// arguments fills the placeholders and adds the attachments. Without a word for the prompt, it goes on stdin.
func (c Call) arguments(words []string) (args []string, stdin string) {
	prompt := c.Prompt
	if strings.HasPrefix(prompt, "-") {
		prompt = " " + prompt // or it would be read as a flag
	}
	// A Replacer makes one pass, so a placeholder inside a value stays text.
	fill := strings.NewReplacer("<channel>", c.Channel, "<dir>", c.Dir, "<model>", c.Model, "<task>", c.Task, "<prompt>", prompt, "<spec>", prompt)
	for _, word := range words {
		args = append(args, fill.Replace(word))
	}
	at := slices.IndexFunc(words, func(word string) bool {
		return strings.Contains(word, "<prompt>") || strings.Contains(word, "<spec>")
	})
	if at < 0 {
		at, stdin = len(words), c.Prompt
	}
	if end := slices.Index(words[:at], "--"); end >= 0 && end == at-1 {
		at = end // after "--" a flag would be part of the prompt
	}
	flags := slices.Clone(c.Flags)
	for _, file := range c.Files {
		flags = append(flags, "-f", file)
	}
	return slices.Insert(args, at, flags...), stdin
}
