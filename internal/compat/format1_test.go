package compat

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/runstate"

	"github.com/tidwall/gjson"
)

func TestFormat1RunsOpen(t *testing.T) {
	tests := []struct {
		task   string
		status facts
		report []string
		diff   []string
	}{{
		"reworked",
		facts{
			"[kind,status,applied,calls,cost_usd,cost_complete]": `["protocol","done",true,10,2.5,true]`,
			"tokens.[input,output]":                              `[10000,1000]`,
			"subtasks.#.[id,status,executor,verifier,attempts]":  `[["a","verified","coder","critic",2],["b","verified","coder","critic",1]]`,
			"subtasks.0.findings.#.[id,by,blocking,state]":       `[["F1","critic",true,"fixed"]]`,
			"subtasks.1.depends_on":                              `["a"]`,
		},
		[]string{"Make files.", "a.txt:1 is only a first try", "test -f b.txt", "test -f README"},
		[]string{"+a 2", "+b 1"},
	}, {
		"pipeline",
		facts{
			"[kind,pipeline,status,applied,calls,answer]": `["pipeline","note","done",true,3,"result of editor 1"]`,
			"stages.#.[role,member,status]":               `[["writer","coder","done"],["editor","coder","done"]]`,
		},
		[]string{"writer", "editor", "test -f README"},
		[]string{"+writer 1"},
	}, {
		"Review",
		facts{
			"[kind,status,calls,blocking]": `["review","failed",2,1]`,
			"reviewers.#.[member,verdict]": `[["critic","fail"],["lead","pass"]]`,
			"findings.#.[file,line,by]":    `[["writer.txt",1,["critic"]]]`,
		},
		[]string{"writer.txt:1 says too little"},
		nil,
	}, {
		"stopped",
		facts{
			"[status,applied,calls,cost_usd,cost_complete]": `["stopped",false,5,1,false]`,
			"subtasks.#.[id,status]":                        `[["c","verified"],["d","pending"]]`,
		},
		[]string{"Write d.txt.", "test -f c.txt"},
		[]string{"+c 1", "+begun"},
	}}
	for _, tt := range tests {
		t.Run(tt.task, func(t *testing.T) {
			s := format1(t)
			id := s.runOf(tt.task)
			s.states(s.look("team", "status", "--json", id), tt.status)
			s.contains(s.look("team", "report", id), tt.report...)
			s.contains(s.look("team", "report", "--html", id), tt.report...)
			if tt.diff != nil {
				diff, _ := s.exits(0, "team", "diff", id)
				s.contains(diff, tt.diff...)
			}
		})
	}
}

func TestFormat1RunsAreListedAndCounted(t *testing.T) {
	s := format1(t)
	s.states(s.look("team", "runs", "--json"), facts{"#.[status,calls]": `[["stopped",5],["failed",2],["done",3],["done",10]]`})
	s.states(s.look("team", "stats", "--json"), facts{
		"runs": "4",
		"executors.#.[member,cases,passed_first_time,rework_cycles,median_cost_usd]": `[["coder",3,2,1,0.25]]`,
		"verifiers.#.[member,cases,findings_raised,findings_fixed]":                  `[["critic",4,1,1]]`,
	})
}

// A field that is renamed or dropped reads as empty with no error, also where no command shows it yet.
func TestFormat1JournalsLoseNoValue(t *testing.T) {
	s := format1(t)
	journals, _ := filepath.Glob(s.path("home/runs/*/journal.jsonl"))
	if len(journals) != 4 {
		t.Fatalf("found the journals %q, want 4", journals)
	}
	for _, file := range journals {
		reader, err := runstate.Read(filepath.Dir(file))
		s.check(err)
		lines := slices.Collect(strings.Lines(s.text(strings.TrimPrefix(file, s.root))))
		if len(reader.Events) != len(lines) {
			t.Fatalf("%s has %d lines, and %d were read", file, len(lines), len(reader.Events))
		}
		for i, line := range lines {
			read, err := json.Marshal(reader.Events[i])
			s.check(err)
			s.keeps(gjson.Get(line, "type").Str, gjson.Parse(line), gjson.ParseBytes(read))
		}
	}
}

// keeps checks that every value in was is in now, which may have more.
func (s stored) keeps(path string, was, now gjson.Result) {
	s.Helper()
	if was.Type != gjson.JSON {
		if was.String() != now.String() {
			s.Errorf("%s was stored as %s, and is read as %s", path, was.Raw, now.Raw)
		}
		return
	}
	for key, value := range was.ForEach {
		s.keeps(path+"."+key.String(), value, now.Get(gjson.Escape(key.String())))
	}
}

func TestFormat1StoppedRunResumesAndRepeatsNoCall(t *testing.T) {
	s := format1(t)
	status, _ := s.exits(0, "team", "resume", "--json", s.runOf("stopped"))
	s.states(status, facts{"[status,applied]": `["done",true]`, "subtasks.#.attempts": `[1,1]`})
	if got, want := s.text("calls"), "execute-d-1 coder\nverify-d-1 critic\nreview-1 lead\nsummarize-1 coder\n"; got != want {
		t.Errorf("the calls were:\n%swant:\n%s", got, want)
	}
	if got := s.text("project/c.txt") + s.text("project/d.txt") + s.text("project/partial.txt"); got != "c 1\nd 1\nbegun\n" {
		t.Errorf("the finished, the new and the interrupted work are %q", got)
	}
}

func TestFormat1RefsMoveOutOfReachOfAPush(t *testing.T) {
	s := format1(t)
	const format = "--format=%(refname) %(objectname)"
	before := s.look("git", "for-each-ref", format, "refs/team/")
	status := s.look("team", "status", "--json", s.runOf("stopped"))
	want := strings.ReplaceAll(strings.ReplaceAll(before, "/", "_"), "refs_", "refs/")
	if got := s.look("git", "for-each-ref", format, "refs/team/", "refs/team_*"); got != want || got == "" {
		t.Errorf("the refs are:\n%swant:\n%s", got, want)
	}
	s.contains(s.look("git", "show", gjson.Get(status, "subtasks.0.ref").Str+":c.txt"), "c 1")
}

func TestFormat1FinishedRunIsUndoneAndAppliedAgain(t *testing.T) {
	s := format1(t)
	id := s.runOf("reworked")
	s.exits(0, "team", "undo", id)
	s.contains(s.look("git", "status", "--porcelain"), " D a.txt\n", " D b.txt\n")
	s.exits(0, "team", "apply", id)
	s.contains(s.text("project/a.txt"), "a 2")
}

func TestFormat1ChannelResumes(t *testing.T) {
	s := format1(t)
	const session = "6f1c2a9e-3b7d-4e58-9a41-0c5d8e7f2b36"
	s.states(s.look("claude-ask", "--channels", "-j"), facts{"#.channel": `["design"]`})
	s.contains(s.look("claude-ask", "--status", "-c", "design"), session, "sonnet", s.path("project"))

	transcript := s.text("home/logs/design.jsonl")
	s.contains(s.look("claude-ask", "-c", "design", "And now?"), "Still a queue.")
	s.contains(s.text("claude-arguments"), "--resume", session, "sonnet")
	added, kept := strings.CutPrefix(s.text("home/logs/design.jsonl"), transcript)
	if !kept {
		t.Error("the transcript lost its earlier line")
	}
	s.states(added, facts{"[prompt,sessionId]": `["And now?","` + session + `"]`})
	// People's own scripts read transcripts, so a new line has every key that an old one has.
	for key := range gjson.Parse(transcript).Map() {
		s.contains(added, `"`+key+`":`)
	}
}

func TestFormat1RosterAndTrustHold(t *testing.T) {
	s := format1(t)
	s.states(s.look("team", "roster", "check", "--json"), facts{"[valid,ready,errors,warnings]": `[true,true,[],[]]`})
	s.states(s.look("team", "roster", "show", "--json"), facts{
		"members.#.[name,provider,model]":               `[["lead","acme","lead-1"],["coder","acme","coder-1"],["critic","zenith","critic-1"],["sonnet","anthropic","sonnet"]]`,
		"members.3.[enabled,strengths]":                 `[false,["refactors"]]`,
		"assignment.verifier":                           `["critic","sonnet"]`,
		"policies":                                      `["Add no dependency."]`,
		"rules.[max_rework_cycles,call_timeout,memory]": `[2,"10m",true]`,
		// The project's own file sets this, and takes effect only while it is trusted.
		"project.gates.integration": `["test -f README"]`,
	})
}

func TestFormat1MemoryReachesANewRun(t *testing.T) {
	s := format1(t)
	s.exits(0, "team", "run", "--pipeline", "note", "another note")
	s.contains(s.text("briefs/stage-writer-1"), s.text("memory/note.md"))
}
