package backend

import (
	"os"
	"strings"
	"testing"

	"agent-team/internal/proc"
)

func TestMain(m *testing.M) {
	proc.Main()
	os.Exit(m.Run())
}

type writerFunc func(p []byte)

func (w writerFunc) Write(p []byte) (int, error) {
	w(p)
	return len(p), nil
}

func shell(script string) proc.Command {
	return proc.Command{Argv: []string{"sh", "-c", script}, Env: []string{"PATH=/usr/bin:/bin"}}
}

func TestSpoolIsReadWhileTheAgentRunsAndHasNoName(t *testing.T) {
	tmp := t.TempDir()
	t.Setenv("TMPDIR", tmp)
	command := shell(`echo first; until [ -e seen ]; do sleep 0.01; done; printf last`)
	command.Dir = t.TempDir()
	var got string
	command.Stdout = writerFunc(func(p []byte) {
		got += string(p)
		if files, _ := os.ReadDir(tmp); len(files) > 0 {
			t.Errorf("the temporary folder has %v", files)
		}
		if err := os.WriteFile(command.Dir+"/seen", nil, 0o600); err != nil {
			t.Error(err)
		}
	})
	if _, err := runSpooled(t.Context(), command, maxSpool); err != nil || got != "first\nlast" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestSpoolEndsAnAgentThatPrintsTooMuch(t *testing.T) {
	command := shell(`head -c 2000 /dev/zero; exec sleep 300`)
	command.Stdout = &strings.Builder{}
	if _, err := runSpooled(t.Context(), command, 1000); err == nil || !strings.Contains(err.Error(), "over 1000 bytes") {
		t.Errorf("got %v", err)
	}
}
