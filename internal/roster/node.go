package roster

import (
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"agent-team/internal/sanitize"
)

// node is a value in a layer, and the key by which messages call it.
type node struct {
	layer *layer
	key   string
	value *hujson.Value // nil for a key that is absent
}

// entry is one key of an object, with its value.
type entry struct {
	node
	name   string
	nameAt origin
}

func (n node) origin() origin { return origin{n.layer, n.value.StartOffset} }

// kind is the first byte of the value's grammar. An absent value is null.
func (n node) kind() hujson.Kind {
	if n.value == nil {
		return 'n'
	}
	return n.value.Value.Kind()
}

// literal is nil unless n is a string, number, boolean or null.
func (n node) literal() hujson.Literal {
	literal, _ := n.value.Value.(hujson.Literal)
	return literal
}

// entries is empty unless n is an object.
func (n node) entries() []entry {
	if n.kind() != '{' {
		return nil
	}
	var list []entry
	members := n.value.Value.(*hujson.Object).Members
	for i := range members {
		name := node{n.layer, "", &members[i].Name}
		text := name.literal().String()
		key := strings.TrimPrefix(n.key+"."+sanitize.Line(text, 64), ".")
		list = append(list, entry{node{n.layer, key, &members[i].Value}, text, name.origin()})
	}
	return list
}

// elements is empty unless n is a list.
func (n node) elements() []node {
	if n.kind() != '[' {
		return nil
	}
	var list []node
	values := n.value.Value.(*hujson.Array).Elements
	for i := range values {
		list = append(list, node{n.layer, indexed(n.key, i), &values[i]})
	}
	return list
}

func indexed(key string, i int) string { return fmt.Sprintf("%s[%d]", key, i) }

func (n node) child(name string) node {
	for _, e := range n.entries() {
		if e.name == name {
			return e.node
		}
	}
	return node{}
}

// label is what tells an element of a list from the others: a string's text, or an object's name.
func (n node) label() string {
	if n.kind() == '{' {
		n = n.child("name")
	}
	if n.kind() != '"' {
		return ""
	}
	return n.literal().String()
}

// describe is the value as a message shows it.
func (n node) describe() string {
	switch n.kind() {
	case '{':
		return "an object"
	case '[':
		return "a list"
	default:
		return sanitize.Line(string(n.literal()), 40)
	}
}
