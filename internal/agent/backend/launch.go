package backend

import (
	"errors"
	"os"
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

	Session string // optional; the id that Args give a new conversation

	// Scratch is optional. It prepares a private folder, which lasts as long as the call, and returns more for Args and Env.
	Scratch func(dir string) (args, env []string, err error)
	// GiveUp is optional. It sees each line of stderr, at the same time as Reader.Event runs, and ends the call by returning true.
	GiveUp func(line string) bool
	// Classify is optional. It may refine the failure of an agent that exited by itself with code.
	Classify func(code int, failure *Error)
}

// FileArg is a flag whose value is the path of a private file that holds Text for the length of the call.
type FileArg struct{ Flag, Text string }

// prepare creates what the launch needs on disk, lets req write there, and returns the arguments that name it.
// The function that removes it is returned beside an error too.
func (l *Launch) prepare(req *Request) (args []string, remove func(), err error) {
	args, removeFiles, err := writeFiles(l.Files)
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

// writeFiles returns the arguments for files and, also beside an error, the function that removes them.
func writeFiles(files []FileArg) (args []string, remove func(), err error) {
	var paths []string
	remove = func() {
		for _, path := range paths {
			_ = os.Remove(path)
		}
	}
	for _, arg := range files {
		file, err := os.CreateTemp("", "agent-team-*")
		if err != nil {
			return nil, remove, err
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
