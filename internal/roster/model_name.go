package roster

import (
	"path"
	"slices"
	"strings"

	"agent-team/internal/agent/catalog"
	"agent-team/internal/lazy"
)

// spelling matches what services and CLIs put around a model's own name.
var spelling = lazy.Regexp(strings.Join([]string{
	`^.*/`,                                // a route: anthropic/, openrouter/openai/
	`^([a-z-]+\.)?anthropic\.|-v\d+:\d+$`, // Bedrock's us.anthropic. and -v1:0
	`[-@](20\d{6}|20\d\d-\d\d-\d\d)(-v\d+)?\b`, // the date of one release
	`\[\w+\]$|[-:@]latest$|:\d$`,               // a variant: [1m] is only a larger window
}, "|"))

// plainModel returns a model's name in one spelling. It is "" for the name that stands for a CLI's default.
func plainModel(name string) string {
	name = spelling.ReplaceAllString(strings.ToLower(strings.TrimSpace(name)), "")
	if name == "default" {
		return ""
	}
	return strings.ReplaceAll(name, ".", "-")
}

// meanings lists the models that a name may stand for, as globs. An alias such as "opus" moves with each release,
// so it stands for every model of its family.
func meanings(name, vendor string) []string {
	name = plainModel(name)
	if name == "" {
		return nil
	}
	for _, about := range catalog.All() {
		if family := about.Aliases[name]; family != nil && (vendor == "" || vendor == about.Provider) {
			return append([]string{name}, family...)
		}
	}
	return []string{name}
}

// overlap reports whether two lists of meanings have a model in common.
func overlap(a, b []string) bool {
	covers := func(glob, name string) bool {
		matches, _ := path.Match(glob, name) // a name that is no glob is compared as it is
		return matches || glob == name
	}
	return slices.ContainsFunc(a, func(x string) bool {
		return slices.ContainsFunc(b, func(y string) bool { return covers(x, y) || covers(y, x) })
	})
}
