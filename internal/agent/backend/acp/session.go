package acp

import (
	"errors"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/version"
)

const protocolVersion = 1

// session is an open conversation, and what the agent said of it.
type session struct {
	id    string
	about gjson.Result
}

// open greets the agent, logs in if it asks for that, and starts or resumes the request's conversation.
func (t *turn) open() (session, error) {
	// No capability is offered: an agent that is offered files or a terminal may still use its own.
	hello, err := t.conn.call("initialize", object{
		"protocolVersion": protocolVersion, "clientCapabilities": object{},
		"clientInfo": object{"name": "agent-team", "version": version.String()},
	})
	if err != nil {
		return session{}, err
	}
	if theirs := hello.Get("protocolVersion").Int(); theirs != protocolVersion {
		return session{}, backend.Errorf(backend.Failed, "%s speaks version %d of the protocol, not %d", t.name, theirs, protocolVersion)
	}
	s, err := t.enter(hello)
	refusal, refused := errors.AsType[*rpcError](err)
	if !refused || refusal.code != authRequired {
		return s, err
	}
	if err := t.authenticate(hello.Get("authMethods"), refusal); err != nil {
		return s, err
	}
	return t.enter(hello)
}

// enter starts or resumes the conversation with an agent that has said hello.
func (t *turn) enter(hello gjson.Result) (session, error) {
	params := object{"cwd": t.req.Dir, "mcpServers": []object{}}
	if t.req.Session != "" {
		params["sessionId"] = t.req.Session
		about, err := t.resume(hello.Get("agentCapabilities"), params)
		return session{t.req.Session, about}, err
	}
	about, err := t.conn.call("session/new", params)
	id := about.Get("sessionId").Str
	if err == nil && id == "" {
		err = backend.Errorf(backend.Failed, "%s gave its conversation no id", t.name)
	}
	return session{id, about}, err
}

func (t *turn) resume(can gjson.Result, params object) (gjson.Result, error) {
	lost := backend.Errorf(backend.NoSession, "%s does not have conversation %s", t.name, t.req.Session)
	method := "session/resume"
	if !can.Get("sessionCapabilities.resume").IsObject() {
		if method = "session/load"; !can.Get("loadSession").Bool() {
			return gjson.Result{}, lost
		}
	}
	about, err := t.conn.call(method, params)
	refusal, refused := errors.AsType[*rpcError](err)
	switch {
	case !refused || refusal.code == authRequired:
		return about, err
	case refusal.code == resourceNotFound || can.Get("sessionCapabilities.list").IsObject() && t.unlisted():
		return about, lost
	default:
		return about, refusal.failure(t.name).WithHint("if the conversation is lost, start another with --new")
	}
}

// unlisted reports whether the agent's whole list of conversations lacks ours.
// Most agents have one error code for a lost conversation and for any other fault.
func (t *turn) unlisted() bool {
	const maxPages = 1000
	params := object{"cwd": t.req.Dir}
	for range maxPages {
		page, err := t.conn.call("session/list", params)
		if err != nil || !page.Get("sessions").IsArray() {
			return false
		}
		for _, id := range page.Get("sessions.#.sessionId").Array() {
			if id.Str == t.req.Session {
				return false
			}
		}
		if params["cursor"] = page.Get("nextCursor").Str; params["cursor"] == "" {
			return true
		}
	}
	return false
}
