package external

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

// output is a command's stdout. Once it holds the object that -j prints, the command has a short
// time to exit. Plain text starts no clock: nothing tells a whole reply from the first part of one.
type output struct {
	proc.Tail
	text  func(*proc.Tail) string
	end   func()
	timer *time.Timer // calls end; runs while the object is all that was printed
}

func (o *output) Write(p []byte) (int, error) {
	n, err := o.Tail.Write(p)
	if o.Total() > backend.MaxReply {
		o.end() // the call has failed, and might otherwise go on until its timeout
	} else if piece := bytes.TrimSpace(p); len(piece) > 0 {
		o.settled()
		if o.timer = nil; piece[len(piece)-1] != '}' {
			return n, err
		}
		if _, whole := read(o.text(&o.Tail)); whole {
			o.timer = time.AfterFunc(backend.Linger, o.end)
		}
	}
	return n, err
}

// settled stops the clock, and reports whether the result was in.
func (o *output) settled() bool {
	if o.timer != nil {
		o.timer.Stop()
	}
	return o.timer != nil
}

// read takes stdout as the reply, unless it is the object that -j prints.
func read(stdout string) (result backend.Result, isObject bool) {
	stdout = strings.TrimRight(stdout, "\r\n")
	if json.Valid([]byte(stdout)) {
		keys := gjson.GetMany(stdout, "result", "session_id", "is_error")
		if keys[0].Exists() && keys[1].Exists() && keys[2].IsBool() {
			_ = json.Unmarshal([]byte(stdout), &result) // an optional key of another type costs only that key
			return result, true
		}
	}
	result.Result = stdout
	return result, false
}

// classOf believes the exit code. Without one that tells, the object may name a class that has one.
func classOf(code int, result backend.Result) backend.Class {
	if code == 0 {
		code = result.Class.ExitCode()
	}
	return backend.ClassOfExit(code)
}
