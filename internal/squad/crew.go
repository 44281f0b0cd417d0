package squad

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"agent-team/internal/plan"
	"agent-team/internal/roster"
)

// Crew is who a subtask would rather have, each list in order of preference.
// Where one is empty, or nobody in it can, the roster's assignment decides.
type Crew struct {
	Workers, Reviewers, Testers []string
	Manager                     string
}

// CrewFor puts a squad's seats first. After them come those of its members, and of the
// subtask's tier or the verifier seat, whose languages match the subtask's files. sq may be nil.
func CrewFor(r *roster.Roster, sq *Squad, s plan.Subtask) Crew {
	if sq == nil {
		sq = &Squad{}
	}
	written := extensions(*sq, s)
	tier := r.Executors(roster.Tier(cmp.Or(s.Tier, plan.Default)))
	crew := Crew{
		Workers:   distinct(sq.Worker, byLanguage(r, written, sq.Members, tier)),
		Reviewers: distinct(sq.Reviewer, byLanguage(r, written, sq.Members, r.Assignment[roster.VerifierSeat])),
		Testers:   distinct(sq.Tester),
	}
	if managers := enabled(r, sq.Manager); len(managers) > 0 {
		crew.Manager = managers[0]
	}
	return crew
}

// Ranked lists who could take a repeated ticket, best first: the squad's own, then
// the executors from the hard tier down, each group led by those who know the language.
func Ranked(r *roster.Roster, sq Squad, s plan.Subtask) []string {
	written := extensions(sq, s)
	own := slices.Concat(sq.Worker, sq.Members)
	executors := slices.Concat(r.Executors(roster.Hard), r.Executors(roster.Default), r.Executors(roster.Trivial))
	all := distinct(byLanguage(r, written, own), own, byLanguage(r, written, executors), executors)
	return slices.DeleteFunc(enabled(r, all), func(name string) bool {
		m, _ := r.Member(name)
		return m.External() && m.Invoke.Worker == ""
	})
}

func distinct(lists ...[]string) []string {
	var all []string
	for _, name := range slices.Concat(lists...) {
		if !slices.Contains(all, name) {
			all = append(all, name)
		}
	}
	return all
}

func enabled(r *roster.Roster, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		m, ok := r.Member(name)
		return !ok || !m.IsEnabled()
	})
}

// byLanguage keeps the members who know one of the extensions, led by who knows the most files.
func byLanguage(r *roster.Roster, extensions []string, lists ...[]string) []string {
	known := func(name string) (files int) {
		m, _ := r.Member(name)
		for _, extension := range extensions {
			if slices.ContainsFunc(m.Languages, func(language string) bool { return writtenIn(extension, language) }) {
				files++
			}
		}
		return files
	}
	names := slices.DeleteFunc(enabled(r, distinct(lists...)), func(name string) bool { return known(name) == 0 })
	slices.SortStableFunc(names, func(a, b string) int { return known(b) - known(a) })
	return names
}

// extensions lists those of a subtask's files, without the dot. When it names only folders, its squad's stand in.
func extensions(sq Squad, s plan.Subtask) []string {
	var list []string
	for _, file := range s.Files {
		// The separators are those of "*.{ts,tsx}".
		separator := func(r rune) bool { return strings.ContainsRune(".{,}*", r) }
		list = append(list, strings.FieldsFunc(path.Ext(file), separator)...)
	}
	if len(list) == 0 {
		for _, extension := range sq.Match.Extensions {
			list = append(list, strings.TrimLeft(extension, "*."))
		}
	}
	return list
}

// languages gives the extensions of each language that is not simply called by its extension, as go and css are.
var languages = map[string]string{
	"golang":     "go",
	"python":     "py pyi",
	"javascript": "js jsx mjs cjs",
	"js":         "jsx mjs cjs",
	"typescript": "ts tsx mts cts",
	"ts":         "tsx mts cts",
	"node":       "js mjs cjs ts",
	"react":      "jsx tsx",
	"rust":       "rs",
	"ruby":       "rb",
	"kotlin":     "kt kts",
	"c":          "h",
	"c++":        "cc cpp cxx h hpp",
	"cpp":        "cc cxx h hpp",
	"c#":         "cs",
	"csharp":     "cs",
	"elixir":     "ex exs",
	"haskell":    "hs",
	"shell":      "sh bash",
	"bash":       "sh",
	"css":        "scss less",
	"markdown":   "md mdx",
	"yaml":       "yml",
	"terraform":  "tf",
}

func writtenIn(extension, language string) bool {
	extension, language = strings.ToLower(extension), strings.ToLower(strings.TrimPrefix(language, "."))
	return extension == language || slices.Contains(strings.Fields(languages[language]), extension)
}
