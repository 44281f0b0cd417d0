package results

import (
	"path"
	"slices"
	"strings"

	"agent-team/internal/lazy"
)

var (
	gradleFolder = lazy.Regexp(`^(?:(.*)/)?build/test-results/([^/]+)$`)
	gradleUnrun  = lazy.Regexp(`^> Task (\S*):(\w*[tT]est) (UP-TO-DATE|FROM-CACHE|NO-SOURCE|SKIPPED)$`)
	gradleTask   = lazy.Regexp(`(^|:)(clean\w*|\w*[tT]est)$`)
	// gradleValued are the options whose next word is no task.
	gradleValued = []string{"--tests", "-x", "--exclude-task", "-p", "--project-dir", "--console", "--warning-mode",
		"--max-workers", "-g", "--gradle-user-home", "-I", "--init-script"}
)

func readGradle(lines []string, steps []*step, files *checkout) []*suite {
	start := stepOf(steps, gradle)
	if start.runner == "" && !anyLine(lines, "> Task :") {
		return nil
	}
	// A task that is up to date keeps its reports, and they still hold.
	kept := map[string]bool{}
	empty, elsewhere := false, false
	for _, line := range lines {
		if !strings.HasPrefix(line, "> Task ") {
			continue
		}
		elsewhere = elsewhere || strings.HasSuffix(line, ":test") || strings.HasSuffix(line, ":test FAILED")
		task := gradleUnrun.FindStringSubmatch(line)
		if task == nil {
			continue
		}
		project := path.Join(start.dir, strings.TrimPrefix(strings.ReplaceAll(task[1], ":", "/"), "/"))
		kept[path.Join(project, "build/test-results", task[2])] = hasPrefix(task[3], "UP", "FROM")
		empty = empty || task[2] == "test" && hasPrefix(task[3], "NO", "SKIP")
	}
	s := &suite{runner: gradle, dir: "."}
	red := map[string]bool{}
	for _, name := range files.reports(gradleFolder) {
		if !files.fresh(name) && !kept[path.Dir(name)] {
			continue
		}
		folder, before := gradleFolder.FindStringSubmatch(path.Dir(name)), len(s.tests)
		s.addJVMReport(files, name, folder[1], folder[2])
		if (&suite{tests: s.tests[before:]}).named(Failed) > 0 {
			red[folder[0]] = true
			s.checkModule(files.text(folder[1], "build.gradle", "build.gradle.kts"))
		}
	}
	if len(s.tests) == 0 && s.unfinished == "" && (elsewhere || !empty) {
		return nil
	}
	s.countNamed()
	s.checkGradleOutput(lines, len(red))
	if s.failed > 0 {
		s.checkGradlePlan(start, files.text(start.dir, "settings.gradle", "settings.gradle.kts"))
	}
	return []*suite{s}
}

func (s *suite) checkGradleOutput(lines []string, redTasks int) {
	problems := 0
	for i, line := range lines {
		if line != "* What went wrong:" {
			continue
		}
		problems++
		if !anyLine(lines[i:min(i+3, len(lines))], "> There were failing tests") {
			s.doubt("failed in more than its tests")
		}
	}
	if problems > redTasks {
		s.doubt("has failures that are not named")
	}
}

// checkGradlePlan looks for tasks that a failed test kept from running. Gradle does not list them.
func (s *suite) checkGradlePlan(start *step, settings string) {
	var tasks []string
	for i, arg := range start.args {
		if !hasPrefix(arg, "-", "clean") && (i == 0 || !slices.Contains(gradleValued, start.args[i-1])) {
			tasks = append(tasks, arg)
		}
	}
	oneTask := len(tasks) == 1 && (strings.Contains(tasks[0], ":") || !strings.Contains(settings, "include"))
	switch {
	case len(tasks) == 0, slices.ContainsFunc(tasks, func(task string) bool { return !gradleTask.MatchString(task) }):
		s.doubt("may not have run the tasks after the failed tests")
	case !oneTask && !slices.Contains(start.args, "--continue"):
		s.doubt("stops at the first task that fails, without --continue")
	}
}
