package tamper

import "strings"

// settings returns the lines of a TOML or INI file that keep accepts. The lines
// of a value that goes on are judged by the key that began it.
func settings(content []byte, keep func(section, key, value string) bool) []byte {
	var kept []byte
	section, keeping := "", false
	for line := range strings.Lines(string(content)) {
		line = strings.TrimSpace(line)
		key, value, assigns := strings.Cut(line, "=")
		switch {
		case hasPrefix(line, "#", ";"):
			continue
		case hasPrefix(line, "[") && !containsAny(line, ",", "="):
			section, _, _ = strings.Cut(strings.TrimLeft(line, "[ "), "]")
			section, keeping = section[:min(len(section), 100)], false
		case assigns && !hasPrefix(line, `"`, "'", "-"):
			keeping = keep(section, strings.TrimSpace(key), strings.TrimSpace(value))
		}
		if keeping {
			kept = append(kept, line+"\n"...)
		}
	}
	return kept
}

func pytestSettings(content []byte) []byte {
	return settings(content, func(section, key, _ string) bool {
		// Registering a marker comes with new tests and selects nothing.
		return hasPrefix(section+"."+key, "tool.pytest", "tool:pytest", "tool.tox") && key != "markers"
	})
}

// cargoSettings leaves out the name and path of a test target, so that
// declaring a new one is no edit.
func cargoSettings(content []byte) []byte {
	return settings(content, func(section, key, value string) bool {
		switch {
		case hasSuffix(section, "dependencies"), section == "features":
			return false
		case oneOf(key, "test", "doctest", "harness", "autotests"):
			return section == "alias" || section != "bench" && hasPrefix(value, "false")
		}
		return section == "profile.test" || section == "test" && key == "required-features" ||
			section == "workspace" && oneOf(key, "default-members", "exclude") ||
			hasPrefix(section, "target.") && key == "runner"
	})
}

// viteSettings returns the part of a Vite configuration that Vitest reads.
func viteSettings(content []byte) []byte {
	s := newSource(javascript, content)
	for i := range s.tokens {
		if s.is(i, "test", ":", "{") {
			return []byte(s.mark(i, s.next(i+2)).text)
		}
	}
	return nil
}
