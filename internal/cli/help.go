package cli

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agent-team/internal/cli/askcli"
	"agent-team/internal/fail"
)

const overview = `team runs a coding task as a team of models: planned, audited, executed in
parallel worktrees, verified by an independent model, and only then applied.

  team run "add a --json flag to the list command, with tests"
{{range $group := .Groups}}
{{.Title}}:
{{range $.Commands}}{{if eq .GroupID $group.ID}}{{template "entry" .}}{{end}}{{end}}{{end}}
RUN defaults to this project's latest. For a command's flags: team COMMAND --help
Exit codes: 0 done, 1 failed, 2 wrong call or bad roster, 3 needs a person, 130 interrupted.
`

// listEntry is a command's line in a list. A family has a line for each of its members.
const listEntry = `{{define "entry"}}{{range .Commands}}{{template "entry" .}}{{else -}}
{{"  "}}{{rpad (slice .CommandPath (len "team ")) 16}} {{.Short}}
{{end}}{{end}}`

const commandHelp = `Usage: {{.UseLine}}

{{sentence .Short}}

{{with .Long}}{{.}}

{{end}}{{with .Example}}{{indent .}}

{{end}}Flags:
{{flagHelp .Flags}}`

const helpTemplate = listEntry + `{{if not .HasParent}}` + overview +
	`{{else if .HasSubCommands}}{{template "entry" .}}{{else}}` + commandHelp + `{{end}}`

func init() {
	cobra.EnableCommandSorting = false
	cobra.AddTemplateFuncs(map[string]any{
		"sentence": func(phrase string) string { return strings.ToUpper(phrase[:1]) + phrase[1:] + "." },
		"indent":   func(lines string) string { return "  " + strings.ReplaceAll(lines, "\n", "\n  ") },
		"flagHelp": askcli.FlagHelp,
	})
}

// flagError refuses a call, and names the flag that was most likely meant, which cobra does only for commands.
func flagError(cmd *cobra.Command, err error) error {
	refusal := fail.Usage("%w", err)
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		typed := cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName()) // the first is set for -json
		if near := closestFlag(typed, cmd.Flags()); near != "" {
			refusal = refusal.Hint("did you mean: --%s", near)
		}
	}
	return refusal.Hint("see: %s --help", cmd.CommandPath())
}

func closestFlag(typed string, flags *pflag.FlagSet) string {
	var names []string
	flags.VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			names = append(names, f.Name)
		}
	})
	for _, name := range names {
		if len(typed) > 2 && strings.HasPrefix(name, typed) {
			return name
		}
	}
	return fail.Closest(typed, names)
}
