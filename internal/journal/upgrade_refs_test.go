package journal

import "testing"

func TestAnOldWarningNamesItsRefAsItIsNow(t *testing.T) {
	e := Event{Type: Warned, Text: "left out: refs/team/notes (kept in refs/team/20260102-030405-678/left-out/0a1b)"}
	e.upgrade()
	if want := "left out: refs/team/notes (kept in refs/team_20260102-030405-678_left-out_0a1b)"; e.Text != want {
		t.Errorf("the text is %q, want %q", e.Text, want)
	}
}
