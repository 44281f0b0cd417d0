package secret

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"sync"
)

// Name says which secret is meant, without giving it away.
type Name struct {
	Key  string // of the variable or the setting
	File string // "" for a variable
}

func (n Name) String() string {
	switch {
	case n.File == "":
		return "the variable " + n.Key
	case n.Key == "":
		return "the key in " + n.File
	}
	return n.Key + " of " + n.File
}

// Known is the values that must not leave. They are only ever held in memory.
// The zero Known has none, and any number of goroutines may use one.
type Known struct {
	// IsPublic reports whether everybody who has the project can read the text already, which makes it no secret.
	// It is asked only about what is found, and once. It may be nil, and must be set before the first search.
	IsPublic func(text string) bool

	mu      sync.RWMutex
	byEnd   map[uint64][]form // by their last eight bytes
	filter  [1 << filterBits]bool
	count   int
	defined map[string]bool // each name that has some value, even one that is no secret
	public  sync.Map
}

// filterBits sizes the table that spares nearly every byte of a text the look-up in the map.
const filterBits = 16

func slot(end uint64) uint64 { return end * 0x9e3779b97f4a7c15 >> (64 - filterBits) }

// form is one way to write a value.
type form struct {
	text, value string
	name        string
	mask        string
}

func (k *Known) add(name, mask, value string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.byEnd == nil {
		k.byEnd = map[uint64][]form{}
	}
	for _, text := range formsOf(value) {
		if len(text) < shortest {
			continue
		}
		end := binary.BigEndian.Uint64([]byte(text[len(text)-8:]))
		if slices.ContainsFunc(k.byEnd[end], func(f form) bool { return f.text == text }) {
			continue
		}
		k.byEnd[end] = append(k.byEnd[end], form{text, value, name, mask})
		k.filter[slot(end)] = true
		k.count++
	}
}

// learn takes in the secrets among a setting's values.
func (k *Known) learn(name Name, values []string) {
	for _, value := range values {
		k.add(name.String(), "[secret "+cmp.Or(name.Key, name.File)+"]", value)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.defined == nil {
		k.defined = map[string]bool{}
	}
	k.defined[name.String()] = true
}

// Lacks reports whether nothing has this name any more, as happens to a variable in another shell.
func (k *Known) Lacks(name string) bool {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return !k.defined[name]
}

// Recall has a line that was once seen to hold the named secret stand for its value.
func (k *Known) Recall(name, line string) { k.add(name, "[secret]", strings.TrimSpace(line)) }

// Len is zero while there is nothing to search for, and grows with each new value.
func (k *Known) Len() int {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.count
}

// match is a form at text[start:end].
type match struct {
	form
	start, end int
}

// find returns the secrets in the text, in order. It reads across line ends, since encoders wrap their output.
func (k *Known) find(text string) []match {
	found := slices.DeleteFunc(k.search(text), func(m match) bool { return k.isPublic(m.value) || k.isPublic(m.text) })
	slices.SortFunc(found, func(a, b match) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	return found
}

func (k *Known) search(text string) (found []match) {
	k.mu.RLock()
	defer k.mu.RUnlock()
	if k.count == 0 {
		return nil
	}
	var end uint64
	for i := range len(text) {
		if isLineEnd(text[i]) {
			continue
		}
		end = end<<8 | uint64(text[i])
		if !k.filter[slot(end)] {
			continue
		}
		for _, f := range k.byEnd[end] {
			if start, ends := endsWith(text[:i+1], f.text); ends {
				found = append(found, match{f, start, i + 1})
			}
		}
	}
	return found
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// endsWith reports whether the text ends in suffix once its line ends are left out, and where that begins.
func endsWith(text, suffix string) (start int, ends bool) {
	start = len(text)
	for left := len(suffix); left > 0; {
		start--
		switch {
		case start < 0:
			return 0, false
		case text[start] == suffix[left-1]:
			left--
		case !isLineEnd(text[start]):
			return 0, false
		}
	}
	return start, true
}

func (k *Known) isPublic(text string) bool {
	if k.IsPublic == nil {
		return false
	}
	answer, _ := k.public.LoadOrStore(text, sync.OnceValue(func() bool { return k.IsPublic(text) }))
	return answer.(func() bool)()
}

// Place is where a file holds a secret.
type Place struct {
	Line int    // from 1
	What string // the secret's name, or its format
}

// Added returns the first place of each secret that after holds and before does not.
func (k *Known) Added(before, after string) (places []Place) {
	found := k.find(after)
	if len(found) == 0 {
		return nil
	}
	seen := map[string]bool{}
	for _, m := range k.find(before) {
		seen[m.text] = true
	}
	named := map[string]bool{}
	for _, m := range found {
		if !seen[m.text] && !named[m.name] {
			named[m.name] = true
			places = append(places, Place{lineAt(after, m.start), m.name})
		}
	}
	return places
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
