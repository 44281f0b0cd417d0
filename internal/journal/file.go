package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"agent-team/internal/store"
)

// Path is the journal of the run in dir.
func Path(dir string) string { return filepath.Join(dir, "journal.jsonl") }

// Reader follows a journal that may still be growing.
type Reader struct {
	Dir    string // the run's folder
	offset int64
	seq    int // of the last event that was read
}

// Update gives add each event that was appended since the last call.
func (r *Reader) Update(add func(Event)) error {
	file, err := os.Open(Path(r.Dir))
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Seek(r.offset, io.SeekStart); err != nil {
		return err
	}
	n, err := store.Lines(file, func(line []byte) error { return r.line(line, add) })
	r.offset += n
	switch {
	case err != nil:
		return fmt.Errorf("%s %w", file.Name(), err)
	case r.seq == 0:
		return fmt.Errorf("%s is damaged: it has no first event", file.Name())
	}
	return nil
}

// line skips what a crash tore. The engine numbers the next event as if the torn
// one had never been, so a gap in the numbers means that a whole event is lost.
func (r *Reader) line(data []byte, add func(Event)) error {
	if r.seq == 0 {
		if _, err := parseStart(data); err != nil {
			return err
		}
	}
	var e Event
	if json.Unmarshal(data, &e) != nil || e.Seq <= r.seq {
		return nil //nolint:nilerr // a torn line costs that line alone
	}
	e.upgrade()
	if e.Seq != r.seq+1 || !e.whole() {
		return fmt.Errorf("is damaged: event %d is missing or incomplete", r.seq+1)
	}
	r.seq = e.Seq
	add(e)
	return nil
}

// ReadStart reads only the first event of the run in dir.
func ReadStart(dir string) (Start, error) {
	file, err := os.Open(Path(dir))
	if err != nil {
		return Start{}, err
	}
	defer file.Close()
	line, _ := bufio.NewReader(file).ReadBytes('\n') // a short read fails to parse
	start, err := parseStart(line)
	if err != nil {
		return start, fmt.Errorf("%s %w", file.Name(), err)
	}
	return start, nil
}

// LastLine returns the last line of the journal in dir, which may be torn, and the offset at which it begins.
func LastLine(dir string) (line []byte, offset int64, err error) {
	file, err := os.Open(Path(dir))
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil || size == 0 {
		return nil, 0, err
	}
	for length := int64(4 << 10); ; length *= 4 {
		from := max(0, size-length)
		tail := make([]byte, size-from)
		if _, err := file.ReadAt(tail, from); err != nil {
			return nil, 0, err
		}
		begin := bytes.LastIndexByte(tail[:len(tail)-1], '\n') + 1
		if begin > 0 || from == 0 {
			return tail[begin:], from + int64(begin), nil
		}
	}
}

func parseStart(line []byte) (Start, error) {
	var first struct{ Start Start }
	err := json.Unmarshal(line, &first)
	switch {
	case first.Start.Version > Version:
		return Start{}, fmt.Errorf("has format %d, and this team reads up to %d: upgrade agent-team", first.Start.Version, Version)
	case err != nil || first.Start.Version < 1:
		return Start{}, fmt.Errorf("is damaged: it does not begin with the start of a run")
	}
	return first.Start, nil
}
