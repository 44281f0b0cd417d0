package askcli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"agent-team/internal/agent/backend"
	"agent-team/internal/fail"
)

// prompt joins the words, or reads stdin when there are none, and adds the attachments.
func (o Options) prompt(words []string, c Console) (string, error) {
	text := strings.Join(words, " ")
	if len(words) == 0 || text == "-" {
		if slices.Contains(o.Files, "-") {
			return "", fail.Usage("stdin cannot be both the prompt and an attachment").Hint("give the prompt as words")
		}
		if _, ok := terminal(c.Stdin); ok {
			c.Notice("reading the prompt from the terminal; end it with Ctrl-D")
		}
		var err error
		text, err = readText("the prompt on stdin", c.Stdin)
		if err != nil {
			return "", err
		}
	}
	if strings.TrimSpace(text) == "" {
		return "", fail.Usage("the prompt is empty").Hint("give it as words or on stdin; see %s --help", c.Program)
	}
	for _, name := range o.Files {
		content, err := o.attachment(name, c)
		if err != nil {
			return "", err
		}
		if name == "-" {
			name = "stdin"
		}
		text += fmt.Sprintf("\n\n<attachment name=%q>\n%s\n</attachment>", name, strings.TrimSuffix(content, "\n"))
		if len(text) > backend.MaxPrompt {
			return "", fail.Usage("attachment %q (%d bytes) takes the prompt to %d bytes, and the limit is %d",
				name, len(content), len(text), backend.MaxPrompt)
		}
		if n := utf8.RuneCountInString(text); o.MaxChars > 0 && n > o.MaxChars {
			return "", fail.Usage("attachment %q (%d bytes) takes the prompt to %d characters, and the limit is %d",
				name, len(content), n, o.MaxChars)
		}
	}
	return text, nil
}

// attachment reads the file name: from the -d directory if it is there, else from the current one.
func (o Options) attachment(name string, c Console) (string, error) {
	if name == "-" {
		return readText("the attachment on stdin", c.Stdin)
	}
	inDir := filepath.Join(o.Dir, name)
	if _, err := os.Stat(inDir); err != nil || o.Dir == "" || filepath.IsAbs(name) {
		return readFile(name)
	}
	text, err := readFile(inDir)
	if info, missing := os.Stat(name); err == nil && missing == nil && info.Mode().IsRegular() {
		if other, _ := readFile(name); other != text {
			c.Notice(fmt.Sprintf("attached %s, not the %s in the current directory", inDir, name))
		}
	}
	return text, err
}

func readFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fail.Usage("attach: %w", err)
	}
	defer file.Close()
	what := fmt.Sprintf("attachment %q", path)
	if info, err := file.Stat(); err == nil && info.Size() > backend.MaxPrompt {
		return "", fail.Usage("%s is %d bytes, and the limit is %d", what, info.Size(), backend.MaxPrompt).
			Hint("name the file in the prompt, and the agent will read what it needs")
	}
	return readText(what, file)
}

// readText reads all of r, and refuses what a model could not be given whole and unchanged.
func readText(what string, r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, backend.MaxPrompt+1))
	switch {
	case err != nil:
		return "", fail.Usage("read %s: %w", what, err)
	case len(data) > backend.MaxPrompt:
		return "", fail.Usage("%s is over the limit of %d bytes", what, backend.MaxPrompt)
	case bytes.IndexByte(data, 0) >= 0 || !utf8.Valid(data):
		return "", fail.Usage("%s (%d bytes) is binary, or not UTF-8 text", what, len(data))
	}
	return string(data), nil
}
