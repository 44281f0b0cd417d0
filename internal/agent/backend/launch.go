package backend

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"agent-team/internal/confine"
)

// Launch is one start of an agent.
type Launch struct {
	Args   []string
	Files  []FileArg
	Env    []string // "KEY=value", over the request's
	Stdin  string
	Reader Reader
	Err    *Error // the call cannot be made, so nothing is started
	After  func() // optional; runs last, when no process of the agent is left

	Keeps []confine.Place // optional; what this call alone must write when it is confined

	Session string // optional; the id that Args give a new conversation

	// Scratch is optional. It prepares a private folder, which lasts as long as the call, and returns more for Args and Env.
	Scratch func(dir string) (args, env []string, err error)
	// GiveUp is optional. It sees each line of stderr, at the same time as Reader.Event runs, and ends the call by returning true.
	GiveUp func(line string) bool
	// Classify is optional. It may refine the failure of an agent that exited by itself with code.
	Classify func(code int, failure *Error)
}

// FileArg is a flag whose value is the path of a private file that holds Text for the length of the call.
type FileArg struct {
	Flag, Text string
	HoldsKey   bool // so it is put in KeysDir, where there is one
}

// KeysDir is the folder of the files in which agents are handed a key. A policy hides it, and shows each agent its own.
// private is the policy's Private.
func KeysDir(private string) string { return filepath.Join(private, "keys") }

// makeKeysDir returns "", which stands for the temporary folder, if the policy has no folder to hide a key in.
func makeKeysDir(policy *confine.Policy) string {
	if policy == nil || policy.Private == "" || os.MkdirAll(KeysDir(policy.Private), 0o700) != nil {
		return ""
	}
	return KeysDir(policy.Private)
}

// prepare creates what the launch needs on disk, lets req write there, and returns the arguments that name it.
// The function that removes it is returned beside an error too.
func (l *Launch) prepare(req *Request) (args []string, remove func(), err error) {
	if req.Confine != nil {
		req.Confine = req.Confine.WithState(l.Keeps...)
	}
	args, removeFiles, err := writeFiles(l.Files, req)
	if err != nil || l.Scratch == nil {
		return args, removeFiles, err
	}
	dir, err := os.MkdirTemp("", "team-") // short, because programs put sockets in it
	if err != nil {
		return nil, removeFiles, err
	}
	if req.Confine != nil {
		req.Confine = req.Confine.Allow(dir)
	}
	more, env, err := l.Scratch(dir)
	l.Env = append(l.Env, env...)
	return append(args, more...), func() {
		removeFiles()
		_ = os.RemoveAll(dir)
	}, err
}

// writeFiles returns the arguments for files, which it lets req read, and, also beside an error, the function that
// removes them.
func writeFiles(files []FileArg, req *Request) (args []string, remove func(), err error) {
	var paths []string
	remove = func() {
		for _, path := range paths {
			_ = os.Remove(path)
		}
	}
	for _, arg := range files {
		var dir string
		if arg.HoldsKey {
			dir = makeKeysDir(req.Confine)
		}
		file, err := os.CreateTemp(dir, "agent-team-*")
		if err != nil {
			return nil, remove, err
		}
		if dir != "" {
			req.Confine = req.Confine.Reveal(file.Name())
		}
		paths = append(paths, file.Name())
		_, err = file.WriteString(arg.Text)
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, remove, err
		}
		args = append(args, arg.Flag, file.Name())
	}
	return args, remove, nil
}

// classify shows Classify no status of an agent that we ended, since that says nothing of the cause.
func (l *Launch) classify(failure *Error, code int, cutShort bool) *Error {
	if l.Classify != nil && !cutShort {
		l.Classify(code, failure)
	}
	return failure
}

// NewUUID returns a version 4 UUID.
func NewUUID() string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // it never fails
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}
