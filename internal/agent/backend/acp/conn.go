package acp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/sanitize"
)

// The error codes of JSON-RPC and of the protocol.
const (
	authRequired     = -32000
	resourceNotFound = -32002
	methodNotFound   = -32601
	invalidParams    = -32602
)

// errHungUp says that the agent's output ended before its answer.
var errHungUp = errors.New("it gave no result")

type object = map[string]any

// encode is for values that are known to have a JSON form.
func encode(v any) json.RawMessage {
	data, _ := json.Marshal(v)
	return data
}

// rpcError is an agent's answer that a request failed.
type rpcError struct {
	code    int64
	message string
	data    gjson.Result
}

func (e *rpcError) Error() string {
	return sanitize.Line(strings.TrimSpace(e.message+" "+e.data.String()), backend.MaxStderr)
}

// failure classes the error as far as the protocol does.
func (e *rpcError) failure(name string) *backend.Error {
	if e.code == authRequired {
		return backend.Errorf(backend.LoggedOut, "%s: %v", name, e).WithHint("log in with %s itself", name)
	}
	return backend.Errorf(backend.Failed, "%s: %v", name, e)
}

// conn is JSON-RPC with an agent, a message a line and one request of ours at a time.
type conn struct {
	send   func(line []byte) // never waits for the agent to read
	output *bufio.Reader
	line   []byte
	lastID int

	// serve takes each message that the agent starts, which is valid only during the call.
	// For a request it returns the result, or nil when we have no such method.
	serve func(method string, message []byte) object
}

func (c *conn) write(message object) {
	message["jsonrpc"] = "2.0"
	c.send(append(encode(message), '\n'))
}

// call sends a request, and serves the agent until the result is in.
func (c *conn) call(method string, params object) (gjson.Result, error) {
	c.lastID++
	c.write(object{"id": c.lastID, "method": method, "params": params})
	for {
		message, err := c.read()
		if err != nil {
			return gjson.Result{}, err
		}
		id := gjson.GetBytes(message, "id")
		if method := gjson.GetBytes(message, "method").Str; method != "" {
			c.respond(id, c.serve(method, message))
			continue
		}
		// An agent that could not read a request does not know its id.
		problem := gjson.GetBytes(message, "error")
		if problem.IsObject() && (id.String() == strconv.Itoa(c.lastID) || id.Raw == "null") {
			return gjson.Result{}, &rpcError{problem.Get("code").Int(), problem.Get("message").Str, problem.Get("data")}
		}
		if result := gjson.GetBytes(message, "result"); result.Exists() && id.String() == strconv.Itoa(c.lastID) {
			return result, nil
		}
	}
}

func (c *conn) respond(id gjson.Result, result object) {
	switch {
	case id.Type == gjson.Null: // a notification
	case result == nil:
		c.write(object{"id": json.RawMessage(id.Raw), "error": object{"code": methodNotFound, "message": "method not found"}})
	default:
		c.write(object{"id": json.RawMessage(id.Raw), "result": result})
	}
}

// read returns the next line that can be a message. Agents print banners and logs among them.
func (c *conn) read() ([]byte, error) {
	for c.line = c.line[:0]; ; {
		part, err := c.output.ReadSlice('\n')
		if len(c.line)+len(part) > backend.MaxEvent {
			// It may be a request, or part of the reply, so it cannot be skipped.
			return nil, backend.Errorf(backend.Failed, "the agent sent a message of over %d bytes", backend.MaxEvent)
		}
		c.line = append(c.line, part...)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case bytes.HasPrefix(bytes.TrimSpace(c.line), []byte("{")) && (err == nil || err == io.EOF && gjson.ValidBytes(c.line)):
			return c.line, nil
		case err != nil:
			return nil, errHungUp
		default:
			c.line = c.line[:0]
		}
	}
}
