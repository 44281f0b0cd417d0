package claude

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/home"
	"agent-team/internal/proc"
)

// replacesSandbox reports whether the owner has the CLI's sandbox on, and this call turns it off.
func (c *call) replacesSandbox() bool {
	return confinesShell(c.Request) && c.settings.sandbox.value == "true"
}

// readLimits are the sandbox's own lists, and the rules for Read, which the CLI adds to them.
func (c *call) readLimits() (limits backend.Limits) {
	if !c.replacesSandbox() {
		return limits
	}
	for _, set := range c.settings.limits.denyRead {
		limits.Denied = append(limits.Denied, c.sandboxPath(set))
	}
	for _, set := range c.settings.limits.allowRead {
		limits.Allowed = append(limits.Allowed, c.sandboxPath(set))
	}
	for _, set := range c.settings.limits.variables {
		limits.Variables = append(limits.Variables, set.value)
	}
	for _, rule := range c.settings.deny {
		for _, text := range c.anchored(rule) {
			if rest, absolute := strings.CutPrefix(text, "Read(//"); absolute {
				limits.Denied = append(limits.Denied, "/"+strings.TrimSuffix(rest, ")"))
			}
		}
	}
	return limits
}

// sandboxPath makes a path of the sandbox's lists absolute. Unlike in a rule, one slash is the root there.
func (c *call) sandboxPath(set setting) string {
	name := home.Expand(set.value, proc.Getenv(c.Env, "HOME"))
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(set.file.root, name)
}

// ownersHosts are the sandbox's allowed domains and those of the rules for WebFetch, which the CLI adds to them.
// A list can make no exception to a wildcard, so one that covers a denied domain is left out.
func ownersHosts(req backend.Request) (hosts []string, limited bool) {
	c := newCall(req)
	if !c.replacesSandbox() {
		return nil, false
	}
	denied := domains(c.settings.limits.deniedDomains, c.settings.deny)
	hosts = slices.DeleteFunc(domains(c.settings.limits.allowedDomains, c.settings.allow), func(host string) bool {
		overlaps := func(other string) bool { return covers(host, other) || covers(other, host) }
		return slices.ContainsFunc(denied, overlaps)
	})
	if slices.Contains(hosts, "*") {
		return nil, false
	}
	return hosts, true
}

func domains(listed, rules []setting) (names []string) {
	for _, set := range listed {
		names = append(names, set.value)
	}
	for _, rule := range rules {
		if rest, found := strings.CutPrefix(rule.value, "WebFetch(domain:"); found {
			names = append(names, strings.TrimSuffix(rest, ")"))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func covers(pattern, host string) bool {
	matches, _ := path.Match(pattern, host) // a bad pattern covers nothing
	return matches
}
