package runstate

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agent-team/internal/journal"
	"agent-team/internal/store"
)

// TestMain fixes rapid's seed, so that a failure repeats. -rapid.seed=0 explores.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func line(e journal.Event) []byte {
	data, _ := json.Marshal(e)
	return append(data, '\n')
}

func first(version int) []byte {
	return line(journal.Event{Seq: 1, Type: journal.Started, Start: &journal.Start{Version: version}})
}

// anyEvent has text that could pass for the end of a line, or for another event.
func anyEvent(t *rapid.T, seq int) journal.Event {
	text := rapid.OneOf(rapid.String(), rapid.Just("\"}\n{\"seq\":99,\"type\":\"note\"}\n")).Draw(t, "text")
	kind := rapid.SampledFrom([]journal.Type{journal.Noted, journal.CallStarted, journal.CallFinished, journal.CallFailed, "of-a-later-release"}).Draw(t, "type")
	return journal.Event{Seq: seq, Type: kind, Text: text, Call: &journal.Call{ID: "c", Reply: text}}
}

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func texts(events []journal.Event) (all []string) {
	for _, e := range events {
		all = append(all, e.Text)
	}
	return all
}

// Each life appends some events and dies at any byte of them. The next one, and a reader that follows all along, see every whole event.
func TestACrashCostsOnlyTheTornLine(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		check(t, os.WriteFile(journal.Path(dir), first(journal.Version), 0o600))
		follower, err := Read(dir)
		check(t, err)
		want := []string{""}
		for lives := rapid.IntRange(1, 5).Draw(t, "lives"); ; lives-- {
			log, err := store.OpenLog(journal.Path(dir))
			check(t, err)
			reader, err := Read(dir)
			check(t, err)
			check(t, follower.Update())
			if !slices.Equal(texts(reader.Events), want) || !slices.Equal(texts(follower.Events), want) {
				t.Fatalf("read %q and followed %q, want %q", texts(reader.Events), texts(follower.Events), want)
			}
			if lives == 0 {
				check(t, log.Close())
				return
			}
			size := func() int64 {
				info, err := os.Stat(journal.Path(dir))
				check(t, err)
				return info.Size()
			}
			var before int64
			for i := range rapid.IntRange(1, 4).Draw(t, "events") {
				e := anyEvent(t, reader.Seq()+1+i)
				before, want = size(), append(want, e.Text)
				check(t, log.Append(e))
			}
			check(t, log.Close())
			lost := rapid.Int64Range(0, size()-before).Draw(t, "bytes lost")
			check(t, os.Truncate(journal.Path(dir), size()-lost))
			if lost > 1 { // a line that lacks only its newline is whole
				want = want[:len(want)-1]
			}
			check(t, follower.Update())
		}
	})
}

func TestALostEventIsNeverPassedOver(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		lines := [][]byte{first(journal.Version)}
		for i := range rapid.IntRange(1, 8).Draw(t, "events") {
			lines = append(lines, line(anyEvent(t, i+2)))
		}
		hit := rapid.IntRange(0, len(lines)-2).Draw(t, "line")
		kept := rapid.IntRange(0, len(lines[hit])-2).Draw(t, "bytes kept")
		lines[hit] = append(lines[hit][:kept], '\n')
		check(t, os.WriteFile(journal.Path(dir), bytes.Join(lines, nil), 0o600))
		if _, err := Read(dir); err == nil || !strings.Contains(err.Error(), journal.Path(dir)+" is damaged") {
			t.Fatalf("with line %d cut short: %v", hit+1, err)
		}
	})
}

func TestJournalsThatCannotBeRead(t *testing.T) {
	for text, want := range map[string]string{
		"":                                 "is damaged",
		"\x00\x00\x00\n":                   "is damaged",
		string(first(journal.Version + 1)): "upgrade agent-team",
		string(first(journal.Version)) + `{"seq":2,"type":"verdict"}` + "\n": "event 2 is missing or incomplete",
	} {
		dir := t.TempDir()
		check(t, os.WriteFile(journal.Path(dir), []byte(text), 0o600))
		if _, err := Read(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, kind := range []journal.Type{journal.Started, journal.Staffed, journal.Resumed, journal.Paused, journal.CallStarted, journal.CallFailed, journal.Asked, journal.Opened, journal.Saved, journal.Gated, journal.Flagged, journal.Judged, journal.Settled, journal.Delivered, journal.Committed, journal.Ended} {
		f.Add(line(journal.Event{Seq: 2, Type: kind, Job: "a"}))
		f.Add(line(journal.Event{Seq: 2, Type: kind, Job: "a", Call: &journal.Call{Request: &journal.Request{}}, Verdict: &journal.Verdict{}, Outcome: &journal.Outcome{}}))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		dir := t.TempDir()
		if err := os.WriteFile(journal.Path(dir), append(first(journal.Version), data...), 0o600); err != nil {
			t.Fatal(err)
		}
		reader, err := Read(dir)
		if err != nil {
			return
		}
		for i, e := range reader.Events {
			if e.Seq != i+1 {
				t.Errorf("took %+v as event %d", e, i+1)
			}
		}
	})
}
