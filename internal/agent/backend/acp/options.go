package acp

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/sanitize"
)

// option returns the session's setting of a category, such as its model.
func option(about gjson.Result, category string) gjson.Result {
	if found := about.Get(`configOptions.#(category=="` + category + `")`); found.Exists() {
		return found
	}
	return about.Get(`configOptions.#(id=="` + category + `")`)
}

// choice is a value that a setting can have.
type choice struct{ value, name string }

// choices lists them, from groups too.
func choices(setting gjson.Result) (list []choice) {
	for _, entry := range setting.Get("options").Array() {
		if value := entry.Get("value").Str; value != "" {
			list = append(list, choice{value, entry.Get("name").Str})
		}
		list = append(list, choices(entry)...)
	}
	return list
}

// word is what a person would call it. Qwen Code's and Kimi's values are keys of their own, and no model's name.
func (c choice) word() string {
	if strings.HasPrefix(c.value, "_") || strings.ContainsAny(c.value, "$|(") {
		return cmp.Or(c.name, c.value)
	}
	return c.value
}

// find returns the choice that text names. One that is not listed is the agent's to refuse.
func find(setting gjson.Result, text string) choice {
	for _, c := range choices(setting) {
		if text == c.value || text == c.word() {
			return c
		}
	}
	return choice{value: text}
}

// set changes a setting, and returns the value that the agent says it now has.
func (t *turn) set(s *session, category, value string) (string, error) {
	id := cmp.Or(option(s.about, category).Get("id").Str, category)
	about, err := t.conn.call("session/set_config_option", object{"sessionId": s.id, "configId": id, "value": value})
	if about.Get("configOptions").Exists() {
		s.about = about // one setting can change the choices of another
	}
	return option(about, category).Get("currentValue").Str, err
}

// choose gives a setting the wanted value, if there is one, and returns the word for the value that it has.
func (t *turn) choose(s *session, category, noun, wanted string) (string, error) {
	setting := option(s.about, category)
	current, chosen := find(setting, setting.Get("currentValue").Str), find(setting, wanted)
	if wanted == "" || chosen == current {
		return current.word(), nil
	}
	now, err := t.set(s, category, chosen.value)
	refusal, refused := errors.AsType[*rpcError](err)
	if !refused {
		return find(setting, cmp.Or(now, chosen.value)).word(), err
	}
	var known []string
	for _, c := range choices(setting) {
		known = append(known, c.word())
	}
	isUnlisted := len(known) > 0 && !slices.Contains(known, chosen.word()) && refusal.code != authRequired
	if !isUnlisted && refusal.code != invalidParams && refusal.code != methodNotFound {
		return "", err
	}
	failure := backend.Errorf(backend.Refused, "%s does not take the %s %q: %v", t.name, noun, wanted, refusal)
	if len(known) > 0 {
		failure.Hint = "it has: " + sanitize.Line(strings.Join(known, ", "), 400)
	}
	return "", failure
}

// configure sets the model, the effort and the mode that the call asks for.
func (t *turn) configure(s *session) (err error) {
	t.reply.Model, err = t.choose(s, "model", "model", t.req.Model)
	if err != nil {
		return err
	}
	if _, err := t.choose(s, "thought_level", "effort", t.req.Effort); err != nil {
		return err
	}
	if t.restraint.mode == "" {
		return nil
	}
	return t.enterMode(s, t.restraint.mode)
}

// enterMode wants the mode confirmed, since agents accept names of modes that they do not have.
func (t *turn) enterMode(s *session, mode string) error {
	now, err := t.set(s, "mode", mode)
	if _, refused := errors.AsType[*rpcError](err); refused || err == nil && now != mode {
		return backend.Errorf(backend.Refused, "%s did not enter its read-only mode, so nothing was sent", t.name)
	}
	return err
}
