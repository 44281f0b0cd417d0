package journal

import (
	"bytes"
	"encoding/json"
	"os"
	"strconv"
	"sync"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/roster"
)

// Skim is Read for those who add up many runs. It has the run's outcome and cost, its jobs'
// outcomes and findings, and who made each call. It leaves out the roster, drafts of the plan,
// gates, flags, turns, snapshots, notes and what members said, which are most of the work of reading.
//
// Whatever is out of the ordinary is left to Read, so that the two agree on what is damaged.
func Skim(dir string) (*State, error) {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	if s := NewState(dir); load(buffer, Path(dir)) == nil && s.skim(buffer.Bytes()) {
		return s, nil
	}
	reader, err := Read(dir)
	if err != nil {
		return nil, err
	}
	return reader.State, nil
}

// buffers spares the collector a copy of every journal. Nothing in a State points into one.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func load(buffer *bytes.Buffer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	buffer.Reset()
	_, err = buffer.ReadFrom(file)
	return err
}

func (s *State) skim(data []byte) bool {
	s.Events = make([]Event, 0, 48)
	seq := 0
	for line := range bytes.Lines(data) {
		seq++
		number, when, kind := head(line)
		if n, _ := strconv.Atoi(string(number)); n != seq || line[len(line)-1] != '\n' {
			return false
		}
		switch Type(kind) {
		case Active, Staffed, Planned, Audited, Tried, Gated, Flagged, Saved, Noted, Warned, Delivering:
			if !gjson.ValidBytes(line) {
				return false
			}
		case CallStarted, CallFinished, CallFailed:
			e := Event{Seq: seq, Type: Type(kind)}
			if !gjson.ValidBytes(line) || e.Time.UnmarshalText(when) != nil || !e.skimCall(line) {
				return false
			}
			s.Add(e)
		default:
			var e Event
			if json.Unmarshal(line, &e) != nil || !e.whole() {
				return false
			}
			s.Add(e)
		}
	}
	return len(s.Events) > 0 && s.Events[0].Seq == 1 && s.Events[0].Type == Started && s.Start.Version == Version
}

// head returns the three fields that the engine begins each line with.
func head(line []byte) (seq, when, kind []byte) {
	seq, line, _ = bytes.Cut(bytes.TrimPrefix(line, []byte(`{"seq":`)), []byte(`,"time":"`))
	when, line, _ = bytes.Cut(line, []byte(`","type":"`))
	kind, _, _ = bytes.Cut(line, []byte(`"`))
	return seq, when, kind
}

// skimCall finds keys by searching for them. In valid JSON none can be mistaken for
// a part of a string, where every quote is escaped.
func (e *Event) skimCall(line []byte) bool {
	before, call, ok := bytes.Cut(line, []byte(`,"call":{`))
	text := func(in []byte, key string) string {
		_, value, _ := bytes.Cut(in, []byte(key))
		value, _, _ = bytes.Cut(value, []byte(`"`))
		ok = ok && bytes.IndexByte(value, '\\') < 0
		return string(value)
	}
	who, _, _ := bytes.Cut(call, []byte(`"channel":`))
	e.Job, e.Call = JobID(text(before, `"job":"`)), &Call{
		ID: text(who, `"id":"`), Step: Step(text(who, `"step":"`)), Member: text(who, `"member":"`),
		Tier: roster.Tier(text(who, `"tier":"`)), Mode: backend.Mode(text(who, `"mode":"`)),
	}
	if _, usage, found := bytes.Cut(call, []byte(`,"usage":{`)); found {
		inside, rest, _ := bytes.Cut(usage, []byte("}"))
		ok, call = ok && json.Unmarshal([]byte("{"+string(inside)+"}"), &e.Call.Usage) == nil, rest
	}
	if _, seconds, found := bytes.Cut(call, []byte(`"seconds":`)); found {
		e.Call.Seconds = gjson.ParseBytes(seconds).Num
	}
	return ok
}
