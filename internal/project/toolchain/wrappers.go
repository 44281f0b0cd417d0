package toolchain

import (
	"path"
	"slices"
	"strings"
)

// wrapper is a program that starts another one.
type wrapper struct {
	name   string // with its subcommand
	valued string // its flags that take the next word
}

const uvValued = "--with --group --only-group --no-group --extra --python -p --package --project --directory --from"

var wrappers = []wrapper{
	{"env", "-u"}, {"time", ""}, {"exec", ""}, {"nice", "-n"}, {"xargs", "-n -P -I -L"}, {"xvfb-run", ""},
	{"cross-env", ""}, {"nyc", "--reporter -r --exclude --include"}, {"c8", "--reporter -r --exclude --include"},
	{"npx", "-p --package"}, {"npm exec", "-p --package"}, {"pnpm exec", ""}, {"pnpm dlx", ""}, {"yarn exec", ""},
	{"yarn dlx", ""}, {"bunx", ""}, {"bun x", ""},
	{"uv run", uvValued}, {"uv tool run", uvValued}, {"uvx", uvValued}, {"poetry run", ""}, {"pipenv run", ""},
	{"pdm run", ""}, {"pipx run", "--spec"}, {"coverage run", "--source --rcfile --include --omit"},
	{"python", "-W -X"}, {"bundle exec", ""}, {"go tool", ""}, {"go run", "-tags"},
}

// unwrapped moves what only starts the program from the arguments to the wrapper.
func (c call) unwrapped() call {
	for {
		length := wrapperLength(c)
		if length == 0 || length >= len(c.args) {
			return c
		}
		taken := call{args: c.args[:length]}
		c.dir = path.Join(c.dir, taken.value("--directory"))
		c.wrapper, c.args = slices.Concat(c.wrapper, taken.args), c.args[length:]
	}
}

func wrapperLength(c call) int {
	words := c.words()
	if len(words) == 0 {
		return 0
	}
	words[0] = c.program()
	if strings.Trim(words[0], "0123456789.") == "python" {
		words[0] = "python"
	}
	switch words[0] {
	case "timeout":
		return 2
	case "find":
		return slices.Index(words, "-exec") + 1
	case "dotenv":
		return slices.Index(words, "--") + 1
	}
	for _, w := range wrappers {
		name := strings.Fields(w.name)
		if len(words) < len(name) || !slices.Equal(words[:len(name)], name) {
			continue
		}
		if w.name == "python" && len(words) > 1 && words[1] == "-c" {
			return 0
		}
		length := len(name)
		for length < len(words) && (isFlag(words[length]) || isAssignment(words[length])) {
			if isOneOf(words[length], w.valued) {
				length++
			}
			length++
		}
		return length
	}
	return 0
}

func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	isOdd := func(r rune) bool { return !isAlphanumeric(r) && r != '_' }
	return found && name != "" && !strings.ContainsFunc(name, isOdd)
}

// isWrappedIn reports whether one of the programs starts the call.
func (c call) isWrappedIn(list string) bool {
	return slices.ContainsFunc(c.wrapper, func(a arg) bool { return isOneOf(path.Base(a.text), list) })
}
