package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"agent-team/internal/fail"
	"agent-team/internal/squad"
	"agent-team/internal/view/board"
	"agent-team/internal/view/panel"
)

type boardResult struct {
	URL string `json:"url"`
}

func (a *app) boardCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "board",
		Short: "watch and steer runs in a browser",
		Long: `It prints an address on this machine, and serves it until Ctrl-C. Runs go on without it.
Whoever has the address can run commands as you, so keep it to yourself.`,
	}
	flags := cmd.Flags()
	port := flags.Uint16("port", 0, "listen on `PORT` of 127.0.0.1 (default: any free one)")
	all := flags.Bool("all", false, "list the runs of every project")
	asJSON := jsonFlag(flags)
	cmd.RunE = withContext(func(ctx context.Context, _ []string) error {
		if err := a.refuseToMember("open the board"); err != nil {
			return err
		}
		repo, err := a.projectIfAny(ctx)
		if err != nil {
			return err
		}
		b, err := board.Listen(board.Config{
			Sources: a.sources(repo), Scope: a.scopeOfRuns(ctx, *all), Team: a.captured, Squads: a.squadsFor,
		}, *port)
		if err != nil {
			return fail.New(fail.Failed, "%w", err).Hint("leave --port out to take any free one")
		}
		if *asJSON {
			err = a.printJSON(boardResult{b.URL()})
		} else {
			a.print("%s\n", b.URL())
		}
		a.say("open that address in a browser; Ctrl-C closes the board, and runs go on")
		return errors.Join(err, b.Serve(ctx))
	})
	return cmd
}

// captured runs a command in this process, with no terminal.
func (a *app) captured(ctx context.Context, c board.Command) board.Output {
	var stdout, stderr sharedText
	inner := &app{
		stdin: strings.NewReader(c.Stdin), stdout: &stdout, stderr: &stderr,
		env: a.env, dir: cmp.Or(c.Dir, a.dir), home: a.home, state: a.state,
	}
	inner.screen = panel.NewScreen(inner.stderr, a.env)
	exit := fail.Report(&stderr, "team", inner.execute(ctx, c.Args, nil))
	return board.Output{Exit: exit, Stdout: stdout.text.String(), Stderr: stderr.text.String()}
}

// sharedText can be written from several goroutines, as a real stream can.
type sharedText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *sharedText) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

// squadsFor chooses from the user's files as they are, as a run that started now would.
func (a *app) squadsFor(ctx context.Context, task string) ([]string, error) {
	repo, err := a.project(ctx)
	if err != nil {
		return nil, err
	}
	r, err := a.rosterOf(repo)
	if err != nil {
		return nil, err
	}
	files, err := filesNow(ctx, repo)
	if err != nil {
		return nil, err
	}
	chosen, err := squad.Select(r, task, files, nil)
	lines := slices.Concat(chosen.Evidence, chosen.Warnings)
	if chosen.Reason != "" {
		lines = append(lines, "one stream of work: "+chosen.Reason)
	}
	return lines, err
}
