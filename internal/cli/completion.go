package cli

import (
	"context"
	"strings"

	"github.com/spf13/pflag"

	"agent-team/internal/fail"
)

const shellChoice = "bash|zsh|fish"

// completionScripts hand the words up to the cursor to team complete, and offer files when it has nothing.
var completionScripts = map[string]string{
	"bash": `_team() {
	local word
	COMPREPLY=()
	while IFS= read -r word; do
		COMPREPLY+=("$word")
	done < <(team complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _team team
`,
	"zsh": `#compdef team
_team() {
	local -a offers
	offers=(${(f)"$(team complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
	if (( $#offers )); then compadd -a offers; else _files; fi
}
if [[ $funcstack[1] == _team ]]; then _team "$@"; else compdef _team team; fi
`,
	"fish": `function __team_offers
	set -l before (commandline -opc)
	set -e before[1]
	set -l begun (commandline -ct)
	set -l offers (team complete -- $before "$begun" 2>/dev/null)
	if set -q offers[1]
		printf '%s\n' $offers
	else
		__fish_complete_path "$begun"
	end
end
complete -c team -f -k -a '(__team_offers)'
`,
}

func completionCommand() command {
	return command{
		name: "completion", args: shellChoice, summary: "print the script that completes team in a shell", maxArgs: 1,
		setup: func(*pflag.FlagSet) action {
			return func(_ context.Context, a *app, args []string) error {
				script, known := completionScripts[arg(args, 0)]
				if !known {
					return fail.Usage("name a shell; %s", fail.Choices(arg(args, 0), strings.Split(shellChoice, "|")))
				}
				a.print("%s", script)
				return nil
			}
		},
	}
}
