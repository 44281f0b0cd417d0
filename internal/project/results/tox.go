package results

import (
	"slices"
	"strings"

	"agent-team/internal/lazy"
)

var (
	toxCommand = lazy.Regexp(`^(\S+?): (commands(?:_pre|_post)?)\[\d+\] ?(.*?)> (.*)`)
	toxVerdict = lazy.Regexp(`^  (\S+): (OK|SKIP|FAIL|IGNORED)\b`)
)

// tox returns the commands that tox 4 says it ran. It goes on after an environment fails, so of one that passed
// only the runners matter. The steps are nil when a failure cannot be traced to the last command of its environment.
func (t *tracer) tox(dir string) []*step {
	var steps []*step
	ran := map[string][]*step{}
	commands := map[string]int{}
	config := t.files.text(dir, "tox.ini")
	for _, line := range t.output {
		if strings.Contains(line, ": commands") {
			found := toxCommand.FindStringSubmatch(line)
			if found != nil {
				ran[found[1]] = append(ran[found[1]], t.script(found[4], t.files.join(dir, found[3]))...)
			}
			if found != nil && found[2] == "commands" {
				commands[found[1]]++
			}
		}
		if !strings.HasPrefix(line, "  ") || !strings.Contains(line, " seconds)") {
			continue
		}
		verdict := toxVerdict.FindStringSubmatch(line)
		if verdict == nil {
			continue
		}
		name, own := verdict[1], ran[verdict[1]]
		if verdict[2] == "FAIL" {
			if len(own) == 0 || own[len(own)-1].role != tester {
				return nil
			}
			own[len(own)-1].red = true
		}
		own = slices.DeleteFunc(own, func(s *step) bool { return s.role == other || s.role == chore })
		steps = append(steps, own...)
		if verdict[2] == "FAIL" && commands[name] != toxCommands(config, name) {
			steps = append(steps, &step{words: []string{"tox", "-e", name, "(its later commands)"}})
		}
	}
	return steps
}

// toxCommands returns how many commands tox.ini gives an environment, or -1 if that cannot be told.
func toxCommands(config, env string) int {
	config = strings.ReplaceAll(config, "\\\n", " ")
	for _, section := range []string{"[testenv:" + env + "]", "[testenv]"} {
		_, body, _ := strings.Cut(config, section)
		lines := until(strings.Split(body, "\n"), func(line string) bool { return hasPrefix(line, "[") })
		for i, line := range lines {
			key, first, _ := strings.Cut(line, "=")
			if strings.TrimRight(key, " ") != "commands" {
				continue
			}
			more := until(lines[i+1:], func(line string) bool { return line != "" && !hasPrefix(line, " ", "\t", "#") })
			n := 0
			for _, command := range append([]string{first}, more...) {
				command = strings.TrimSpace(command)
				if strings.Contains(command, "{[") {
					return -1
				}
				if command != "" && !hasPrefix(command, "#") {
					n++
				}
			}
			return n
		}
		if section != "[testenv]" && strings.Contains(config, "[testenv:") && strings.Contains(config, "}]") {
			return -1 // A section with a pattern for a name may be this environment's.
		}
	}
	return -1
}
