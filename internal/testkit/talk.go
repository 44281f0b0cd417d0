package testkit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

// Talk is a conversation with a backend, in an empty project and an empty home. Tests edit the request between calls.
type Talk struct {
	backend.Request
	t       testing.TB
	backend backend.Backend
}

// NewTalk starts a consult whose CLI is program, with pairs set over Env.
func NewTalk(t testing.TB, b backend.Backend, program string, pairs ...string) *Talk {
	t.Helper()
	env := Env(t, append(pairs, strings.ToUpper(b.Name())+"_ASK_BIN="+program)...)
	return &Talk{backend.Request{Dir: TempDir(t), Mode: backend.Consult, Env: env}, t, b}
}

// Try makes a call, and has the next one go on with its conversation.
func (k *Talk) Try(prompt string) (backend.Reply, error) {
	k.Prompt = prompt
	reply, err := k.backend.Ask(k.t.Context(), k.Request)
	k.Session = reply.Session
	return reply, err
}

// Ask makes a call that must succeed.
func (k *Talk) Ask(prompt string) backend.Reply {
	k.t.Helper()
	reply, err := k.Try(prompt)
	must(k.t, err)
	return reply
}

// Expect makes a call that must end in class, which is "" for success, with want as its reply or in its error.
func (k *Talk) Expect(class backend.Class, want string) backend.Reply {
	k.t.Helper()
	reply, err := k.Try("hello")
	if backend.ClassOf(err) != class || err == nil && reply.Text != want || err != nil && !strings.Contains(err.Error(), want) {
		k.t.Errorf("got %q, %v (%s); want %q (%s)", reply.Text, err, backend.ClassOf(err), want, class)
	}
	return reply
}

// Write writes a file of the project, or of the home when name starts with "~/".
func (k *Talk) Write(name, text string) {
	k.t.Helper()
	WriteFile(k.t, k.path(name), text)
}

// Has reports whether the file exists.
func (k *Talk) Has(name string) bool {
	_, err := os.Lstat(k.path(name))
	return err == nil
}

func (k *Talk) path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(proc.Getenv(k.Env, "HOME"), rest)
	}
	return filepath.Join(k.Dir, name)
}
