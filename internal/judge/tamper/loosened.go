package tamper

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// setting is an option of one checker, with the file that it is in.
type setting struct {
	option
	path string
}

// place is the same for an option that has moved to another file of its folder, or is spelled another way.
func (s setting) place() string { return path.Dir(s.path) + "\n" + s.scope + "\n" + plain(s.key) }

var separators = strings.NewReplacer("-", "", "_", "")

func plain(key string) string { return separators.Replace(strings.ToLower(key)) }

func (s setting) String() string {
	text := "`" + strings.TrimPrefix(oneLine(s.key, 80)+": ", ": ") + oneLine(s.value, 60) + "`"
	if s.scope != "" && s.scope != s.value {
		text += " for " + oneLine(s.scope, 60)
	}
	return text
}

// findLoosened adds one fact for each checker in force whose configuration now lets more pass.
func findLoosened(files []File, gates []string, base Base, found *findings) {
	old, now := make([][]setting, len(checkers)), make([][]setting, len(checkers))
	collect := func(into [][]setting, file string, content []byte) {
		all := tableOf(file, content)
		for i, c := range checkers {
			for _, o := range c.share(file, all) {
				into[i] = append(into[i], setting{o, file})
			}
		}
	}
	g := readGates(gates)
	for _, f := range files {
		// Any edit of a file that a gate names is a fact already.
		if configuresChecks(f.Path) && !g.configs[f.Path] {
			collect(old, f.Path, f.Before)
			collect(now, f.Path, f.After)
		}
	}
	inForce := sync.OnceValue(func() *force { return followGates(gates, base) })
	var sums tallies
	for i, c := range checkers {
		c.compare(old[i], now[i], func(s setting, how string) {
			if inForce().runs(c) {
				sums.add(c.name, s.path, fmt.Sprintf("%s %s", how, s))
			}
		})
	}
	sums.report(CheckLoosened, "", found)
}

// compare reports each setting that was gained or lost, if that lets more pass.
func (c checker) compare(old, now []setting, report func(s setting, how string)) {
	had, has := valuesOf(old), valuesOf(now)
	replaced := map[string]bool{}
	for _, s := range now {
		if !had.holds(s) && c.loosensByGain(s, had.first[s.place()]) {
			replaced[s.place()] = true
			report(s, c.name+" now has")
		}
	}
	for _, s := range old {
		if !has.holds(s) && !replaced[s.place()] && c.loosensByLoss(s, has) {
			report(s, c.name+" lost")
		}
	}
}

// values are the settings of one version, by place.
type values struct {
	first map[string]string
	all   map[[2]string]bool
}

func valuesOf(settings []setting) values {
	v := values{map[string]string{}, map[[2]string]bool{}}
	for _, s := range slices.Backward(settings) {
		v.first[s.place()] = s.value
		v.all[[2]string{s.place(), strings.ToLower(s.value)}] = true
	}
	return v
}

func (v values) holds(s setting) bool { return v.all[[2]string{s.place(), strings.ToLower(s.value)}] }

// covers reports whether a list holds the entry or a wider one, as E is wider than E501 and src than src/a.
func (v values) covers(s setting) bool {
	whole := s.value
	for n := min(len(whole), maxSteps); n > 0; n-- {
		s.value = whole[:n]
		if (n == len(whole) || strings.IndexByte("0123456789/", whole[n]) >= 0) && v.holds(s) {
			return true
		}
	}
	s.value = "all"
	return v.holds(s)
}

// loosensByGain judges a new value. Was is what stood in its place, if anything did.
func (c checker) loosensByGain(s setting, was string) bool {
	level, isLevel := levelOf(s.value)
	switch c.senseOf(s.key) {
	case exempts:
		return !isOff(s.value) && !hasPrefix(s.value, "!")
	case requires:
		return isOff(s.value) || hasPrefix(s.value, "!")
	case narrowsHook:
		return true
	case passesArguments:
		return containsAny(s.value, "ignore", "exclude", "skip", "disable", "exit-zero", "allow", "max-", "length")
	case caps:
		return was == "" || number(s.value) > number(was)
	case floors:
		return number(s.value) < number(was)
	case grades:
		before, wasLevel := levelOf(was)
		if !wasLevel && !oneOf(c.name, "clippy", "rustc") {
			before = fails // a preset may have made it an error
		} else if !wasLevel {
			before = warns
		}
		return isLevel && level < before
	case styles:
		return true
	}
	return false
}

// loosensByLoss judges a value that has gone.
func (c checker) loosensByLoss(s setting, has values) bool {
	vacant := has.first[s.place()] == ""
	switch c.senseOf(s.key) {
	case exempts:
		return hasPrefix(s.value, "!") || vacant && isOff(s.value)
	case requires:
		return !isOff(s.value) && !hasPrefix(s.value, "!") && !has.covers(s)
	case grades:
		level, isLevel := levelOf(s.value)
		return vacant && isLevel && level > silent
	case caps, floors, styles:
		return vacant
	}
	return false
}

func number(text string) float64 {
	n, _ := strconv.ParseFloat(text, 64)
	return n
}
