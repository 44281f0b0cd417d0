package visible

import (
	"bytes"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// parts are the places in a page that are not shown as prose.
type parts struct {
	blocks, spans []text.Segment // of code
	html          []text.Segment
	unseen        []text.Segment // alt text, a fence's remarks, and the link definitions that nothing uses
	definitions   []text.Segment // the other link definitions
	rows          []text.Segment // of tables
	notes         []note
}

// survey finds the parts by parsing the page.
func survey(page []byte) (found parts) {
	var definitions []*ast.LinkReferenceDefinition
	linked := map[string]bool{}
	images := 0 // how many are around the node
	link := func(to *ast.ReferenceLink) {
		if to != nil {
			linked[util.ToLinkReference(to.Value)] = true
		}
	}
	visit := func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			found.add(node, page, images > 0)
		}
		switch node := node.(type) {
		case *ast.Link:
			link(node.Reference)
		case *ast.Image:
			link(node.Reference)
			if entering {
				images++
			} else {
				images--
			}
		case *ast.LinkReferenceDefinition:
			if entering {
				definitions = append(definitions, node)
			}
		}
		return ast.WalkContinue, nil
	}
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(page)), visit) // visit returns no error
	for _, definition := range definitions {
		label := util.ToLinkReference(definition.Label)
		if linked[label] {
			delete(linked, label) // of several with one label, the first counts
			found.definitions = append(found.definitions, whole(definition.Lines())...)
		} else {
			found.unseen = append(found.unseen, linesOf(definition)...)
		}
	}
	return found
}

func (p *parts) add(node ast.Node, page []byte, inImage bool) {
	switch node := node.(type) {
	case *ast.Paragraph, *ast.TextBlock:
		p.addTable(node, page)
		p.addNotes(node, page)
	case *ast.CodeBlock:
		p.blocks = append(p.blocks, linesOf(node)...)
	case *ast.FencedCodeBlock:
		p.blocks = append(p.blocks, linesOf(node)...)
		if node.Info != nil {
			info := node.Info.Segment
			language := bytes.IndexAny(info.Value(page), " \t")
			if language >= 0 {
				p.unseen = append(p.unseen, info.WithStart(info.Start+language))
			}
		}
	case *ast.Text:
		if inImage {
			p.unseen = append(p.unseen, node.Segment)
		} else if node.Parent().Kind() == ast.KindCodeSpan {
			p.spans = append(p.spans, node.Segment)
		}
	case *ast.RawHTML:
		if inImage {
			p.unseen = append(p.unseen, whole(node.Segments)...)
		}
		p.html = append(p.html, whole(node.Segments)...)
	case *ast.HTMLBlock:
		lines := text.NewSegments()
		lines.AppendAll(linesOf(node))
		if node.HasClosure() {
			lines.Append(node.ClosureLine)
		}
		p.html = append(p.html, whole(lines)...)
	}
}

func linesOf(block ast.Node) []text.Segment { return block.Lines().Sliced(0, block.Lines().Len()) }

// whole joins lines into one segment, or into none if there are none.
func whole(lines *text.Segments) []text.Segment {
	if lines.Len() == 0 {
		return nil
	}
	return []text.Segment{text.NewSegment(lines.At(0).Start, lines.At(lines.Len()-1).Stop)}
}
