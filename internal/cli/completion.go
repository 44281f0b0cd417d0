package cli

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agent-team/internal/cli/rosters"
	"agent-team/internal/cli/show"
	"agent-team/internal/cli/usage"
	"agent-team/internal/fail"
	"agent-team/internal/history"
	"agent-team/internal/view/board"
)

// offeredRuns is as many run ids as a person can choose among.
const offeredRuns = 20

// bashScript stands in for cobra's, which works only where the bash-completion package is installed.
const bashScript = `_team() {
	local word
	COMPREPLY=()
	while IFS= read -r word; do
		COMPREPLY+=("$word")
	done < <(team complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _team team
`

func completionCommand() *cobra.Command {
	shells := []string{"bash", "zsh", "fish"}
	return &cobra.Command{
		Use:   "completion bash|zsh|fish",
		Short: "print the script that completes team in a shell",
		Example: `eval "$(team completion bash)"
team completion fish | source`,
		ValidArgs: shells,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch usage.Arg(args, 0) {
			case "bash":
				_, err := io.WriteString(cmd.OutOrStdout(), bashScript)
				return err
			case "zsh":
				return cmd.Root().GenZshCompletion(cmd.OutOrStdout())
			case "fish":
				return cmd.Root().GenFishCompletion(cmd.OutOrStdout(), true)
			}
			return fail.Usage("name a shell; %s", fail.Choices(usage.Arg(args, 0), shells))
		},
	}
}

// completeCommand prints cobra's completions as bare words, for bashScript and the scripts of earlier releases.
func (a *app) completeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "complete -- WORD...",
		Short: "list what the last word of a team command may be",
		RunE: usage.WithContext(func(ctx context.Context, words []string) error {
			if len(words) == 0 {
				words = []string{""}
			}
			answer := a.captured(ctx, board.Command{Args: append([]string{cobra.ShellCompNoDescRequestCmd}, words...)})
			for line := range strings.Lines(answer.Stdout) {
				if !strings.HasPrefix(line, ":") { // cobra's last line, which is for its own scripts
					a.io.Print("%s", line)
				}
			}
			return nil
		}),
	}
}

// addCompletions offers values by the placeholders in the command's Use line and in the help of its flags.
func (a *app) addCompletions(cmd *cobra.Command) {
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, begun string) ([]string, cobra.ShellCompDirective) {
		names := usage.Placeholders(cmd)
		position := len(args)
		if strings.HasSuffix(cmd.Use, "...") {
			position = min(position, len(names)-1)
		}
		return a.offer(strings.TrimSuffix(usage.Arg(names, position), "..."))(cmd, args, begun)
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		placeholder, _ := pflag.UnquoteUsage(flag)
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, a.offer(placeholder)) // the flag exists, and has none yet
	})
}

// offer leaves the shell to offer files when the placeholder has no value that fits.
func (a *app) offer(placeholder string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, begun string) ([]string, cobra.ShellCompDirective) {
		words := a.values(cmd.Context(), placeholder, usage.Arg(args, 0), begun)
		words = slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, begun) })
		if len(words) == 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func (a *app) values(ctx context.Context, placeholder, runID, begun string) (words []string) {
	switch placeholder {
	case "RUN":
		for dir, err := range history.All(a.place.Home, a.place.ScopeOfRuns(ctx, false)) {
			if id := filepath.Base(dir); err == nil && strings.HasPrefix(id, begun) {
				words = append(words, id)
			}
			if len(words) == offeredRuns {
				break
			}
		}
	case "SUBTASK":
		if reader, err := a.runs.Read(ctx, runID); err == nil {
			return show.SubtaskIDs(reader.State)
		}
	case "MEMBER", "SEAT|MEMBER":
		if r, _, err := a.rosters.LoadToShow(ctx); err == nil {
			return rosters.MemberNames(r)
		}
	}
	return words
}
