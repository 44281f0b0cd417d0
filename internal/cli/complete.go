package cli

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/history"

	"github.com/spf13/pflag"
)

// offeredRuns is as many run ids as a person can choose among.
const offeredRuns = 20

// completeCommand is what the shells' scripts call, so they never fall behind the command table.
func completeCommand() command {
	return command{
		name: "complete", args: "-- WORD...", summary: "list what the last word of a team command may be", maxArgs: anyArgs,
		setup: func(*pflag.FlagSet) action {
			return func(ctx context.Context, a *app, words []string) error {
				if len(words) == 0 {
					words = []string{""}
				}
				before, begun := words[:len(words)-1], words[len(words)-1]
				for _, word := range a.candidates(ctx, before, begun) {
					if strings.HasPrefix(word, begun) {
						a.print("%s\n", word)
					}
				}
				return nil
			}
		},
	}
}

func (a *app) candidates(ctx context.Context, before []string, begun string) (words []string) {
	if arg(before, 0) == "help" {
		before = before[1:]
	}
	for _, g := range groups() {
		for _, c := range g.commands {
			name := strings.Fields(c.name)
			switch shared := min(len(name), len(before)); {
			case !slices.Equal(name[:shared], before[:shared]):
			case shared == len(name):
				return a.arguments(ctx, c, before[shared:], begun)
			case (g.title != "" || shared > 0) && !slices.Contains(words, name[shared]):
				words = append(words, name[shared])
			}
		}
	}
	return words
}

// arguments goes by the names in the command's usage line and in its flags' help.
func (a *app) arguments(ctx context.Context, c command, before []string, begun string) []string {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	c.setup(flags)
	if slices.Contains(before, "--") {
		return nil
	}
	if strings.HasPrefix(begun, "-") {
		return append(flagNames(flags), "--help")
	}
	var given []string
	for i := 0; i < len(before); i++ {
		flag := flags.Lookup(strings.TrimPrefix(before[i], "--"))
		if len(before[i]) == 2 {
			flag = flags.ShorthandLookup(before[i][1:])
		}
		switch {
		case !strings.HasPrefix(before[i], "-"):
			given = append(given, before[i])
		case flag == nil || flag.NoOptDefVal != "":
		case i == len(before)-1:
			placeholder, _ := pflag.UnquoteUsage(flag)
			return a.values(ctx, placeholder, arg(given, 0), begun)
		default:
			i++
		}
	}
	placeholder := strings.Trim(arg(strings.Fields(c.args), len(given)), "[]")
	return a.values(ctx, placeholder, arg(given, 0), begun)
}

func (a *app) values(ctx context.Context, placeholder, runID, begun string) (words []string) {
	switch placeholder {
	case "RUN":
		for dir, err := range history.All(a.home, a.scopeOfRuns(ctx, false)) {
			if id := filepath.Base(dir); err == nil && strings.HasPrefix(id, begun) {
				if words = append(words, id); len(words) == offeredRuns {
					break
				}
			}
		}
	case "SUBTASK":
		if reader, err := a.readRun(ctx, runID); err == nil && reader.Plan != nil {
			for _, subtask := range reader.Plan.Subtasks {
				words = append(words, subtask.ID)
			}
		}
	case shellChoice:
		return strings.Split(shellChoice, "|")
	}
	return words
}

func flagNames(flags *pflag.FlagSet) (names []string) {
	flags.VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			names = append(names, "--"+f.Name)
		}
	})
	return names
}
