package cli

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agent-team/internal/cli/askcli"
	"agent-team/internal/cli/usage"
	"agent-team/internal/fail"
)

// overview is what a first week needs, and must fit in 30 lines.
const overview = `team has one model write a change and another check it, runs your tests,
and only then puts the change in your files.

  team run "add a --json flag to the list command, with tests"

First steps:
  demo      watch a whole run; needs no login and costs nothing
  doctor    check what is installed, and say how to fix what is missing
  init      find and save how this project is set up and tested

Get work done:
  run       do a task; add --quick for a small one
  review    have other models review your changes
  ask       put one question to a model
  roster    list the models, add one, and choose who does what

See and use the result:
  status    show where the latest run stands
  diff      show what it changed
  report    show what was checked, what was caught, and the cost
  board     watch and steer runs in a browser
  undo      take its change back out of your files
  resume    go on with a run that stopped
  apply     put it in your files, or with --branch commit it on a branch
  pr        open a pull request for it

team COMMAND --help has a command's flags. team help all has every command.
`

const allCommands = `{{range $group := .Groups -}}
{{.Title}}:
{{range $.Root.Commands}}{{if eq .GroupID $group.ID}}{{template "entry" .}}{{end}}{{end}}
{{end -}}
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
{{flagHelp .}}`

const helpTemplate = listEntry + `{{if not .HasParent}}` + overview +
	`{{else if .HasSubCommands}}{{template "entry" .}}{{else}}` + commandHelp + `{{end}}`

func init() {
	cobra.EnableCommandSorting = false
	cobra.AddTemplateFuncs(map[string]any{
		"sentence": func(phrase string) string { return strings.ToUpper(phrase[:1]) + phrase[1:] + "." },
		"indent":   func(lines string) string { return "  " + strings.ReplaceAll(lines, "\n", "\n  ") },
		"flagHelp": flagHelp,
	})
}

// helpAllCommand is what `team help all` finds.
func helpAllCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "all", Short: "list every command", Hidden: true}
	cmd.SetHelpTemplate(listEntry + `{{with .Root}}` + allCommands + `{{end}}`)
	return cmd
}

// flagHelp lists a command's common flags first, where it names any.
func flagHelp(cmd *cobra.Command) string {
	names := strings.Fields(cmd.Annotations[usage.CommonFlags])
	if len(names) == 0 {
		return askcli.FlagHelp(cmd.Flags())
	}
	var common, rest pflag.FlagSet
	for _, name := range names {
		common.AddFlag(cmd.Flag(name))
	}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if common.Lookup(f.Name) == nil {
			rest.AddFlag(f)
		}
	})
	return askcli.FlagHelp(&common) + "\nMore flags:\n" + askcli.FlagHelp(&rest)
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
