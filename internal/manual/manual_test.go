// Package manual has only tests. They hold the README, docs/ and skills/ to the product.
package manual

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"agent-team/internal/testkit"
)

// A page is one Markdown file, taken apart.
type page struct {
	name   string // from the top of the checkout
	prose  string // all but the fenced blocks
	blocks []block
}

type block struct{ language, text string }

var (
	fenced = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	span   = regexp.MustCompile("`([^`]+)`")
)

func parse(name, text string) page {
	p := page{name: name, prose: fenced.ReplaceAllString(text, "")}
	for _, match := range fenced.FindAllStringSubmatch(text, -1) {
		p.blocks = append(p.blocks, block{match[1], match[2]})
	}
	return p
}

// spans is the inline code, each on one line.
func (p page) spans() []string {
	found := captures(span, p.prose)
	for i, text := range found {
		found[i] = strings.Join(strings.Fields(text), " ")
	}
	return found
}

// captures returns the first group of each match.
func captures(pattern *regexp.Regexp, text string) []string {
	var found []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(testkit.Root(), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// files lists what ends in suffix at or under each of the checkout's places.
func files(t *testing.T, suffix string, places ...string) []string {
	t.Helper()
	var names []string
	for _, place := range places {
		err := fs.WalkDir(os.DirFS(testkit.Root()), place, func(name string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(name, suffix) {
				names = append(names, name)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return names
}

// output runs a command in an empty folder, and returns all that it printed.
func output(t *testing.T, env []string, program string, args ...string) (string, error) {
	t.Helper()
	var out bytes.Buffer
	cmd := exec.CommandContext(t.Context(), testkit.Binary(t, program), args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = testkit.TempDir(t), env, &out, &out
	err := cmd.Run()
	return out.String(), err
}

// hold fails for each mistake that check finds in the manual. To show that check can find one,
// it is also given planted pages, each with a part of the message that it must answer with.
func hold(t *testing.T, check func(page) (mistakes []string), planted map[string]string) {
	t.Helper()
	for _, name := range files(t, ".md", "README.md", "docs", "skills", "templates/README.md") {
		for _, mistake := range check(parse(name, read(t, name))) {
			t.Errorf("%s: %s", name, mistake)
		}
	}
	for text, want := range planted {
		if got := check(parse("docs/planted.md", text)); !strings.Contains(strings.Join(got, "\n"), want) {
			t.Errorf("the check of %q found %q, and nothing about %q", text, got, want)
		}
	}
}
