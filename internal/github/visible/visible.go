// Package visible takes out of a text what a person who reads it on GitHub does not see.
package visible

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/text"
)

const (
	// hiddenHTML matches a comment, and what a browser takes for one. One that is never closed hides the rest.
	hiddenHTML = `(?s)(<!--(?:-?>|.*?(?:--!?>|$))|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|<(?:[!?]|/[^A-Za-z])[^>]*>?)`

	// hiddenContent matches the text of an element that GitHub removes whole, or that a browser does not draw.
	hiddenContent = `(?is)<%[1]s\b[^>]*>(.*?)</%[1]s\s*>`

	// A link's title may stand on a line of its own, which in a quotation begins with >.
	title       = `\s[\s>]*(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\((?:\\.|[^()\\])*\))`
	destination = `[\s>]*(?:<[^<>\n]*>|\S+?)`
	linkTitle   = `(?s)\]\(` + destination + `(` + title + `)[\s>]*\)`
	definedAs   = `(?s)\]:` + destination + `(` + title + `)`

	// attributes matches them as a browser does, which takes the rest for part of a tag that is never closed.
	attributes = `(?s)</?[A-Za-z][^\s/>]*([\s/](?:=\s*"[^"]*"?|=\s*'[^']*'?|[^>])*)`
	address    = `(?i)\s(?:href|src)=(?:"[^\s"]*"|'[^\s']*')|\s*/$`
)

var undrawn = []string{"audio", "math", "noscript", "rp", "svg", "template", "video"}

// Markdown returns source without HTML comments and attributes, alt text, the titles of links, link definitions and
// footnotes that nothing uses, a table's surplus cells, and characters that have no shape. Addresses stay. Code is
// shown as it is written, so it stays whole. cut reports whether anything was taken out.
func Markdown(source string) (shown string, cut bool) {
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source)
	page := []byte(source)
	found := survey(page)
	spans, split := found.splitByCells(page)
	prose := blanked(page, slices.Concat(found.blocks, spans))
	// Elsewhere a < is shown as it is, and so neither opens nor closes anything.
	html := only(page, slices.Concat(found.html, split))
	all := text.NewSegment(0, len(page))
	unseen := slices.Concat(found.unseen, groups(hiddenHTML, html, all), groups(linkTitle, prose, all),
		groups(definedAs, prose, found.definitions...), shapelessEntities(prose))
	html = blanked(html, unseen)
	for _, element := range undrawn {
		unseen = append(unseen, groups(fmt.Sprintf(hiddenContent, element), html, all)...)
	}
	isAddress := regexp.MustCompile(address)
	for _, list := range groups(attributes, html, all) {
		from := list.Start
		for _, kept := range isAddress.FindAllIndex(list.Value(html), -1) {
			unseen = append(unseen, text.NewSegment(from, list.Start+kept[0]))
			from = list.Start + kept[1]
		}
		unseen = append(unseen, list.WithStart(from))
	}
	unseen = append(unseen, unusedNotes(found.notes, blanked(prose, unseen))...)
	for _, part := range unseen {
		clear(page[part.Start:part.Stop])
	}
	shown = Plain(strings.ReplaceAll(string(page), "\x00", ""))
	return shown, shown != source
}

// WithoutCode returns source with spaces in place of its code, so that every other byte keeps its place.
func WithoutCode(source string) string {
	found := survey([]byte(source))
	return string(blanked([]byte(source), slices.Concat(found.blocks, found.spans)))
}

func blanked(page []byte, parts []text.Segment) []byte {
	page = bytes.Clone(page)
	for _, part := range parts {
		copy(page[part.Start:], bytes.Repeat([]byte(" "), part.Stop-part.Start))
	}
	return page
}

// only returns the page with spaces in place of all but the parts.
func only(page []byte, parts []text.Segment) []byte {
	kept := bytes.Repeat([]byte(" "), len(page))
	for _, part := range parts {
		copy(kept[part.Start:], page[part.Start:part.Stop])
	}
	return kept
}

// groups returns where the pattern's first group matches, within these parts of the page.
func groups(pattern string, page []byte, within ...text.Segment) (matches []text.Segment) {
	compiled := regexp.MustCompile(pattern)
	for _, part := range within {
		for _, at := range compiled.FindAllSubmatchIndex(page[part.Start:part.Stop], -1) {
			matches = append(matches, text.NewSegment(part.Start+at[2], part.Start+at[3]))
		}
	}
	return matches
}
