package acp

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
	"agent-team/internal/sanitize"
)

// loginWait is how long an agent may take to log in. One with no stored login waits for a browser without end.
var loginWait = time.Minute

// authenticate answers an agent's refusal of a session, by one of its methods that needs no terminal.
func (t *turn) authenticate(methods gjson.Result, refusal *rpcError) error {
	id := unattended(methods.Array(), t.agentsEnv())
	if id == "" {
		return t.loggedOut(refusal.Error(), methods.Get("0"))
	}
	timer := time.AfterFunc(loginWait, t.end)
	_, err := t.conn.call("authenticate", object{"methodId": id})
	method := methods.Get(`#(id==` + string(encode(id)) + `)`)
	if !timer.Stop() {
		return t.loggedOut("its login "+id+" did not finish within "+loginWait.String(), method)
	}
	if denial, denied := errors.AsType[*rpcError](err); denied {
		return t.loggedOut(denial.Error(), method)
	}
	return err
}

func (t *turn) loggedOut(why string, method gjson.Result) error {
	failure := backend.Errorf(backend.LoggedOut, "%s: %s", t.name, why).WithHint("log in with %s itself", t.name)
	if how := method.Get("description").Str; how != "" {
		failure.Hint += "; it says: " + sanitize.Line(how, 200)
	}
	return failure
}

// agentsEnv is the environment without what confinement withholds.
func (t *turn) agentsEnv() []string {
	if t.req.Confine == nil {
		return t.req.Env
	}
	return proc.Unsetenv(t.req.Env, t.req.Confine.Withheld(t.req.Env)...)
}

// unattended returns the id of a method whose key is in env, else that of the first that takes no key, else "".
// Only one is ever tried, since an agent may save the choice, or open a browser for each.
func unattended(methods []gjson.Result, env []string) string {
	var first string
	for _, method := range methods {
		keys := keysOf(method)
		isUnset := func(name string) bool { return !proc.AnySet(env, name) }
		switch {
		case needsTerminal(method):
		case len(keys) > 0 && !slices.ContainsFunc(keys, isUnset):
			return method.Get("id").Str
		case len(keys) == 0 && first == "":
			first = method.Get("id").Str
		}
	}
	return first
}

// needsTerminal also knows the marks that agents used before the protocol had one.
func needsTerminal(method gjson.Result) bool {
	return method.Get("type").Str == "terminal" || method.Get("_meta.type").Str == "terminal" ||
		method.Get("_meta.terminal-auth").Exists()
}

// keysOf lists the variables that a method reads: those that it names, or the one that its id spells.
func keysOf(method gjson.Result) (names []string) {
	for _, variable := range method.Get("vars").Array() {
		if !variable.Get("optional").Bool() {
			names = append(names, variable.Get("name").Str)
		}
	}
	spelt := strings.ToUpper(strings.ReplaceAll(method.Get("id").Str, "-", "_"))
	if len(names) == 0 && strings.HasSuffix(spelt, "_API_KEY") {
		return []string{spelt}
	}
	return names
}
