package board

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/history"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/sanitize"
	"agent-team/internal/store"
)

// Command is a team command line, given in Dir.
type Command struct {
	Dir   string
	Args  []string
	Stdin string
}

// Output is how a Command ended. Whoever runs it sets Err, Stdout and Stderr, and the board adds the rest.
type Output struct {
	Err error `json:"-"`

	Exit   int    `json:"exit"`
	Stdout string `json:"stdout"`
	Stderr string `json:"stderr"`

	// These are Err and Stderr, sorted for the page.
	Message  string   `json:"message"`
	Warnings []string `json:"warnings"`
	Hints    []hint   `json:"hints"`
}

// action is all that the page can ask for. Each name reads only the fields that it needs.
type action struct {
	Name    string `json:"name"`
	Run     string `json:"run"`
	Subtask string `json:"subtask"`
	Request string `json:"request"`
	Member  string `json:"member"`
	Text    string `json:"text"`

	Comments []comment `json:"comments"` // they add to Text
	Plan     string    `json:"plan"`     // the user's edit of a plan that they approve or send back

	Budget   string `json:"budget"`
	MaxCalls string `json:"max_calls"`
	MaxTime  string `json:"max_time"`
	Branch   string `json:"branch"`

	Pipeline    string       `json:"pipeline"`
	Approve     bool         `json:"approve"`
	Quick       bool         `json:"quick"`
	NoApply     bool         `json:"no_apply"`
	Squads      []string     `json:"squads"`
	Attachments []attachment `json:"attachments"`
}

// comment is the user's remark on a line of a change, or on a whole file.
type comment struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Removed bool   `json:"removed"` // the change removes the line, and Line is its number from before
	Code    string `json:"code"`
	Text    string `json:"text"`
}

// Gist is the beginning of the comment, for the title of the task that it becomes.
func (c comment) Gist() string { return sanitize.Line(render.Title(c.Text), 70) }

func (b *Board) act(ctx context.Context, r *http.Request) (Output, error) {
	a, err := decode[action](r)
	if err != nil {
		return Output{}, err
	}
	a.Text = strings.TrimSpace(a.Text)
	if len(a.Comments) > 0 || a.Plan != "" && a.Name == "revise" {
		a.Text, err = render.Text("from-board", a)
		if err != nil {
			return Output{}, err
		}
	}
	dir, start, err := b.runOf(a)
	if err != nil {
		return Output{}, err
	}
	command, err := a.command(start)
	if err != nil {
		return Output{}, err
	}
	command.Dir = start.Project
	b.acting.RLock()
	defer b.acting.RUnlock()
	attached, discard, err := saveAttachments(a.Attachments)
	if err != nil {
		return Output{}, err
	}
	defer discard()
	command.Args = slices.Insert(command.Args, 1, attached...)
	var output Output
	if a.Name == "approve" && a.Text != "" {
		// No command takes both, and two commands could send the note with an approval that is then refused.
		reply := engine.Message{Kind: engine.Reply, Request: a.Request, Text: command.Stdin, Note: a.Text}
		output.Err = engine.Send(ctx, dir, reply)
	} else {
		output = b.config.Team(ctx, command)
	}
	output.explain()
	return output, nil
}

// runOf returns the folder and the start of the action's run. An action on no run gets only the board's project.
// It insists on a run's id, which a command would take to mean the latest when it is missing.
func (b *Board) runOf(a action) (dir string, start journal.Start, err error) {
	if a.Name == "start" || a.Name == "check" {
		return "", journal.Start{Project: b.config.Sources.Root}, nil
	}
	dir, err = history.Find(b.config.Sources.Home, a.Run)
	if err == nil {
		start, err = journal.ReadStart(dir)
	}
	return dir, start, err
}

// attachment is a file that the user has chosen in the browser.
type attachment struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

// saveAttachments writes the files where a command can read them, and returns the flags that name them.
func saveAttachments(files []attachment) (flags []string, discard func(), err error) {
	if len(files) == 0 {
		return nil, func() {}, nil
	}
	dir, err := os.MkdirTemp("", "team-attach-")
	if err != nil {
		return nil, nil, err
	}
	discard = func() { _ = os.RemoveAll(dir) }
	for i, file := range files {
		path := filepath.Join(dir, strconv.Itoa(i), filepath.Base("/"+file.Name)) // a folder each, since names may repeat
		if err := store.Write(path, file.Data); err != nil {
			discard()
			return nil, nil, fail.Usage("attach %q: %w", file.Name, err)
		}
		flags = append(flags, "--attach="+path)
	}
	return flags, discard, nil
}
