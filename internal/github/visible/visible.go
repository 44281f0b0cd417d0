// Package visible takes out of a text what a person who reads it on GitHub does not see.
package visible

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// Plain returns s without the characters that have no shape. The joiners stay, since scripts and emoji need them.
func Plain(s string) string {
	return strings.Map(func(r rune) rune {
		shapeless := unicode.Is(unicode.Cf, r) || r >= 0xE0000 && r <= 0xE0FFF
		if shapeless && !unicode.Is(unicode.Join_Control, r) {
			return -1
		}
		return r
	}, s)
}

// hiddenHTML matches a comment, and what a browser takes for one. One that is never closed hides the rest.
const hiddenHTML = `(?s)<!--(?:-?>|.*?(?:-->|$))|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|<[!?][A-Za-z][^>]*>`

// Markdown returns source without HTML comments, link definitions that nothing uses, and characters that have no
// shape. Code is shown as it is written, so a comment in code stays. cut reports whether anything was taken out.
func Markdown(source string) (shown string, cut bool) {
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source)
	page := []byte(source)
	code, unused := survey(page)
	outsideCode := bytes.Clone(page)
	for _, part := range code {
		copy(outsideCode[part.Start:], bytes.Repeat([]byte(" "), part.Stop-part.Start))
	}
	for _, match := range regexp.MustCompile(hiddenHTML).FindAllIndex(outsideCode, -1) {
		unused = append(unused, text.NewSegment(match[0], match[1]))
	}
	for _, part := range unused {
		clear(page[part.Start:part.Stop])
	}
	shown = Plain(strings.ReplaceAll(string(page), "\x00", ""))
	return shown, shown != source
}

// survey returns the parts of the page that are code, and those that define a link which nothing uses.
func survey(page []byte) (code, unused []text.Segment) {
	var definitions []*ast.LinkReferenceDefinition
	linked := map[string]bool{}
	visit := func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			code = append(code, linesOf(node)...)
		case *ast.Text:
			// In a table a bar ends the cell, and with it what would be code elsewhere.
			if node.Parent().Kind() == ast.KindCodeSpan && !bytes.Contains(node.Value(page), []byte("|")) {
				code = append(code, node.Segment)
			}
		case *ast.Link:
			linked[string(node.Destination)] = true
		case *ast.Image:
			linked[string(node.Destination)] = true
		case *ast.LinkReferenceDefinition:
			definitions = append(definitions, node)
		}
		return ast.WalkContinue, nil
	}
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(page)), visit) // visit returns no error
	for _, definition := range definitions {
		if !linked[string(definition.Destination)] {
			unused = append(unused, linesOf(definition)...)
		}
	}
	return code, unused
}

func linesOf(block ast.Node) []text.Segment { return block.Lines().Sliced(0, block.Lines().Len()) }
