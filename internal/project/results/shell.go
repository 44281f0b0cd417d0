package results

import "strings"

// command is a simple command of a shell script, without its redirections.
type command struct {
	words []string
	then  string // The operator after it, such as "&&" or "(".
}

// splitShell returns the simple commands of a script in order. It expands nothing. Keywords such as if and done
// are words like any other, so control flow shows as commands that are not known.
func splitShell(script string) []command {
	var commands []command
	var words []string
	redirected := false
	for script != "" {
		switch c := script[0]; {
		case c == ' ', c == '\t', c == '\r':
			script = script[1:]
		case strings.HasPrefix(script, "\\\n"):
			script = script[2:]
		case c == '#':
			script = script[strings.IndexByte(script+"\n", '\n'):]
		case c == '<', c == '>', strings.HasPrefix(script, "&>"):
			script, redirected = strings.TrimLeft(script, "<>&"), true
		case strings.IndexByte(";&|()\n", c) >= 0:
			size := 1
			if hasPrefix(script, "&&", "||") {
				size = 2
			}
			commands = append(commands, command{words, script[:size]})
			script, words = script[size:], nil
		default:
			var word string
			word, script = shellWord(script)
			descriptor := isNumber(word) && hasPrefix(script, "<", ">")
			if !redirected && !descriptor {
				words = append(words, word)
			}
			redirected = false
		}
	}
	return append(commands, command{words: words})
}

// shellWord returns the first word without its quotes, and the rest. A substitution stays as it is written.
func shellWord(script string) (word, rest string) {
	var text strings.Builder
	quote := byte(0)
	for i := 0; i < len(script); i++ {
		switch c := script[i]; {
		case c == quote:
			quote = 0
		case quote == '\'':
			text.WriteByte(c)
		case c == '\\' && i+1 < len(script):
			i++
			if script[i] != '\n' {
				text.WriteByte(script[i])
			}
		case hasPrefix(script[i:], "$(", "${"):
			end := i + 1 + closing(script[i+1:])
			text.WriteString(script[i:end])
			i = end - 1
		case quote == 0 && (c == '\'' || c == '"' || c == '`'):
			quote = c
		case quote == 0 && strings.IndexByte(" \t\r\n;&|()<>", c) >= 0:
			return text.String(), script[i:]
		default:
			text.WriteByte(c)
		}
	}
	return text.String(), ""
}

// closing returns the length of the bracketed text with which text begins, or of all the text if it is not closed.
func closing(text string) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '(', '{':
			depth++
		case ')', '}':
			depth--
		}
		if depth == 0 {
			return i + 1
		}
	}
	return len(text)
}
