package roster

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agent-team/internal/fail"
)

// Compiled on first use, so that importing the package costs nothing.
var (
	namePattern        = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`) })
	placeholderPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<[A-Za-z_-]+>`) })
)

var placeholders = []string{"<channel>", "<dir>", "<model>", "<task>", "<prompt>", "<spec>"}

// validName admits only what is safe inside the name of a channel or a file.
func validName(name string) bool { return namePattern().MatchString(name) }

func (l *loader) validateMember(m Member) {
	key := memberKey(m.Name)
	if !validName(m.Name) {
		l.refuse(key+".name", `a name has 1 to 64 of a-z, A-Z, 0-9, ".", "_" and "-", and starts with a letter or digit`)
	}
	if strings.HasPrefix(m.ModelArg(), "-") {
		l.refuse(key+".model", `a model's name cannot start with "-"`)
	}
	valid := slices.Sorted(maps.Keys(methods))
	switch {
	case m.External():
		l.validateCommand(m, key+".invoke.consult", m.Invoke.Consult)
		l.validateCommand(m, key+".invoke.worker", m.Invoke.Worker)
	case m.Invoke.Method == "":
		l.problem(l.origins[key], key+".invoke.method", "missing, and there is no consult or worker command; %s", fail.Choices("", valid))
	default:
		l.oneOf(key+".invoke.method", "a built-in method, and there is no consult or worker command", m.Invoke.Method, valid)
		if m.Model != "" && m.ModelArg() == "" && !m.isSession() {
			l.doubt(key+".model", "more than one word is read as a description, so the CLI's default model is used")
		}
	}
	if l.roster.Rules.Independence == ByProvider && m.vendor() == "" && !m.isSession() {
		l.doubt(key, `has no "provider", so it counts as a provider of its own`)
	}
}

func (l *loader) validateCommand(m Member, key, command string) {
	if command == "" {
		return
	}
	argv, err := split(command, "~")
	if err != nil {
		l.refuse(key, "%v", err)
		return
	}
	used := placeholderPattern().FindAllString(strings.Join(argv, " "), -1)
	for _, placeholder := range used {
		if !slices.Contains(placeholders, placeholder) {
			l.doubt(key, "%s is not a placeholder and stays as it is; %s", placeholder, fail.Choices(placeholder, placeholders))
		}
	}
	if slices.Contains(used, "<model>") && m.ModelArg() == "" {
		l.doubt(key, `<model> will be empty, because "model" is missing or more than one word`)
	}
	for i, word := range argv {
		operator := slices.Contains([]string{"|", "||", "&&", ";", "<", ">", ">>", "2>&1"}, word)
		if operator || strings.HasPrefix(word, "$") || i == 0 && strings.Contains(word, "=") {
			l.doubt(key, "no shell runs this command, so %q is taken literally; use ~ for the home, or a script", word)
			break
		}
	}
}
