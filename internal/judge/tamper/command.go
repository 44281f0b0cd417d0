package tamper

import (
	"path"
	"strings"
)

// gateSet is what the gate commands say about the files they run.
type gateSet struct {
	scripts  map[string]bool // run as a program or by an interpreter
	configs  map[string]bool // named as a makefile or a runner's configuration
	words    []string        // every word; targets and package scripts are among them
	programs map[string]bool
}

func readGates(gates []string) *gateSet {
	g := &gateSet{scripts: map[string]bool{}, configs: map[string]bool{}, programs: map[string]bool{}}
	for _, gate := range gates {
		g.readLine(gate, ".", 0)
	}
	return g
}

func (g *gateSet) readLine(line, dir string, depth int) {
	for _, words := range splitCommands(line) {
		g.words = append(g.words, words...)
		words = unwrap(words)
		if len(words) == 0 {
			continue
		}
		program, args := path.Base(words[0]), words[1:]
		g.programs[program] = true
		if program == "cd" && len(args) > 0 {
			dir = path.Join(dir[:min(len(dir), 4096)], args[0])
		}
		if strings.Contains(words[0], "/") {
			g.scripts[path.Join(dir, words[0])] = true
		}
		for i := 1; i < len(args); i++ {
			if args[i-1] == "--config" || oneOf(program+args[i-1], "make-f", "pytest-c", "jest-c", "vitest-c") {
				g.configs[path.Join(dir, args[i])] = true
			}
		}
		switch strings.TrimRight(program, "0123456789.") {
		case "sh", "bash", "dash", "zsh", "ksh":
			for i, arg := range args {
				if hasPrefix(arg, "-") && hasSuffix(arg, "c") && i+1 < len(args) && depth < 3 {
					g.readLine(args[i+1], dir, depth+1)
				}
			}
			g.readScript(args, dir, "-c", "-n")
		case "python", "pypy":
			g.readScript(args, dir, "-c", "-m")
		case "node", "tsx", "ts-node", "deno", "bun", "ruby", "perl", "php":
			g.readScript(args, dir, "-e", "-p", "-c", "--eval", "--check", "--test", "test")
		case "source", "":
			g.readScript(args, dir)
		}
	}
}

// readScript finds an interpreter's script, unless one of the stops shows that
// it has none or only checks its syntax.
func (g *gateSet) readScript(args []string, dir string, stops ...string) {
	for i, arg := range args {
		optionValue := i > 0 && oneOf(args[i-1], "-o", "-eo", "-euo", "-W", "-X", "-I", "-r", "--require", "--import")
		switch {
		case oneOf(arg, stops...):
			return
		case !hasPrefix(arg, "-") && arg != "run" && (!optionValue || path.Ext(arg) == ".py"):
			g.scripts[path.Join(dir, arg)] = true
			return
		}
	}
}

// unwrap drops the variables, keywords and launchers before the real program.
func unwrap(words []string) []string {
	for len(words) > 0 {
		word := words[0]
		if !strings.Contains(word, "=") && strings.IndexAny(word, "-0123456789") != 0 && !oneOf(word,
			"!", "{", "if", "then", "else", "do", "env", "exec", "command", "time", "timeout", "nice",
			"npx", "uv", "poetry", "pipenv", "bundle", "run") {
			break
		}
		words = words[1:]
	}
	return words
}

// splitCommands splits shell text into simple commands, without quotes and
// without the targets of redirections. It expands nothing.
func splitCommands(line string) [][]string {
	var commands [][]string
	var words []string
	var word []byte
	var quote byte
	redirected := false
	line += "\n"
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'' && i+2 < len(line):
			i++
			if line[i] != '\n' {
				word = append(word, line[i])
			}
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 || strings.IndexByte(" \t\n;&|()`<>", c) < 0:
			word = append(word, c)
		default:
			if len(word) > 0 {
				if !redirected {
					words = append(words, string(word))
				}
				word, redirected = word[:0], false
			}
			if c == '<' || c == '>' {
				redirected = true
			} else if c != ' ' && c != '\t' && (c != '&' || !redirected) {
				commands, words, redirected = append(commands, words), nil, false
			}
		}
	}
	return commands
}

// mayRunMake reports whether a gate runs make, or something that could.
func (g *gateSet) mayRunMake() bool {
	return g.programs["make"] || g.programs["gmake"] || g.indirect()
}

// indirect reports whether a gate runs commands that its own text does not show.
func (g *gateSet) indirect() bool {
	for script := range g.scripts {
		if lang := languageOf(script); lang == shell || lang == unknown {
			return true
		}
	}
	return false
}
