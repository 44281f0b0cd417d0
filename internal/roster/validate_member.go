package roster

import (
	"slices"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/lazy"
)

// Compiled on first use, so that importing the package costs nothing.
var namePattern = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

const nameRule = `a name has 1 to 64 of a-z, A-Z, 0-9, ".", "_" and "-", and starts with a letter or digit`

// validName admits only what is safe inside the name of a channel or a file.
func validName(name string) bool { return namePattern.MatchString(name) }

func (l *loader) validateMember(m Member) {
	key := memberKey(m.Name)
	if !validName(m.Name) {
		l.refuse(key+".name", nameRule)
	}
	if strings.HasPrefix(m.ModelArg(), "-") {
		l.refuse(key+".model", `a model's name cannot start with "-"`)
	}
	switch {
	case m.External():
		l.validateCommand(m, "consult", m.Invoke.Consult)
		l.validateCommand(m, "worker", m.Invoke.Worker)
	case m.Invoke.Method == "":
		l.problem(l.origins[key], key+".invoke.method",
			"missing, and there is no consult or worker command; %s", fail.Choices("", methods()))
	default:
		l.oneOf(key+".invoke.method", "a built-in method, and there is no consult or worker command",
			m.Invoke.Method, methods())
		if m.Model != "" && m.ModelArg() == "" && !m.isSession() {
			l.doubt(key+".model", "more than one word is read as a description, so the CLI's default model is used")
		}
	}
	l.validateInvoke(m, key+".invoke")
	l.validateEffort(m, key+".effort")
	l.validateEndpoint(m)
	l.validatePrice(m.Price, key+".price")
	if m.MaxParallel < 0 {
		l.refuse(key+".max_parallel", "must be at least 1, or 0 for no limit, found %d", m.MaxParallel)
	}
	if m.Pool != "" && !validName(m.Pool) {
		l.refuse(key+".pool", nameRule)
	}
	if l.roster.Rules.Independence == ByProvider && m.vendor() == "" && !m.isSession() {
		l.doubt(key, `has no "provider", so it counts as a provider of its own`)
	}
}

// validateInvoke checks the keys that only some kinds of member can use.
func (l *loader) validateInvoke(m Member, key string) {
	usual := m.builtin().Agent
	switch _, err := split(m.Invoke.Agent, "~"); {
	case usual != "" && m.Invoke.Agent == "":
		l.problem(l.origins[key], key+".agent",
			"missing; %s needs the command that starts the agent, such as %q", m.Invoke.Method, usual)
	case err != nil:
		l.refuse(key+".agent", "%v", err)
	case usual == "" && m.Invoke.Agent != "":
		l.doubt(key+".agent", "ignored, since only the built-in acp-ask starts an agent")
	}
	if m.Invoke.TTY && !m.External() {
		l.doubt(key+".tty", "ignored, since only a consult or worker command runs on a terminal")
	}
}

// validateEffort only doubts a level that is not known here, since a newer CLI may have it.
// An ACP agent lists its levels when it is called.
func (l *loader) validateEffort(m Member, key string) {
	cli := m.builtin()
	switch {
	case m.Effort == "" || cli.Agent != "" || slices.Contains(cli.Efforts, m.Effort):
	case len(cli.Efforts) == 0:
		l.doubt(key, "ignored, since team cannot set the effort of this member's CLI")
	default:
		l.doubt(key, "%s may ignore or refuse %.64q; %s", cli.Name, m.Effort, fail.Choices(m.Effort, cli.Efforts))
	}
}

// validatePrice requires both rates, since a missing one would count as zero.
func (l *loader) validatePrice(price *Price, key string) {
	if price == nil || l.failed(key) {
		return
	}
	rates := map[string]*float64{"input": &price.Input, "output": &price.Output, "cached": price.Cached}
	for name, rate := range rates {
		if _, given := l.origins[key+"."+name]; !given && rate != nil {
			l.problem(l.origins[key], key, `needs both "input" and "output", in dollars a million tokens`)
		} else if rate != nil && *rate < 0 {
			l.refuse(key+"."+name, "must be at least 0, found %v", *rate)
		}
	}
}
