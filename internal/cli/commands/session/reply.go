package session

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"agent-team/internal/agent/backend"
	"agent-team/internal/cli/show"
	"agent-team/internal/cli/usage"
	"agent-team/internal/engine"
	"agent-team/internal/fail"
)

// ReplyResult is the JSON that team reply prints.
type ReplyResult struct {
	Run      string `json:"run"`
	Request  string `json:"request"`
	Declined bool   `json:"declined"`
}

func (g Group) replyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reply RUN REQUEST [TEXT... | -f FILE]",
		Short: "answer a request",
		Long: `With no text and no file, the answer is what is in the request's reply file.
A bad plan or verdict exits 2 with its errors, and the request stays open.`,
		Example: `team reply RUN r1 approve
team reply RUN r2 -f plan.json`,
	}
	flags := cmd.Flags()
	files := flags.StringArrayP("file", "f", nil, "read the answer from `FILE` (- for stdin)")
	decline := flags.Bool("decline", false, "hand the request back; the member then runs through its CLI")
	wait := flags.Float64("wait", 0, "go on as team next does, for at most `SECONDS`")
	flags.Lookup("wait").NoOptDefVal = strconv.Itoa(show.DefaultWait)
	asJSON := usage.JSONFlag(flags)
	cmd.RunE = usage.WithContext(func(ctx context.Context, args []string) error {
		if len(args) < 2 {
			return fail.Usage("reply needs a run and a request").Hint("see what is open: team next --wait 0")
		}
		m := engine.Message{Kind: engine.Reply, Request: args[1], Decline: *decline}
		dir, err := g.reply(ctx, args[0], m, args[2:], *files)
		run := filepath.Base(dir)
		switch {
		case err != nil:
			return err
		case flags.Changed("wait"):
			return show.Next(ctx, g.IO, dir, show.NextOptions{Wait: *wait, Since: show.Unshown, JSON: *asJSON})
		case *asJSON:
			return g.IO.PrintJSON(ReplyResult{run, args[1], *decline})
		}
		g.IO.Print("request %s is closed; go on with: team next %s\n", args[1], run)
		return nil
	})
	return cmd
}

// reply sends the answer to the run's engine, and returns the run's folder.
func (g Group) reply(ctx context.Context, id string, m engine.Message, words, files []string) (string, error) {
	if err := g.Place.RefuseInsideRun(); err != nil {
		return "", err
	}
	reader, err := g.Runs.Read(ctx, id)
	if err == nil {
		err = engine.CheckOpen(reader.State, m.Request)
	}
	if err != nil {
		return "", err
	}
	if len(files)+min(1, len(words)) > 1 {
		return "", fail.Usage("give the answer as words or as one file, not both")
	}
	if opened, _, _ := reader.Request(m.Request); len(words)+len(files) == 0 && !m.Decline {
		file := opened.Call.Request.ReplyFile
		files = []string{file}
		if _, err := os.Stat(file); err != nil {
			return "", fail.Usage("there is no answer in %s", file).
				Hint("write it there, or give it as words after the request")
		}
	}
	m.Text, err = g.IO.TextArgument("answer", words, files, backend.MaxReply)
	if err != nil {
		return "", err
	}
	err = engine.Send(ctx, reader.Dir, m)
	if errors.Is(err, engine.ErrNotLive) {
		err = fail.New(fail.NeedsPerson, "%w, so request %s stays open", err, m.Request).
			Offer(fail.Resume.On(reader.Start.Run), "start it again, and then reply again")
	}
	return reader.Dir, err
}
