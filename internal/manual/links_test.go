package manual

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/testkit"
)

var (
	link        = regexp.MustCompile(`\]\(([^)\s]+)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
	testName    = regexp.MustCompile(`^(?:Test|Fuzz|Benchmark)[A-Z]\w*$`)
	function    = regexp.MustCompile(`(?m)^func (\w+)\(`)
)

// anchors names the page's headings as GitHub does.
func (p page) anchors() []string {
	found := captures(heading, p.prose)
	for i, text := range found {
		found[i] = strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(text), ""), " ", "-")
	}
	return found
}

func TestLinksResolve(t *testing.T) {
	hold(t, func(p page) (mistakes []string) {
		for _, target := range captures(link, span.ReplaceAllString(p.prose, "")) {
			if strings.Contains(target, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(target, "#")
			linked := p
			if file != "" {
				file = path.Join(path.Dir(p.name), file)
				if _, err := os.Stat(filepath.Join(testkit.Root(), file)); err != nil {
					mistakes = append(mistakes, "there is no file for the link to "+target)
					continue
				}
				if anchor != "" {
					linked = parse(file, read(t, file))
				}
			}
			if anchor != "" && !slices.Contains(linked.anchors(), anchor) {
				mistakes = append(mistakes, "there is no heading for the link to "+target)
			}
		}
		return mistakes
	}, map[string]string{
		"[a](gone.md)":                       "no file",
		"![a](docs/board.png)":               "no file",
		"[a](safety.md#gone)":                "no heading",
		"```sh\n# remark\n```\n[a](#remark)": "no heading",
	})
}

// The scenarios that CONTRIBUTING.md names are checked beside them, by TestEveryGuaranteeNamesTestsThatExist.
func TestNamedTestsExist(t *testing.T) {
	var known []string
	for _, name := range files(t, "_test.go", "cmd", "internal") {
		known = append(known, captures(function, read(t, name))...)
	}
	hold(t, func(p page) (mistakes []string) {
		for _, name := range p.spans() {
			if testName.MatchString(name) && !slices.Contains(known, name) {
				mistakes = append(mistakes, "there is no test called "+name)
			}
		}
		return mistakes
	}, map[string]string{"shown by `TestThatWasRenamed`": "TestThatWasRenamed"})
}

func TestTheManualIsReadInAnHour(t *testing.T) {
	pages, words := files(t, ".md", "docs"), 0
	for _, name := range pages {
		if path.Base(name) != "reference.md" { // it is generated, and is for looking things up
			words += len(strings.Fields(read(t, name)))
		}
	}
	if len(pages) > 10 || words > 13500 {
		t.Errorf("the manual has %d pages and %d words besides the reference; keep it to ten pages and 13,500 words", len(pages), words)
	}
}
