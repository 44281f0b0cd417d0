package roster

import (
	"maps"
	"slices"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/sanitize"
)

// Instructions maps a seat to the texts that only it is given.
type Instructions map[string][]string

// For returns the texts of these seats. A tier of executors also gets those for all executors.
func (in Instructions) For(seats ...string) (texts []string) {
	for _, seat := range seats {
		if strings.HasPrefix(seat, ExecutorSeat+".") {
			texts = append(texts, in[ExecutorSeat]...)
		}
		texts = append(texts, in[seat]...)
	}
	return texts
}

// InstructionKey is the key under which Roster.Origins has the seat's text at index i.
func InstructionKey(seat string, i int) string { return indexed(instructionsKey(seat), i) }

func instructionsKey(seat string) string { return "instructions." + sanitize.Line(seat, 64) }

// decodeInstructions adds a layer's texts to the earlier ones. What has another shape is only warned of,
// since a roster of format 1 may use this key for notes of its own.
func (l *loader) decodeInstructions(n node, in *Instructions) {
	if n.kind() != '{' {
		l.warn(n.origin(), n.key, `ignored: expected seats with their texts, as in {"verifier": "Look for injection."}`)
		return
	}
	for _, e := range l.settings(n) {
		if !e.holdsNames() {
			l.warn(e.origin(), e.key, `ignored: expected a text or a list of texts; for one tier, the seat is "executor.hard"`)
			continue
		}
		texts := e.elements()
		if e.kind() == '"' {
			texts = []node{e.node}
		}
		for _, element := range texts {
			text := strings.TrimSpace(element.literal().String())
			if text == "" {
				continue
			}
			if *in == nil {
				*in = Instructions{}
			}
			key := instructionsKey(e.name)
			l.added[key] = append(l.added[key], element.origin())
			(*in)[e.name] = append((*in)[e.name], text)
		}
	}
}

func (l *loader) validateInstructions() {
	seats := slices.Concat(protocolSeats, l.roster.Assignment.Extra())
	for _, seat := range slices.Sorted(maps.Keys(l.roster.Instructions)) {
		if !slices.Contains(seats, seat) {
			key := instructionsKey(seat)
			l.warn(l.added[key][0], key, "there is no such seat, so nobody is given this; %s",
				fail.Choices(sanitize.Line(seat, 64), seats))
		}
	}
}
