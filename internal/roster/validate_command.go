package roster

import (
	"slices"
	"strconv"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/lazy"
	"agent-team/internal/sanitize"
)

// Compiled on first use, so that importing the package costs nothing.
var placeholderPattern = lazy.Regexp(`<[A-Za-z_-]+>`)

var placeholders = []string{"<channel>", "<dir>", "<model>", "<task>", "<prompt>", "<spec>"}

// validateCommand checks an external member's command, which stands under mode: "consult" or "worker".
func (l *loader) validateCommand(m Member, mode, command string) {
	if command == "" {
		return
	}
	key := memberKey(m.Name) + ".invoke." + mode
	argv, err := split(command, "~")
	if err != nil {
		l.refuse(key, "%v", err)
		return
	}
	used := placeholderPattern.FindAllString(strings.Join(argv, " "), -1)
	for _, placeholder := range used {
		if !slices.Contains(placeholders, placeholder) {
			l.doubt(key, "%s is not a placeholder and stays as it is; %s",
				placeholder, fail.Choices(placeholder, placeholders))
		}
	}
	if slices.Contains(used, "<model>") && m.ModelArg() == "" {
		l.doubt(key, `<model> will be empty, because "model" is missing or more than one word`)
	}
	// <dir> alone is not asked for, since the command starts there.
	if !slices.Contains(used, "<channel>") {
		l.doubt(key, "has no <channel>, so its calls all share one conversation, or remember nothing; write %q: %s",
			mode, strconv.Quote(join(completed(argv, used))))
	}
	for i, word := range argv {
		operator := slices.Contains([]string{"|", "||", "&&", ";", "<", ">", ">>", "2>&1"}, word)
		if operator || strings.HasPrefix(word, "$") || i == 0 && strings.Contains(word, "=") {
			l.doubt(key, "no shell runs this command, so %q is taken literally; use ~ for the home, or a script", word)
			break
		}
	}
}

// completed is a command that has no <channel>, with what it lacks of the wrapper interface.
func completed(argv, used []string) []string {
	flags := []string{"-c", "<channel>"}
	if !slices.Contains(used, "<dir>") {
		flags = append(flags, "-d", "<dir>")
	}
	at := slices.IndexFunc(argv, func(word string) bool {
		return word == "--" || strings.Contains(word, "<prompt>") || strings.Contains(word, "<spec>")
	})
	if at < 1 {
		return slices.Concat(argv, flags, []string{"<prompt>"})
	}
	return slices.Concat(argv[:at], flags, argv[at:])
}

// join is the command that split turns into these words.
func join(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\r\n\"'\\#") {
			quoted[i] = sanitize.ShellWord(word)
		}
	}
	return strings.Join(quoted, " ")
}
