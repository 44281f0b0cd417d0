// Package demo is a sample project and scripted members for it, so that the
// real engine can be watched with no agent CLI and no login.
package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"agent-team/internal/git"
	"agent-team/internal/home"
	"agent-team/internal/proc"
	"agent-team/internal/roster"
	"agent-team/internal/store"
)

// Task is what the demo's team is asked.
const Task = "add slug and initials functions to the text library, with tests"

// Each folder of script/ is one call, named STEP[-SUBTASK]-ATTEMPT: reply.md, and the files that it writes.
//
//go:embed sample script
var files embed.FS

// thinking is long enough for a person to follow the progress.
const thinking = 350 * time.Millisecond

// Make creates the sample repository, and a home whose members are the command member.
func Make(ctx context.Context, project string, h home.Dir, member string, env []string) error {
	sample, err := fs.Sub(files, "sample")
	if err == nil {
		err = os.CopyFS(project, sample)
	}
	if err == nil {
		err = git.Init(ctx, project, "Start the text library", env)
	}
	if err != nil {
		return err
	}
	team := struct {
		Members    []roster.Member   `json:"members"`
		Assignment map[string]string `json:"assignment"`
	}{Assignment: map[string]string{
		"orchestrator": "scripted-lead", "plan_auditor": "scripted-critic", "executor": "scripted-coder",
		"verifier": "scripted-critic",
	}}
	for _, name := range []string{"scripted-lead", "scripted-coder", "scripted-critic"} {
		command := member + ` "<prompt>"`
		team.Members = append(team.Members, roster.Member{
			Name: name, Provider: "demo", Model: name,
			Invoke: roster.Invoke{Method: "wrapper", Consult: command, Worker: command},
		})
	}
	return store.WriteJSON(h.Roster(), team)
}

// Answer plays the call that env describes: it writes that call's files into dir, and returns its reply.
func Answer(dir string, env []string) (string, error) {
	get := func(name string) string { return proc.Getenv(env, name) }
	words := get("TEAM_STEP") + " " + get("TEAM_SUBTASK") + " " + get("TEAM_ATTEMPT")
	call := strings.Join(strings.Fields(words), "-")
	root := path.Join("script", call)
	reply, err := files.ReadFile(path.Join(root, "reply.md"))
	if err != nil {
		return "", fmt.Errorf("the demo's script has no call %q", call)
	}
	time.Sleep(thinking)
	return string(reply), fs.WalkDir(files, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == "reply.md" {
			return err
		}
		data, err := files.ReadFile(name)
		target := filepath.Join(dir, strings.TrimPrefix(name, root))
		return errors.Join(err, os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, data, 0o644))
	})
}
