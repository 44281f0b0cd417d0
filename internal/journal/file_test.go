package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

const firstLine = `{"seq":1,"type":"started","text":"start","start":{"version":1,"run":"r"}}` + "\n"

func note(seq int, text string) string {
	return fmt.Sprintf(`{"seq":%d,"type":"note","text":%q}`+"\n", seq, text)
}

// journalOf returns the folder of a run whose journal holds the text.
func journalOf(t *testing.T, text string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(Path(dir), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

// news returns the text of each event that the reader has not seen yet.
func news(r *Reader) (string, error) {
	var texts []string
	err := r.Update(func(e Event) { texts = append(texts, e.Text) })
	return strings.Join(texts, " "), err
}

func checkError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, want %q", err, want)
	}
}

func TestReading(t *testing.T) {
	const torn = `{"seq":2,"type":"no`
	long := strings.Repeat("x", 1<<17)
	tests := []struct{ name, journal, want, err string }{
		{"whole lines", firstLine + note(2, "a") + note(3, "b"), "start a b", ""},
		{"a long line", firstLine + note(2, long), "start " + long, ""},
		{"a torn last line", firstLine + torn, "start", ""},
		{"a torn line and its successor", firstLine + torn + "\n" + note(2, "a"), "start a", ""},
		{"zeros from a power cut", firstLine + "\x00\x00\n" + note(2, "a"), "start a", ""},
		{"a number twice", firstLine + note(2, "a") + note(2, "b") + note(3, "c"), "start a c", ""},
		{"a later release's type", firstLine + `{"seq":2,"type":"new","text":"a","more":1}` + "\n", "start a", ""},
		{"a lost line", firstLine + note(3, "b"), "start", "event 2 is missing"},
		{"a line that was damaged later", firstLine + torn + "\n" + note(3, "b"), "start", "event 2 is missing"},
		{"no payload", firstLine + `{"seq":2,"type":"gate"}` + "\n", "start", "event 2 is missing or incomplete"},
		{"empty", "", "", "it has no first event"},
		{"no start", note(1, "a"), "", "it does not begin with the start of a run"},
		{"a newer format", strings.Replace(firstLine, `"version":1`, `"version":99`, 1), "", "has format 99"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := news(&Reader{Dir: journalOf(t, tt.journal)})
			checkError(t, err, tt.err)
			if got != tt.want {
				t.Errorf("read %.100q, want %.100q", got, tt.want)
			}
		})
	}
}

func TestAReaderGetsEachEventOnceAsTheFileGrows(t *testing.T) {
	text := firstLine + note(2, "a") + note(3, "b")
	r := &Reader{Dir: t.TempDir()}
	var got []string
	for size := len(firstLine); size <= len(text); size++ {
		if err := os.WriteFile(Path(r.Dir), []byte(text[:size]), 0o600); err != nil {
			t.Fatal(err)
		}
		more, err := news(r)
		checkError(t, err, "")
		got = append(got, strings.Fields(more)...)
	}
	if want := []string{"start", "a", "b"}; !slices.Equal(got, want) {
		t.Errorf("read %q, want %q", got, want)
	}
}

func TestReadStart(t *testing.T) {
	tests := []struct{ name, journal, run, err string }{
		{"what follows is not read", firstLine + note(9, "a"), "r", ""},
		{"torn", firstLine[:40], "", "is damaged"},
		{"a newer format with other types", `{"start":{"version":99,"run":7}}` + "\n", "", "upgrade agent-team"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			start, err := ReadStart(journalOf(t, tt.journal))
			checkError(t, err, tt.err)
			if start.Run != tt.run {
				t.Errorf("the run is %q, want %q", start.Run, tt.run)
			}
		})
	}
	if _, err := ReadStart(t.TempDir()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("without a journal: %v", err)
	}
}

func TestLastLine(t *testing.T) {
	long := note(2, strings.Repeat("x", 40<<10))
	tests := []struct{ name, before, last string }{
		{"empty", "", ""},
		{"one line", "", firstLine},
		{"several", firstLine + note(2, "a"), note(3, "b")},
		{"torn", firstLine, `{"seq":2`},
		{"long", firstLine, long},
		{"after a long one", firstLine + long, note(3, "b")},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			line, offset, err := LastLine(journalOf(t, tt.before+tt.last))
			if err != nil || string(line) != tt.last || offset != int64(len(tt.before)) {
				t.Errorf("got %.50q at %d, %v; want %.50q at %d", line, offset, err, tt.last, len(tt.before))
			}
		})
	}
}
