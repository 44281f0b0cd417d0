package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/testkit"
)

var (
	substitution = regexp.MustCompile(`\$\(([^()]*)\)`)
	// notWords is quoted text, a comment, and the brackets and bars of a usage line.
	notWords = regexp.MustCompile(`"[^"]*"|'[^']*'|(?:^| )#.*|[][]|\\\| -f\b|\b\|[A-Z]+`)
	ours     = regexp.MustCompile(`(?:^|[|;&]|\bthen|\bif) *((?:team|[a-z]+-ask)(?: [^|;&>]*|$))`)
	flagWord = regexp.MustCompile(`^--?[a-zA-Z][\w-]*`)
	// flagLine is an entry in the list of flags that --help prints.
	flagLine = regexp.MustCompile(`(?m)^ {2,6}((?:-\w, )?--[\w-]+)`)
)

// commandLines is each call of team or of a wrapper in the page's shell blocks and inline code, as words.
func (p page) commandLines() [][]string {
	lines := p.spans()
	for _, b := range p.blocks {
		if b.language == "sh" {
			lines = append(lines, strings.Split(strings.ReplaceAll(b.text, "\\\n", " "), "\n")...)
		}
	}
	var calls [][]string
	for _, line := range slices.Concat(lines, captures(substitution, strings.Join(lines, "\n"))) {
		for _, call := range captures(ours, notWords.ReplaceAllString(line, " ")) {
			own, _, _ := strings.Cut(call, " -- ")
			calls = append(calls, strings.Fields(own))
		}
	}
	return calls
}

// helps asks the built commands what they take, once for each.
type helps struct {
	t     *testing.T
	env   []string
	flags map[string][]string
}

// of returns the flags of the command that words start with.
func (h helps) of(words []string) ([]string, error) {
	if _, err := os.Stat(filepath.Join(testkit.Root(), "cmd", words[0])); err != nil {
		return nil, fmt.Errorf("there is no program %s", words[0])
	}
	for n := 1; n <= len(words); n++ {
		name := strings.Join(words[:n], " ")
		if _, asked := h.flags[name]; !asked {
			text, err := output(h.t, h.env, words[0], slices.Concat(words[1:n], []string{"--help"})...)
			if err != nil {
				return nil, fmt.Errorf("there is no command %s", name)
			}
			h.flags[name] = strings.Fields(strings.ReplaceAll(strings.Join(captures(flagLine, text), " "), ",", ""))
		}
		// A help without flags lists subcommands. The next word is one of them, unless it is a flag or a placeholder.
		if len(h.flags[name]) > 0 {
			return h.flags[name], nil
		}
		if n < len(words) && (words[n][0] < 'a' || words[n][0] > 'z') {
			break
		}
	}
	return []string{"-h", "--help", "--version"}, nil
}

func TestCommandsAndFlagsExist(t *testing.T) {
	h := helps{t, testkit.Env(t), map[string][]string{}}
	hold(t, func(p page) (mistakes []string) {
		for _, words := range p.commandLines() {
			if words[0] == "acme-ask" { // stands for a wrapper that the reader writes
				continue
			}
			flags, err := h.of(words)
			if err != nil {
				mistakes = append(mistakes, err.Error())
				continue
			}
			for _, word := range words {
				if flag := flagWord.FindString(word); flag != "" && !slices.Contains(flags, flag) {
					mistakes = append(mistakes, fmt.Sprintf("%q takes no %s", strings.Join(words, " "), flag))
				}
			}
		}
		return mistakes
	}, map[string]string{
		"`team frob`":                                     "no command team frob",
		"`team roster\nfrob`":                             "no command team roster frob",
		"`frob-ask hello`":                                "no program frob-ask",
		"`team undo [RUN] [--stat]`":                      "takes no --stat",
		"`team run [TASK... \\| -f FILE] --frob`":         "takes no --frob",
		"`team ask SEAT|MEMBER --frob`":                   "takes no --frob",
		"```sh\ncd x && team run \"a; b\" --frob=1\n```":  "takes no --frob",
		"```sh\ngit diff | codex-ask -x -f - \"a\"\n```":  "takes no -x",
		"```sh\neval \"$(team completions bash)\"\n```":   "no command team completions",
		"```sh\nif true; then team halt; fi # a b\n```\n": "no command team halt",
	})
}
