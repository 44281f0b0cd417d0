package cli

import (
	"context"

	"github.com/spf13/cobra"

	"agent-team/internal/version"
)

type versionResult struct {
	Version string `json:"version"`
}

func (a *app) versionCommand() *cobra.Command {
	return withJSON(a.version, &cobra.Command{Use: "version", Short: "print the version, as team --version does"})
}

func (a *app) version(_ context.Context, _ []string, asJSON bool) error {
	if asJSON {
		return a.printJSON(versionResult{version.String()})
	}
	a.print("team %s\n", version.String())
	return nil
}
