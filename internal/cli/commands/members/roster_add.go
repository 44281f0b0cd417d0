package members

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agent-team/internal/agent"
	"agent-team/internal/cli/rosters"
	"agent-team/internal/fail"
	"agent-team/internal/roster"
)

func (g Group) rosterAddCommand() *cobra.Command {
	return g.Rosters.EditCommand(&cobra.Command{
		Use:   "add NAME [flags]",
		Short: "add a model",
		Long: `Give --method for a built-in CLI, --endpoint for a server such as Ollama, or --consult and --worker
for a command of your own. If the server takes a key, set the member's endpoint.key_env in team.json.

  team roster add qwen --model qwen3-coder --endpoint http://localhost:11434/v1
  team roster add quick --method claude-ask --model haiku
  team roster add local --method acp-ask --agent 'opencode acp'
  team roster add mine --provider acme --consult '~/bin/acme-ask -c <channel> -d <dir> <prompt>'`,
	}, func(flags *pflag.FlagSet) rosters.Change {
		var m roster.Member
		methods := strings.Join(agent.Methods(), ", ") + ", agent-tool or current-session"
		flags.StringVar(&m.Invoke.Method, "method", "", "reach it by `METHOD`: "+methods)
		flags.StringVar(&m.Model, "model", "", "the `MODEL` to ask for")
		endpoint := flags.String("endpoint", "", "the `URL` of a model server; --method chooses the CLI that calls it")
		flags.StringVar(&m.Provider, "provider", "", "the `VENDOR`, for independence")
		flags.StringVar(&m.Invoke.Agent, "agent", "", "for acp-ask, the `COMMAND` that starts the agent")
		flags.StringVar(&m.Invoke.Consult, "consult", "", "the `COMMAND` for a read-only call")
		flags.StringVar(&m.Invoke.Worker, "worker", "", "the `COMMAND` for a call that may edit")
		flags.BoolVar(&m.Invoke.TTY, "tty", false, "run those commands on a pseudo-terminal")
		env := flags.StringArray("env", nil, "set `NAME=VALUE` for it, or remove a bare NAME; may be repeated")
		flags.StringSliceVar(&m.Strengths, "strengths", nil, "what it is good at, as a `LIST` with commas")
		flags.StringSliceVar(&m.Languages, "languages", nil, "prefer it for files in this `LIST` of languages")
		flags.StringVar(&m.Budget, "budget", "", "a `PHRASE` that tells the planner how freely to use it")
		flags.StringVar(&m.Pool, "pool", "", "the `NAME` of the usage limit that it shares")
		flags.IntVar(&m.MaxParallel, "max-parallel", 0, "give it at most `N` calls at once")
		price := flags.Float64Slice("price", nil, "dollars a million tokens, as `INPUT,OUTPUT[,CACHED]`")
		flags.Lookup("price").DefValue = "" // or the help would show []
		return func(d *roster.Draft, args []string) (err error) {
			if *endpoint != "" {
				m.Endpoint = &roster.Endpoint{URL: *endpoint}
			}
			if m.Invoke.Method == "" && m.Endpoint == nil && !m.External() {
				return fail.Usage("say how to reach %s, with --method, --endpoint, --consult or --worker", args[0]).
					Hint("see: team roster add --help")
			}
			m.Name, m.Invoke.Env = args[0], envOfFlags(*env)
			m.Price, err = priceOfFlag(*price)
			if err != nil {
				return err
			}
			return d.Add(m)
		}
	}, g.sayAfterEdit)
}

func envOfFlags(settings []string) map[string]*string {
	if len(settings) == 0 {
		return nil
	}
	env := map[string]*string{}
	for _, setting := range settings {
		if name, value, set := strings.Cut(setting, "="); set {
			env[name] = &value
		} else {
			env[name] = nil
		}
	}
	return env
}

func priceOfFlag(rates []float64) (*roster.Price, error) {
	switch len(rates) {
	case 0:
		return nil, nil
	case 2:
		return &roster.Price{Input: rates[0], Output: rates[1]}, nil
	case 3:
		return &roster.Price{Input: rates[0], Output: rates[1], Cached: &rates[2]}, nil
	default:
		return nil, fail.Usage("--price takes two or three numbers, such as 3,15 or 3,15,0.3")
	}
}
