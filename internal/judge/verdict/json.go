package verdict

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// fromJSON rewrites a reply that is one JSON object with a verdict as the lines that were asked for.
// Any other reply is returned as it is: JSON in the middle of one is a quotation.
func (q question) fromJSON(reply string) string {
	start := strings.IndexByte(reply, '{')
	if start < 0 {
		return reply
	}
	lead := strings.TrimSpace(reply[:start])
	lead = strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(lead, "json"), "```"))
	object := strings.TrimSuffix(strings.TrimSpace(reply[start:]), "```")
	if lead != "" && !introducesAnswer.MatchString(lead) || !gjson.Valid(object) {
		return reply
	}
	var text strings.Builder
	answers, commit := false, ""
	for key, value := range gjson.Parse(object).ForEach {
		name := strings.ToLower(bare(key.Str))
		if name == q.name {
			answers = true
			fmt.Fprintf(&text, "\n%s %s\n", q.marker, oneLine(value.String()))
			continue
		}
		if strings.HasPrefix(name, "commit") { // last, since it runs to the next line of the judge's own
			commit = "\nCOMMIT: " + cmp.Or(value.Str, value.Get("subject").Str+"\n"+value.Get("body").Str)
			continue
		}
		fmt.Fprintf(&text, "\n%s:\n", strings.ToUpper(name))
		writeItems(&text, value)
	}
	if !answers {
		return reply
	}
	return text.String() + commit
}

var introducesAnswer = pattern(`^(here is|here's|my) [\w ]{1,40}[:.]$`)

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// writeItems writes a list item for each element of a list, or for each key of an object that is no finding.
func writeItems(text *strings.Builder, value gjson.Result) {
	if value.IsObject() && describe(value) == "" {
		for key, item := range value.ForEach {
			fmt.Fprintf(text, "- %s: %s\n", oneLine(key.Str), oneLine(item.String()))
		}
		return
	}
	for _, item := range value.Array() {
		if !item.IsObject() {
			fmt.Fprintf(text, "- %s\n", oneLine(item.String()))
			continue
		}
		fmt.Fprintf(text, "- %s\n", cmp.Or(describe(item), oneLine(item.Raw)))
		if script := item.Get("repro").Str; script != "" {
			fmt.Fprintln(text, foldedRepro(strings.TrimRight(script, "\n")+"\n"))
		}
	}
}

// describe words an object that is a finding, a ruling or a criterion. It returns "" for any other.
func describe(item gjson.Result) string {
	first := func(keys ...string) string {
		for _, key := range keys {
			if text := oneLine(item.Get(key).String()); text != "" {
				return text
			}
		}
		return ""
	}
	either := func(key, yes, no string) string {
		return map[gjson.Type]string{gjson.True: yes, gjson.False: no}[item.Get(key).Type]
	}
	state := cmp.Or(either("met", "met", "not met"), bare(first("status", "state", "ruling", "result")))
	text := joinFilled(" ", first("title"),
		first("text", "description", "message", "issue", "finding", "problem", "detail", "summary", "reason", "why"))
	if criterion := first("criterion"); criterion != "" || item.Get("met").Exists() {
		return joinFilled(": ", criterion, joinFilled(", ", state, text, first("evidence")))
	}
	if id := first("id"); id != "" && state != "" {
		return id + ": " + joinFilled(" ", state, text)
	}
	if text == "" {
		return ""
	}
	label := cmp.Or(either("blocking", "blocking", "minor"), first("severity", "priority", "level", "weight"))
	place := joinFilled(":", first("file", "path", "location"), first("line"))
	return joinFilled(": ", label, joinFilled(" ", place, text))
}

func joinFilled(separator string, parts ...string) string {
	var filled []string
	for _, part := range parts {
		if part != "" {
			filled = append(filled, part)
		}
	}
	return strings.Join(filled, separator)
}
