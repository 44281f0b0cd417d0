package discover

import (
	"slices"
	"strings"

	"agent-team/internal/journal"
	"agent-team/internal/lazy"
	"agent-team/internal/project/toolchain"
	"agent-team/internal/sanitize"
)

// mostCommands bounds the time that trying a proposal can take.
const mostCommands = 8

var answerLine = lazy.Regexp("(?im)^[-*\\s]*\\**(setup|test|check)\\**\\s*:\\**\\s*`?(.+?)`?\\s*$")

// readAnswer reads lines such as "TEST: make check". Each SETUP line serves all the commands.
// A command that is not harmless is left out.
func readAnswer(reply string, isHarmless func(command string) bool) (proposed []journal.Suggestion) {
	var setup []string
	for _, line := range answerLine.FindAllStringSubmatch(sanitize.Text(sanitize.WithoutThinking(reply)), -1) {
		kind, command := strings.ToLower(line[1]), line[2]
		repeats := slices.ContainsFunc(proposed, func(s journal.Suggestion) bool { return s.Run == command })
		switch {
		case strings.EqualFold(strings.Trim(command, "."), "none") || repeats || !isHarmless(command):
		case kind == "setup" && len(setup) < mostCommands:
			setup = append(setup, command)
		case kind != "setup" && len(proposed) < mostCommands:
			proposed = append(proposed, journal.Suggestion{Run: command, IsCheck: kind == "check"})
		}
	}
	for i := range proposed {
		proposed[i].Setup = setup
	}
	return proposed
}

// adopted writes the checks as the rules would, and leaves out a test that would run a known suite a second time.
func adopted(proposed []journal.Suggestion, survey toolchain.Survey, read func(string) string) []journal.Suggestion {
	var kept []journal.Suggestion
	for _, s := range proposed {
		if s.IsCheck {
			s.Run = survey.Adopt(s.Run, read)
		}
		if len(s.Setup) > 0 || !survey.Repeats(s.Run, read) {
			kept = append(kept, s)
		}
	}
	return kept
}
