package cli

import (
	"context"

	"agent-team/internal/version"
)

type versionResult struct {
	Version string `json:"version"`
}

func versionCommand() command {
	return command{name: "version", summary: "print the version, as team --version does", setup: onlyJSON((*app).version)}
}

func (a *app) version(_ context.Context, _ []string, asJSON bool) error {
	if asJSON {
		return a.printJSON(versionResult{version.String()})
	}
	a.print("team %s\n", version.String())
	return nil
}
