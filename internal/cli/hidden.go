package cli

import (
	"context"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/demo"
	"agent-team/internal/cli/launch"
	"agent-team/internal/cli/usage"
	"agent-team/internal/engine"
	"agent-team/internal/history"
	"agent-team/internal/version"
	"agent-team/internal/workflow"
)

func (a *app) demoMemberCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "demo-member PROMPT...", Short: "answer as one of the demo's scripted members"}
	cmd.RunE = usage.WithContext(func(_ context.Context, _ []string) error {
		reply, err := demo.Answer(a.place.Dir, a.place.Env)
		a.io.Print("%s", reply)
		return err
	})
	return cmd
}

type versionResult struct {
	Version string `json:"version"`
}

func (a *app) versionCommand() *cobra.Command {
	return usage.WithJSON(a.version, &cobra.Command{Use: "version", Short: "print the version, as team --version does"})
}

func (a *app) version(_ context.Context, _ []string, asJSON bool) error {
	if asJSON {
		return a.io.PrintJSON(versionResult{version.String()})
	}
	a.io.Print("team %s\n", version.String())
	return nil
}

func (a *app) engineCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "engine RUN", Short: "drive a run that was handed over by --detach or --session"}
	cmd.RunE = usage.WithContext(func(ctx context.Context, args []string) error {
		dir, err := history.Find(a.place.Home, usage.Arg(args, 0))
		if err != nil {
			return err
		}
		r, err := engine.Adopt(ctx, a.place.World(a.io.PrintEvent), dir)
		if err != nil {
			return err
		}
		for p := workflow.PartsOf(ctx, r); p.Run != nil && err == nil; {
			driven := p.Run
			p, err = launch.Drive(ctx, p)
			driven.Close()
		}
		return err
	})
	return cmd
}
