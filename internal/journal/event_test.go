package journal

import (
	"encoding/json"
	"testing"
)

func TestJobID(t *testing.T) {
	start := Start{Run: "r", Worktrees: "/trees"}
	type reading struct{ name, subtask, squad, worktree, ref string }
	for job, want := range map[JobID]reading{
		"api":           {"api", "api", "", "/trees/api", "refs/team_r_subtasks_api"},
		"api:merge":     {"api merge", "api", "", "/trees/api", "refs/team_r_subtasks_api"},
		Integration:     {"integration", "", "", "/trees/_run", "refs/team_r_integration"},
		Planning:        {"plan", "", "", "/trees/_run", "refs/team_r_integration"},
		Applying:        {"apply", "_apply", "", "/trees/_apply", "refs/team_r_subtasks__apply"},
		SquadJob("web"): {"squad web", "_squad-web", "web", "/trees/_squad-web", "refs/team_r_subtasks__squad-web"},
	} {
		got := reading{job.String(), job.Subtask(), job.Squad(), start.Worktree(job), start.JobRef(job)}
		if got != want {
			t.Errorf("%q is read as %+v, want %+v", string(job), got, want)
		}
	}
}

// Readers follow these pointers without looking, so an event that lacks one of them must not be read.
func TestATypeNeedsEachPartOfItsPayload(t *testing.T) {
	needs := map[Type][]string{
		Started: {"start"}, Dequeued: {"start"}, Staffed: {"roster"}, Paused: {"outcome"}, Ended: {"outcome"},
		Detected: {"found"}, Chained: {"pipeline"}, Limited: {"limits"}, Ticketed: {"ticket"}, Fixing: {"fix_run"},
		CallStarted: {"call"}, CallFinished: {"call"}, CallFailed: {"call"}, Unreadable: {"call"},
		Asked: {"call"}, Answered: {"call"}, Concluded: {"call"},
		Planned: {"plan"}, Audited: {"plan", "call"}, Adopted: {"plan"}, Proposed: {"plan", "proposal"},
		Opened: {"base", "work"}, Tried: {"turn"}, Saved: {"work"}, Gated: {"gate"}, Judged: {"verdict"},
		Settled: {"outcome"}, Produced: {"result"}, Delivering: {"delivery"}, Committed: {"delivery"},
		Branched: {"branching"}, Published: {"publication"},
		Told: {"steer"}, Wished: {"steer"}, Replanned: {"steer"},
		Reopened: {"steer", "job"}, Overruled: {"steer", "job"},
		Noted: nil, Warned: nil, Resumed: nil, Delivered: nil, "of-a-later-release": nil,
	}
	for kind, keys := range needs {
		if !eventWith(t, kind, keys, "").whole() {
			t.Errorf("%s with %q is refused", kind, keys)
		}
		for _, missing := range keys {
			if eventWith(t, kind, keys, missing).whole() {
				t.Errorf("%s without %q is taken", kind, missing)
			}
		}
	}
}

// eventWith returns an event that has a value for each of the keys but the missing one.
func eventWith(t *testing.T, kind Type, keys []string, missing string) Event {
	t.Helper()
	e := Event{Type: kind}
	for _, key := range keys {
		value := "{}"
		switch key {
		case missing:
			continue
		case "job", "fix_run":
			value = `"a"`
		}
		checkError(t, json.Unmarshal([]byte(`{"`+key+`":`+value+`}`), &e), "")
	}
	return e
}

func TestWhatCannotBeMadeAgainIsSynced(t *testing.T) {
	for kind, want := range map[Type]bool{
		CallFinished: true, Answered: true, Told: true, Reopened: true, Overruled: true, Replanned: true,
		Delivering: true, Delivered: true, Branched: true, Published: true, Ended: true,
		Active: false, Noted: false, Saved: false, Gated: false,
	} {
		if kind.Synced() != want {
			t.Errorf("%s: synced is %t, want %t", kind, !want, want)
		}
	}
}
