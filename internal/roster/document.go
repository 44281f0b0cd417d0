package roster

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Document is the text of a team.json. An edit rewrites only the bytes that it
// must, so comments, order, indentation, line ends and encoding survive.
//
// Each word of a path is a key of an object or, in a list, the element that
// is that string or has that name: "members", "opus", "model".
type Document struct {
	text     string
	root     hujson.Value
	encoding encoding.Encoding
}

// newDocument takes a file that parses as a layer.
func newDocument(data []byte) (*Document, error) {
	d := &Document{encoding: unicode.UTF8}
	for mark, marked := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": unicode.UTF8BOM,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(data, []byte(mark)) {
			d.encoding = marked
		}
	}
	text, err := d.encoding.NewDecoder().Bytes(data)
	if err != nil {
		return nil, err
	}
	return d, d.become(string(text))
}

func (d *Document) bytes() ([]byte, error) { return d.encoding.NewEncoder().Bytes([]byte(d.text)) }

func (d *Document) become(text string) error {
	root, err := hujson.Parse([]byte(text + "\n")) // for a comment on the last line
	if err != nil {
		return fmt.Errorf("edit the roster: %w", err)
	}
	d.text, d.root = text, root
	return nil
}

func (d *Document) find(path ...string) node {
	n := node{value: &d.root}
	for _, word := range path {
		all := items(n)
		i := indexOf(all, word)
		if i < 0 {
			return node{}
		}
		n = all[i].node
	}
	return n
}

// Has reports whether the file sets path to anything but null.
func (d *Document) Has(path ...string) bool { return d.find(path...).kind() != 'n' }

// Set puts value at path, on one line, and makes the objects that lead there.
func (d *Document) Set(value any, path ...string) error {
	text, err := oneLine(value)
	if err != nil {
		return err
	}
	return d.put(text, path)
}

func (d *Document) put(text string, path []string) error {
	if old := d.find(path...).value; old != nil {
		return d.become(d.text[:old.StartOffset] + text + d.text[old.EndOffset:])
	}
	above, word := path[:len(path)-1], path[len(path)-1]
	if !d.Has(above...) {
		if err := d.put(d.emptyHolder(above), above); err != nil {
			return err
		}
	}
	switch parent := d.find(above...); parent.kind() {
	case '{':
		return d.become(d.appended(parent, string(hujson.String(word))+": "+text))
	case '[':
		return d.become(d.appended(parent, text))
	default:
		return fmt.Errorf("set %s: %s is %s, which holds no keys", word, strings.Join(above, "."), parent.describe())
	}
}

// emptyHolder is the text that opens path. A section of the file has a line for each entry.
func (d *Document) emptyHolder(path []string) string {
	switch inside := d.eol() + d.indentUnit(); {
	case len(path) == 1 && path[0] == "members":
		return "[" + inside + "]"
	case len(path) == 1:
		return "{" + inside + "}"
	case len(path) == 2 && path[0] == "members":
		return `{"name": ` + string(hujson.String(path[1])) + "}"
	default:
		return "{}"
	}
}

// Remove takes out what is at path, if anything is. The comments around it stay.
func (d *Document) Remove(path ...string) error {
	all := items(d.find(path[:len(path)-1]...))
	if i := indexOf(all, path[len(path)-1]); i >= 0 {
		return d.become(d.without(all, i))
	}
	return nil
}

// oneLine is JSON as a person would type it: spaced, and with <prompt> unescaped.
func oneLine(value any) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "\t")
	err := encoder.Encode(value)
	return strings.NewReplacer(",\n", ", ", "\n", "", "\t", "").Replace(out.String()), err
}
