package cli

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"agent-team/internal/fail"
)

// examples follow a command's help, where its usage line leaves something to guess.
var examples = map[string][]string{
	"status":     {`team status --json | jq -r .status`},
	"watch":      {`team run --detach -f issue.md && team watch`},
	"diff":       {`team diff --stat`, `team diff RUN api`},
	"resume":     {`team resume --budget 10`, `team resume RUN --wait-for-reset --detach`},
	"report":     {`team report > pull-request.md`},
	"stats":      {`team stats --all`, `team stats --json | jq .executors`},
	"tell":       {`team tell RUN "add no dependency"`, `team tell RUN api "keep the old route working"`},
	"accept":     {`team accept RUN api --reason "the finding is about code that we will delete"`},
	"replan":     {`team replan RUN "leave the database schema alone"`},
	"path":       {`cd "$(team path RUN api)"`},
	"exec":       {`team exec RUN api -- go test ./api/...`},
	"next":       {`team next --wait 0`, `team next RUN --since 0 --json`},
	"reply":      {`team reply RUN r1 approve`, `team reply RUN r2 -f plan.json`},
	"completion": {`eval "$(team completion bash)"`, `team completion fish | source`},
}

func (c command) helpText() string {
	text := strings.TrimSpace(c.help)
	if list := examples[c.name]; list != nil {
		text += "\n\n  " + strings.Join(list, "\n  ")
	}
	return strings.TrimLeft(text, "\n")
}

// flagError refuses a call, and names the flag that was most likely meant.
func (c command) flagError(flags *pflag.FlagSet, err error) error {
	refusal := fail.Usage("%w", err)
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		typed := unknown.GetSpecifiedName()
		if group := unknown.GetSpecifiedShortnames(); group != "" {
			typed = group // as in -json
		}
		if near := closestFlag(typed, flags); near != "" {
			refusal = refusal.Hint("did you mean: --%s", near)
		}
	}
	return refusal.Hint("see: team %s --help", c.name)
}

func closestFlag(typed string, flags *pflag.FlagSet) string {
	var names []string
	for _, flag := range flagNames(flags) {
		name := strings.TrimPrefix(flag, "--")
		if names = append(names, name); len(typed) > 2 && strings.HasPrefix(name, typed) {
			return name
		}
	}
	return fail.Closest(typed, names)
}
