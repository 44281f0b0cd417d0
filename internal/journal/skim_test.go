package journal

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"agent-team/internal/agent/backend"
)

func TestSkimAgreesWithRead(t *testing.T) {
	var lines []string
	for i, e := range []Event{
		{Type: Started, Start: &Start{Version: Version, Run: "r"}},
		{Type: CallStarted, Job: "a", Text: `"job":"b"`, Call: &Call{ID: "c", Step: StepExecute, Member: "mé", Tier: "hard"}},
		{Type: Active, Activity: &Activity{Call: "c", What: "Read"}},
		{Type: CallFinished, Job: "a", Call: &Call{ID: "c", Reply: `},"usage":{`, Seconds: 1.5, Usage: backend.Usage{Input: 3, USD: new(0.5)}}},
		{Type: Noted, Text: "a note"},
		{Type: Ended, Outcome: &Outcome{Status: Done}},
	} {
		e.Seq = i + 1
		line, _ := json.Marshal(e)
		lines = append(lines, string(line)+"\n")
	}
	whole := strings.Join(lines, "")
	if !NewState("").skim([]byte(whole)) {
		t.Error("an ordinary journal was left to Read")
	}
	cases := []string{whole, strings.Replace(whole, "mé", `m\"`, 1), strings.Replace(whole, `"version":1`, `"version":99`, 1)}
	for _, line := range lines {
		torn := line[:len(line)-3] + "\n"
		for _, instead := range []string{"", torn, torn + line, line + line, strings.TrimSpace(line)} {
			cases = append(cases, strings.Replace(whole, line, instead, 1))
		}
	}
	summary := func(s *State) string {
		return fmt.Sprint(s.Status, s.Calls, s.Spent(), s.Usage.Input, s.Job("a").Executor, s.Job("a").Tier, cmp.Or(s.Last("a", CallFinished).Call, &Call{}).Seconds)
	}
	dir := t.TempDir()
	for _, text := range cases {
		if err := os.WriteFile(Path(dir), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		read, readErr := Read(dir)
		skimmed, err := Skim(dir)
		if fmt.Sprint(err) != fmt.Sprint(readErr) || err == nil && summary(skimmed) != summary(read.State) {
			t.Errorf("Skim (%v) and Read (%v) disagree on\n%s", err, readErr, text)
		}
	}
}
