package toolchain

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// toxSettings holds the commands of each environment. Those under "" serve one that has none of its own.
type toxSettings struct {
	from     string
	listed   string // the environments that run by default
	commands map[string][]string
}

type toxEnvironmentTable struct {
	Commands [][]any `toml:"commands"` // a word, or a table that stands for some
}

type toxTable struct {
	Legacy string                         `toml:"legacy_tox_ini"`
	List   []any                          `toml:"env_list"`
	Base   toxEnvironmentTable            `toml:"env_run_base"`
	Env    map[string]toxEnvironmentTable `toml:"env"`
}

func (b *cookbook) tox(dir string) toxSettings {
	from, text := b.first(dir, "tox.ini")
	if text != "" {
		return parseToxINI(from, text)
	}
	var project struct {
		Tool struct{ Tox toxTable }
	}
	table := &project.Tool.Tox
	from, text = b.first(dir, "tox.toml pyproject.toml")
	// What cannot be read declares nothing.
	if strings.HasSuffix(from, "tox.toml") {
		_ = toml.Unmarshal([]byte(text), table)
	} else {
		_ = toml.Unmarshal([]byte(text), &project)
	}
	if table.Legacy != "" {
		return parseToxINI(from, table.Legacy)
	}
	s := toxSettings{from: from, listed: quoteAll(textsOf(table.List)), commands: map[string][]string{}}
	environments := map[string]toxEnvironmentTable{"": table.Base}
	maps.Copy(environments, table.Env)
	for name, environment := range environments {
		for _, command := range environment.Commands {
			words := textsOf(command)
			for i, word := range words {
				words[i] = fillIn(word, "{", "}", toxValue)
			}
			s.commands[name] = append(s.commands[name], strings.ReplaceAll(quoteAll(words), "'$", "$'"))
		}
	}
	return s
}

// textsOf returns the texts among the values, and those that a table has as its default.
func textsOf(values []any) (texts []string) {
	for _, value := range values {
		switch value := value.(type) {
		case string:
			texts = append(texts, value)
		case map[string]any:
			byDefault, _ := value["default"].([]any)
			texts = append(texts, textsOf(byDefault)...)
		}
	}
	return texts
}

func parseToxINI(from, text string) toxSettings {
	s := toxSettings{from: from, commands: map[string][]string{}}
	section, key := "", ""
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\\\n", " "), "\n") {
		value := strings.TrimSpace(line)
		switch {
		case value == "" || strings.ContainsAny(value[:1], "#;"):
			continue
		case strings.HasPrefix(value, "["):
			section, key = strings.Trim(value, "[]"), ""
			continue
		case value[0] == line[0]:
			key, value, _ = strings.Cut(line, "=")
			key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		}
		name, isEnvironment := strings.CutPrefix(section, "testenv")
		if isOneOf(key, "envlist env_list") {
			s.listed += " " + value
		}
		if !isEnvironment || !strings.HasPrefix(key, "commands") || value == "" {
			continue
		}
		name = strings.TrimPrefix(name, ":")
		factor, conditional, hasFactor := strings.Cut(value, ": ")
		if hasFactor && !strings.Contains(factor, " ") {
			name, value = cmp.Or(name, factor), conditional
		}
		s.commands[name] = append(s.commands[name], withoutMarks(fillIn(value, "{", "}", toxValue)))
	}
	return s
}

func toxValue(inside string) string {
	name, byDefault, _ := strings.Cut(inside, ":")
	switch strings.ReplaceAll(name, "_", "") {
	case "posargs":
		return byDefault
	case "toxinidir", "toxroot":
		return "."
	case "envpython":
		return "python"
	default:
		return unknownValue
	}
}

func (b *cookbook) followTox(c call) (found []*recipe) {
	s := b.tox(c.dir)
	chosen := c.value("-e")
	for _, word := range c.words() {
		if strings.HasPrefix(word, "-e") {
			chosen = cmp.Or(chosen, word[len("-e"):])
		}
	}
	isDivider := func(r rune) bool { return strings.ContainsRune(", '", r) }
	names := strings.FieldsFunc(cmp.Or(chosen, s.listed, "py"), isDivider)
	for i, name := range names {
		if s.commands[name] == nil {
			names[i] = ""
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if s.commands[name] != nil {
			command := "tox -e " + quote(cmp.Or(name, "py"))
			head := recipe{kind: toxEnvironment, name: name, from: s.from, dir: c.dir, command: command}
			found = append(found, b.fill(head, nil, s.commands[name]...))
		}
	}
	return found
}
