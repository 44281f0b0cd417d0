package journal

import (
	"bufio"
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
	*State
	offset int64
}

// Read returns a reader that has taken in the journal of the run in dir.
func Read(dir string) (*Reader, error) {
	r := &Reader{State: NewState(dir)}
	if err := r.Update(); err != nil {
		return nil, err
	}
	if len(r.Events) == 0 {
		return nil, fmt.Errorf("%s is damaged: it has no first event", Path(dir))
	}
	return r, nil
}

// Update takes in the events that were appended since the last call.
func (r *Reader) Update() error {
	file, err := os.Open(Path(r.Dir))
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Seek(r.offset, io.SeekStart); err != nil {
		return err
	}
	n, err := store.Lines(file, r.line)
	r.offset += n
	if err != nil {
		return fmt.Errorf("%s %w", file.Name(), err)
	}
	return nil
}

// line skips what a crash tore. The engine numbers the next event as if the torn
// one had never been, so a gap in the numbers means that a whole event is lost.
func (r *Reader) line(data []byte) error {
	if len(r.Events) == 0 {
		if _, err := parseStart(data); err != nil {
			return err
		}
	}
	var e Event
	if json.Unmarshal(data, &e) != nil || e.Seq <= r.Seq() {
		return nil //nolint:nilerr // a torn line costs that line alone
	}
	if e.Seq != r.Seq()+1 || !e.whole() {
		return fmt.Errorf("is damaged: event %d is missing or incomplete", r.Seq()+1)
	}
	r.Add(e)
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

// whole reports whether the event has the payload that its type promises, so that readers need not check.
func (e Event) whole() bool {
	switch e.Type {
	case Started:
		return e.Start != nil
	case Staffed:
		return e.Roster != nil
	case CallStarted, CallFinished, CallFailed, Unreadable, Asked, Answered, Concluded:
		return e.Call != nil
	case Audited:
		return e.Plan != nil && e.Call != nil
	case Planned, Adopted:
		return e.Plan != nil
	case Opened:
		return e.Base != nil && e.Work != nil
	case Saved:
		return e.Work != nil
	case Tried:
		return e.Turn != nil
	case Gated:
		return e.Gate != nil
	case Detected:
		return e.Found != nil
	case Judged:
		return e.Verdict != nil
	case Settled, Ended, Paused:
		return e.Outcome != nil
	case Told, Wished, Replanned:
		return e.Steer != nil
	case Reopened, Overruled:
		return e.Steer != nil && e.Job != ""
	case Ticketed:
		return e.Ticket != nil
	case Produced:
		return e.Result != nil
	case Delivering, Committed:
		return e.Delivery != nil
	default:
		return true
	}
}
