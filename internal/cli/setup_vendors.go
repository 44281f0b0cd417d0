package cli

import (
	"context"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/doctor"
)

// setupVendorsCommand has no --yes: a script that means to share code with a company names it, with `team roster enable`.
func (a *app) setupVendorsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "vendors",
		Short: "offer to enable each other vendor's agent CLI that is installed",
		Long:  "It says where your code would go, and changes nothing without a yes on a terminal.",
	}
	cmd.RunE = withContext(func(ctx context.Context, _ []string) error { return a.offerVendors(ctx) })
	return cmd
}

// offerVendors leaves the project's roster out: the choice is the user's, for every project.
func (a *app) offerVendors(ctx context.Context) error {
	r, err := a.rosterOf(nil)
	if err != nil {
		return err
	}
	for _, offer := range doctor.Offers(r, a.env) {
		a.print("%s\n", offer)
		if !a.agrees("Enable " + offer.Member + "?") {
			a.print("%s stays disabled; to enable it later: %s\n\n", offer.Member, offer.Command())
		} else if err := a.execute(ctx, []string{"roster", "enable", offer.Member}, nil); err != nil {
			return err
		}
	}
	return nil
}
