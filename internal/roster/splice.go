package roster

import (
	"cmp"
	"slices"
	"strings"
)

// item is an entry of an object or an element of a list, as a stretch of a Document's text.
type item struct {
	node
	word       string // its word in a path
	start, end int
	comma      int // where its comma is; 0 when it has none
}

func items(holder node) []item {
	var all []item
	for _, e := range holder.entries() {
		all = append(all, item{node: e.node, word: e.name, start: e.nameAt.offset})
	}
	for _, n := range holder.elements() {
		all = append(all, item{node: n, word: n.label(), start: n.value.StartOffset})
	}
	for i := range all {
		v := all[i].value
		all[i].end = v.EndOffset
		// The parser marks a trailing comma by an AfterExtra that is not nil.
		if i < len(all)-1 || v.AfterExtra != nil {
			all[i].comma = v.EndOffset + len(v.AfterExtra)
		}
	}
	return all
}

func indexOf(all []item, word string) int {
	return slices.IndexFunc(all, func(it item) bool { return it.word == word })
}

// appended is the text with one more item at the end of holder, laid out like the one before it.
func (d *Document) appended(holder node, addition string) string {
	text, all, closing := d.text, items(holder), holder.value.EndOffset-1
	closingIndent, closesAlone := indentAt(text, closing)
	line := closing - len(closingIndent)
	if len(all) == 0 {
		if closesAlone {
			return text[:line] + closingIndent + d.indentUnit() + addition + d.eol() + text[line:]
		}
		if holder.value == &d.root {
			addition = d.eol() + d.indentUnit() + addition + d.eol()
		}
		return text[:closing] + addition + text[closing:]
	}
	last := all[len(all)-1]
	indent, leads := indentAt(text, last.start)
	switch {
	case closesAlone && last.comma > 0:
		return text[:line] + indent + addition + "," + d.eol() + text[line:]
	case closesAlone:
		return text[:last.end] + "," + text[last.end:line] + indent + addition + d.eol() + text[line:]
	case leads:
		return text[:last.end] + "," + d.eol() + indent + addition + text[last.end:]
	default:
		return text[:last.end] + ", " + addition + text[last.end:]
	}
}

// without is the text less item i, its comma, and the space or the line that it leaves empty.
func (d *Document) without(all []item, i int) string {
	it := all[i]
	before, after := d.text[:it.start], d.text[it.end:]
	if it.comma > 0 {
		after = d.text[it.end:it.comma] + d.text[it.comma+1:]
	} else if i > 0 {
		before = before[:all[i-1].comma] + before[all[i-1].comma+1:]
	}
	_, leads := indentAt(before, len(before))
	trimmed, rest := strings.TrimRight(before, " \t"), strings.TrimLeft(after, " \t")
	next, endsLine := strings.CutPrefix(strings.TrimPrefix(rest, "\r"), "\n")
	switch {
	case leads && endsLine:
		return trimmed + next
	case !leads && (endsLine || i == len(all)-1):
		return trimmed + after
	default:
		return before + rest
	}
}

// indentAt is the indentation of the line that holds offset, and whether nothing else comes before offset.
func indentAt(text string, offset int) (indent string, leads bool) {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
	rest := strings.TrimLeft(line, " \t")
	return line[:len(line)-len(rest)], rest == ""
}

// indentUnit is one level of the file's indentation.
func (d *Document) indentUnit() (unit string) {
	if all := items(d.find()); len(all) > 0 {
		unit, _ = indentAt(d.text, all[0].start)
	}
	return cmp.Or(unit, "  ")
}

func (d *Document) eol() string {
	if strings.Contains(d.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
