package compat

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"agent-team/internal/testkit"
)

func TestANewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	tests := []struct {
		name, file, command string
		code                int
		says                string
	}{
		{"roster", "home/team.json", "team run task", 2, "99 is newer than"},
		{"roster, edited", "home/team.json", "team roster enable sonnet", 2, "99 is newer than"},
		{"project's roster", "project/.team/team.json", "team run task", 2, "99 is newer than"},
		{"trust", "home/trust/*/*.json", "team run task", 2, "has format 99"},
		{"trust, given again", "home/trust/*/*.json", "team trust", 2, "has format 99"},
		{"channel", "home/channels/design.json", "claude-ask -c design hello", 1, "has format 99"},
		{"channel, afresh", "home/channels/design.json", "claude-ask -c design --new hello", 1, "has format 99"},
		{"run", "home/runs/RUN/journal.jsonl", "team status RUN", 1, "has format 99"},
		{"run, resumed", "home/runs/RUN/journal.jsonl", "team resume RUN", 1, "has format 99"},
		{"run, cleaned", "home/runs/RUN/journal.jsonl", "team clean", 0, "has format 99"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s := format1(t)
			named := strings.NewReplacer("RUN", s.runOf("stopped"))
			files, _ := filepath.Glob(s.path(named.Replace(tt.file)))
			if len(files) != 1 {
				t.Fatalf("%s matches %q", tt.file, files)
			}
			file := strings.TrimPrefix(files[0], s.root)
			newer := regexp.MustCompile(`"version": ?1\b`).ReplaceAllString(s.text(file), `"version":99`)
			testkit.WriteFile(t, files[0], newer)

			words := strings.Fields(named.Replace(tt.command))
			_, stderr := s.exits(tt.code, words[0], words[1:]...)
			s.contains(stderr, files[0], tt.says, " agent-team")
			if s.text(file) != newer {
				t.Errorf("%s was changed", file)
			}
		})
	}
}
