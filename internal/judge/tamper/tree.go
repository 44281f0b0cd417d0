package tamper

import (
	"path"
	"strings"

	"go.yaml.in/yaml/v3"
)

// node is a part of a configuration in any format: a value, or the nodes of a table or a list.
// The items of a list have no key.
type node struct {
	key, value string
	children   []node
}

// readTree reads as much of a configuration as it can.
func readTree(file string, content []byte) node {
	base, start := path.Base(file), strings.TrimSpace(string(content[:min(len(content), 100)]))
	switch {
	case hasSuffix(base, "ignore"):
		return readIgnoreFile(content)
	case hasSuffix(base, ".toml"):
		return readTOML(newSource(shell, content))
	case hasSuffix(base, ".ini", ".cfg", "pylintrc", ".flake8", ".coveragerc"):
		return readINI(content)
	case languageOf(file) == javascript, hasSuffix(base, ".json", ".jsonc", ".json5"), hasPrefix(start, "{", "/"):
		s := newSource(javascript, content)
		return node{children: readNodes(s, 0, len(s.tokens), 0)}
	}
	var document yaml.Node
	// One that does not parse shows as lost settings.
	_ = yaml.Unmarshal(content, &document)
	return fromYAML(&document)
}

func readIgnoreFile(content []byte) node {
	patterns := node{key: "ignore"}
	for line := range strings.Lines(string(content)) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			patterns.children = append(patterns.children, node{value: line})
		}
	}
	return node{children: []node{patterns}}
}

// fromYAML does not follow aliases, which could multiply the document.
func fromYAML(y *yaml.Node) node {
	n := node{value: y.Value}
	for i := 0; i < len(y.Content); i++ {
		key := ""
		if y.Kind == yaml.MappingNode {
			key = y.Content[i].Value
			i++
		}
		child := fromYAML(y.Content[i])
		child.key = key
		n.children = append(n.children, child)
	}
	return n
}

func readINI(content []byte) node {
	sections := []node{{}}
	for line := range strings.Lines(string(content)) {
		indented := line[0] == ' ' || line[0] == '\t'
		line, _, _ = strings.Cut(line, " #")
		line = strings.TrimSpace(line)
		section := &sections[len(sections)-1]
		cut := strings.IndexAny(line, "=:")
		switch {
		case line == "" || hasPrefix(line, "#", ";"):
			continue
		case !indented && line[0] == '[':
			sections = append(sections, node{key: strings.Trim(line, "[]")})
			continue
		case cut > 0 && (!indented || len(section.children) == 0):
			section.children = append(section.children, node{key: strings.TrimSpace(line[:cut])})
			line = line[cut+1:]
		case len(section.children) == 0:
			continue
		}
		setting := &section.children[len(section.children)-1]
		setting.children = append(setting.children, readINIValues(line)...)
	}
	return node{children: sections}
}

// readINIValues splits a list. In flake8's `file: A, B` the file is the key of each code.
func readINIValues(line string) (values []node) {
	key := ""
	for _, word := range strings.Fields(strings.ReplaceAll(line, ",", " ")) {
		if file, code, ok := strings.Cut(word, ":"); ok {
			key, word = file, code
		}
		if word != "" {
			values = append(values, node{key: key, value: word})
		}
	}
	return values
}

func readTOML(s *source) node {
	tables := []node{{}}
	for i := 0; i < len(s.tokens); {
		if s.at(i) == "[" {
			tables = append(tables, node{key: strings.Trim(s.joined(i, s.next(i)), "[]")})
			i = s.next(i)
			continue
		}
		end := s.next(i)
		for !s.token(end).first {
			end = s.next(end)
		}
		table := &tables[len(tables)-1]
		table.children = append(table.children, readNodes(s, i, end, 0)...)
		i = end
	}
	return node{children: append(tables[0].children, tables[1:]...)}
}

// readNodes reads the items between commas, in TOML, JSON or JavaScript.
func readNodes(s *source, from, to, depth int) (nodes []node) {
	start := from
	for i := from; i <= to && depth < 2*maxDepth; i = s.next(i) {
		separates := oneOf(s.at(i), ",", ";")
		beginsStatement := s.lang == javascript && s.token(i).first && s.at(i+1) != ":" &&
			oneOf(s.at(i), "import", "export", "const", "let", "var", "module")
		if i < to && !separates && !beginsStatement {
			continue
		}
		if start < i {
			nodes = append(nodes, readNode(s, start, i, depth))
		}
		start = i
		if separates {
			start++
		}
	}
	return nodes
}

// readNode reads one item. Of a call it keeps the arguments, and of an import nothing.
func readNode(s *source, from, to, depth int) (n node) {
	if s.lang == javascript && (s.at(from) == "import" || s.is(s.next(from+1), "=", "require")) {
		return n
	}
	assigns := "="
	if s.lang == javascript {
		assigns = ":"
	}
	at := s.find(from, assigns)
	if at >= 0 && at < to {
		n.key, from = s.joined(from, at), at+1
	}
	for i := from; i < to; i = s.next(i) {
		if oneOf(s.at(i), "(", "[", "{") {
			inner := node{children: readNodes(s, i+1, s.token(i).closer, depth+1)}
			if s.at(i-1) == "globalIgnores" {
				inner.key = "ignores"
			}
			n.children = append(n.children, inner)
		}
	}
	if len(n.children) == 0 {
		n.value = s.joined(from, to)
	}
	if len(n.children) == 1 && n.children[0].key == "" {
		n.children = n.children[0].children
	}
	return n
}

// joined returns the tokens without spaces or quotes.
func (s *source) joined(from, to int) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		if s.token(i).quoted {
			text.WriteString(unquote(s.at(i)))
		} else {
			text.WriteString(s.at(i))
		}
	}
	return text.String()
}
