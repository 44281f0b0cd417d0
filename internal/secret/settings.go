package secret

import (
	"slices"
	"strings"

	"agent-team/internal/lazy"
)

var (
	// reference matches what stands for a value that is kept elsewhere: a variable's name, {env:NAME} or {file:PATH}.
	reference = lazy.Regexp(`^[A-Z]+(_[A-Z]+)+$|\{(env|file):`)
	// inline matches a header, an assignment or an option inside a longer text, such as an allowed command.
	inline = lazy.Regexp(`(?:(--[\w-]+)",\s*"|([\w-]+)"?[ \t]*[:=][ \t]*"?)` +
		`(?i:(bearer|basic|token) )?([\w+/.~-]+=*)`)
)

// LearnSettings takes in the secrets of a file of an agent CLI's settings, in JSON or TOML.
func (k *Known) LearnSettings(name, text string) {
	for _, found := range setting.FindAllStringSubmatch(text, -1) {
		key, value := found[1], found[2]+found[3]
		k.learn(Name{key, name}, slices.DeleteFunc(secretsIn(key, value, true), reference.MatchString))
	}
	// In JSON a line break between two headers is written \n.
	for _, found := range inline.FindAllStringSubmatch(strings.ReplaceAll(text, `\n`, "\n"), -1) {
		key, scheme, value := strings.TrimLeft(found[1]+found[2], "-"), found[3], found[4]
		kind := key
		if scheme != "" {
			kind = "TOKEN"
		}
		if strings.ContainsAny(value, "0123456789") { // prose and patterns have such shapes too
			k.learn(Name{key, name}, secretsIn(kind, value, false))
		}
	}
	k.learn(Name{File: name}, looseKeys(text))
}
