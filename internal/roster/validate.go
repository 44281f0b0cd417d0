package roster

import (
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/glob"
	"agent-team/internal/sanitize"
)

// validate checks what only the merged roster can show.
func (l *loader) validate() {
	for i, m := range l.roster.Members {
		m = m.withCarrier()
		l.roster.Members[i] = m
		l.validateMember(m)
		l.absolute("members."+m.Name+".writable", m.Writable)
		l.validateNetwork("members."+m.Name+".network", m.Network)
	}
	l.validateAssignment()
	l.validateInstructions()
	l.validateSettings()
	l.validateSquads()
	l.validatePipelines()
	l.validateFirstChoices()
}

// validateSettings checks all that is not staffing.
func (l *loader) validateSettings() {
	l.atLeast("version", l.roster.Version, 1)
	for rule := range l.roster.Rules.All() {
		l.validateRule(rule)
	}
	for i, path := range l.roster.Project.Copy {
		if !filepath.IsLocal(path) {
			l.refuse(indexed("project.copy", i), "%q is not a relative path inside the project", path)
		}
	}
}

func (l *loader) atLeast(key string, value, least int) {
	if value < least {
		l.refuse(key, "must be at least %d, found %d", least, value)
	}
}

// absolute refuses a path that would mean something else in each directory.
func (l *loader) absolute(key string, paths []string) {
	for _, path := range paths {
		if !filepath.IsAbs(path) && path != "~" && !strings.HasPrefix(path, "~/") {
			l.refuse(key, "%q starts with neither / nor ~/", path)
		}
	}
}

// refuse records a problem at the place that set key.
func (l *loader) refuse(key, format string, args ...any) {
	l.problem(l.origins[key], key, format, args...)
}

// doubt records a warning at the place that set key.
func (l *loader) doubt(key, format string, args ...any) {
	l.warn(l.origins[key], key, format, args...)
}

func (l *loader) oneOf(key, what, value string, valid []string) {
	if !slices.Contains(valid, value) {
		// The value keeps its spaces, which may be all that is wrong with it.
		choices := fail.Choices(sanitize.Line(value, 64), valid)
		l.refuse(key, "%.64q is not %s; %s", value, what, sanitize.Line(choices, 1000))
	}
}

// validatePipelines refuses a word that means nothing. A chain that cannot run gets
// only a warning here, so that it stops no run but its own.
func (l *loader) validatePipelines() {
	r := &l.roster
	word := func(key, what, value string, valid ...string) {
		if value != "" {
			l.oneOf(key, what, value, valid)
		}
	}
	for name, role := range r.Roles {
		word("roles."+name+".mode", "a mode", string(role.Mode), modes...)
		word("roles."+name+".delegate", "a setting", string(role.Delegate), words([]Delegate{Allow, Ask, Deny})...)
	}
	for _, name := range r.PipelineNames() {
		key := "pipelines." + name
		word(key+".type", "a type", r.Pipelines[name].Type, "sequential")
		for i, stage := range r.Pipelines[name].Stages {
			word(indexed(key+".stages", i)+".mode", "a mode", string(stage.Mode), modes...)
		}
		if _, err := r.Chain(name); err != nil && l.origins[key].layer.kind != BundledLayer {
			l.doubt(key, "%v", err)
		}
	}
}

func squadKey(id string) string { return "squads." + sanitize.Line(id, 64) }

func (l *loader) validateSquads() {
	r := &l.roster
	for _, id := range r.SquadIDs() {
		sq, key := r.Squads[id], squadKey(id)
		if len(sq.Owns) == 0 && !l.failed(key+".owns") {
			l.refuse(key, `a squad needs "owns": the globs of its files`)
		}
		if strings.ContainsRune(sq.Acceptance, 0) {
			l.refuse(key+".acceptance", "no command can hold a NUL character")
		}
		l.validateGlobs(key+".owns", sq.Owns)
		l.validateGlobs(key+".match.files", sq.Match.Files)
		for seat, members := range sq.seats() {
			for i, name := range members {
				l.oneOf(indexed(key+"."+seat, i), "a member", name, names(r.Members))
			}
		}
	}
	for i, id := range r.Project.Squads {
		if _, err := r.Squad(id); err != nil {
			l.doubt(indexed("project.squads", i), "%v", err)
		}
	}
}

func (l *loader) validateGlobs(key string, patterns []string) {
	for i, pattern := range patterns {
		if _, err := glob.Parse(pattern); err != nil {
			l.refuse(indexed(key, i), "%.64q is not a glob: %v", pattern, err)
		}
	}
}
