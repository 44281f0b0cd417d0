package board

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"os"
	"strconv"
	"syscall"

	"agent-team/internal/fail"
	"agent-team/internal/history"
	"agent-team/internal/sanitize"
	"agent-team/internal/view/change"
	"agent-team/internal/view/report"
)

// maxText keeps a runaway gate's output from freezing the page.
const maxText = 2 << 20

// text is what is too long to send with every view: a file in the run's folder, or the reply that an event holds.
func (b *Board) text(r *http.Request) (string, error) {
	if name := r.URL.Query().Get("file"); name != "" {
		dir, err := history.Find(b.config.Sources.Home, r.PathValue("run"))
		if err != nil {
			return "", err
		}
		return fileEnd(dir, name)
	}
	reader, err := b.read(r)
	if err != nil {
		return "", err
	}
	seq, _ := strconv.Atoi(r.URL.Query().Get("reply"))
	if seq < 1 || seq > len(reader.Events) || reader.Events[seq-1].Call == nil {
		return "", fail.Usage("event %d holds no reply", seq)
	}
	call := reader.Events[seq-1].Call
	return sanitize.Text(cmp.Or(call.Reply, call.Error)), nil
}

// change serves a diff as a piece of HTML.
func (b *Board) change(w http.ResponseWriter, r *http.Request) {
	drawn, err := b.drawChange(r)
	if err != nil {
		refuse(w, err)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprint(w, drawn)
}

func (b *Board) drawChange(r *http.Request) (template.HTML, error) {
	reader, err := b.read(r)
	if err != nil {
		return "", err
	}
	subtask := r.URL.Query().Get("subtask")
	diff, err := b.config.Diff(r.Context(), reader.State, subtask)
	if err != nil {
		return "", err
	}
	marks := cmp.Or(r.URL.Query().Get("marks"), "[]")
	if err := json.Unmarshal([]byte(marks), &diff.Marks); err != nil {
		return "", fail.Usage("read the marks: %w", err)
	}
	return change.Draw(diff, report.FindingsOn(reader.State, subtask))
}

// fileEnd follows no name or link out of dir. Of a long file it keeps the end, where a gate says what failed.
func fileEnd(dir, name string) (string, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // opening a pipe would wait for ever
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return "", fail.Usage("%q is not a regular file", name)
	}
	start := max(0, info.Size()-maxText)
	data, err := io.ReadAll(io.NewSectionReader(file, start, maxText))
	if start > 0 {
		data = append([]byte("(only the end is shown; the rest is in "+file.Name()+")\n"), data...)
	}
	return sanitize.Text(string(data)), err
}
