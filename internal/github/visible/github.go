package visible

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"agent-team/internal/lazy"
)

// GitHub adds tables and footnotes to Markdown. The parser takes both for paragraphs, since its extension for them
// would slow every start of the program.

var (
	underHeader = lazy.Regexp(`^\s*\|?\s*:?-+:?\s*(\|\s*:?-+:?\s*)*\|?\s*$`)
	noteMark    = lazy.Regexp(`\[\^[^\]\s]+\]`)
	footnote    = lazy.Regexp(`^\s*(\[\^[^\]\s]+\]):`)
)

// addTable notes the rows of a table in the paragraph, and the cells for which its header has no column.
func (p *parts) addTable(paragraph ast.Node, page []byte) {
	lines := linesOf(paragraph)
	for i := 1; i < len(lines); i++ {
		columns := len(cellEnds(lines[i], page))
		if !underHeader.MatchString(string(lines[i].Value(page))) || len(cellEnds(lines[i-1], page)) != columns {
			continue
		}
		p.rows = append(p.rows, lines[i-1:]...)
		for _, row := range lines[i+1:] {
			if ends := cellEnds(row, page); len(ends) > columns {
				p.unseen = append(p.unseen, text.NewSegment(ends[columns-1], ends[len(ends)-1]))
			}
		}
		return
	}
}

// cellEnds returns where each cell of a row ends, with its bar.
func cellEnds(row text.Segment, page []byte) (ends []int) {
	row = row.TrimLeftSpace(page)
	row = row.TrimRightSpace(page)
	for at := row.Start + 1; at < row.Stop; at++ {
		if page[at] == '|' && page[at-1] != '\\' && at+1 < row.Stop {
			ends = append(ends, at+1)
		}
	}
	return append(ends, row.Stop)
}

// splitByCells tells code spans from what would be one outside a table, where a bar or a new row ends the cell.
func (p *parts) splitByCells(page []byte) (spans, split []text.Segment) {
	rows := only(page, p.rows)
	for _, span := range p.spans {
		if bytes.ContainsAny(bytes.ReplaceAll(span.Value(rows), []byte(`\|`), nil), "|\n") {
			split = append(split, span)
		} else {
			spans = append(spans, span)
		}
	}
	return spans, split
}

// note is a footnote. GitHub shows one only if the text refers to it.
type note struct {
	mark  []byte // such as [^1]
	place text.Segment
}

// addNotes notes the footnotes that begin in the paragraph. The last goes on through the indented text after it.
func (p *parts) addNotes(paragraph ast.Node, page []byte) {
	first := len(p.notes)
	for _, line := range linesOf(paragraph) {
		if match := footnote.FindStringSubmatch(string(line.Value(page))); match != nil {
			p.notes = append(p.notes, note{[]byte(match[1]), line})
		} else if len(p.notes) > first {
			p.notes[len(p.notes)-1].place.Stop = line.Stop
		}
	}
	if next := paragraph.NextSibling(); len(p.notes) > first && next != nil && next.Kind() == ast.KindCodeBlock {
		p.notes[len(p.notes)-1].place.Stop = whole(next.Lines())[0].Stop
	}
}

// unusedNotes returns the footnotes to which nothing refers that a reader sees as prose.
func unusedNotes(notes []note, prose []byte) (unused []text.Segment) {
	for _, n := range notes {
		unused = append(unused, n.place)
	}
	shown := bytes.ToLower(blanked(prose, unused))
	used := map[string]bool{}
	for _, mark := range noteMark.FindAllString(string(shown), -1) {
		used[mark] = true
	}
	unused = nil
	for _, n := range notes {
		mark := string(bytes.ToLower(n.mark))
		if !used[mark] {
			unused = append(unused, n.place)
		}
		delete(used, mark) // of several with one mark, the first is shown
	}
	return unused
}
