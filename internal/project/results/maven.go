package results

import (
	"path"
	"slices"
	"strings"

	"agent-team/internal/lazy"
)

var (
	surefireFolder = lazy.Regexp(`^(?:(.*)/)?[^/]+/(surefire|failsafe)-reports$`)
	mavenFailure   = lazy.Regexp(`^\[ERROR\] Failed to execute goal \S+:maven-surefire-plugin:\S+ `)
	mavenSkipped   = lazy.Regexp(`^\[INFO\] .* SKIPPED$`)
	mavenTotal     = lazy.Regexp(`^\S+ Tests run: \d+, Failures: (\d+), Errors: (\d+), Skipped: \d+(, Fl.*)?$`)
	surefirePlugin = lazy.Regexp(`(?s)<artifactId>maven-surefire-plugin</artifactId>.*?</plugin>`)
	laterPhases    = []string{"package", "integration-test", "verify", "install", "deploy", "site"}
)

func readMaven(lines []string, steps []*step, files *checkout) []*suite {
	start := stepOf(steps, maven)
	if start.runner == "" && !anyLine(lines, "[INFO] Scanning for projects") {
		return nil
	}
	s := &suite{runner: maven, dir: "."}
	red := map[string]bool{}
	for _, name := range files.reports(surefireFolder) {
		if !files.fresh(name) {
			continue
		}
		module, before := surefireFolder.FindStringSubmatch(path.Dir(name))[1], len(s.tests)
		s.addJVMReport(files, name, module, "")
		if (&suite{tests: s.tests[before:]}).named(Failed) > 0 {
			red[module] = true
			s.checkModule(files.text(module, "pom.xml"))
		}
	}
	s.countNamed()
	if len(s.tests) == 0 && s.unfinished == "" {
		elsewhere := anyLine(lines, "[INFO] Tests run: ", "[WARNING] Tests run: ", "[ERROR] Tests run: ")
		if elsewhere || !anyLine(lines, "[INFO] No tests to run", "[INFO] Tests are skipped") {
			return nil
		}
	}
	s.checkMavenOutput(lines, len(red))
	if s.failed > 0 {
		s.checkMavenPlan(lines, start, files.text(start.dir, "pom.xml"))
	}
	return []*suite{s}
}

func (s *suite) checkMavenOutput(lines []string, redModules int) {
	goals, failed := 0, 0
	for _, line := range lines {
		switch {
		case !strings.HasPrefix(line, "["):
		case hasPrefix(line, "[ERROR] The forked VM terminated", "[ERROR] Crashed tests", "[ERROR] There was a timeout",
			"[ERROR] There was an error in the forked process"):
			s.doubt("crashed")
		case mavenFailure.MatchString(line):
			goals++
		case strings.HasPrefix(line, "[ERROR] Failed to execute goal"):
			s.doubt("failed in more than its tests")
		case strings.HasSuffix(line, " SKIPPED") && mavenSkipped.MatchString(line):
			s.doubt("skipped modules after the failure")
		case strings.Contains(line, "] Tests run: "):
			total := mavenTotal.FindStringSubmatch(line)
			if total != nil {
				failed += number(total[1]) + number(total[2])
			}
		}
	}
	if goals > redModules || failed > s.failed {
		s.doubt("has failures that are not named")
	}
}

// checkMavenPlan looks for what a failed test kept Maven from doing, and its output does not show.
func (s *suite) checkMavenPlan(lines []string, start *step, pom string) {
	goals := slices.DeleteFunc(slices.Clone(start.args), func(arg string) bool { return hasPrefix(arg, "-") })
	later := goals[slices.Index(goals, "test")+1:]
	s.checkModule(pom)
	switch {
	case anyLine(lines, "[INFO] BUILD SUCCESS"):
	case slices.ContainsFunc(goals, func(goal string) bool { return slices.Contains(laterPhases, goal) }),
		slices.ContainsFunc(later, func(goal string) bool { return strings.Index(goal, ":") > 0 }):
		s.doubt("did not run the phases after the failed tests")
	case strings.Contains(pom, "<module>") && !anyLine(lines, "[INFO] Scanning for projects"):
		s.doubt("may have skipped modules, which -q hides")
	}
}
