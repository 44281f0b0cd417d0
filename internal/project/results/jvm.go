package results

import (
	"slices"
	"strings"
)

// addJVMReport adds a report of a module. The module is part of each name, since two may have a class of one name.
func (s *suite) addJVMReport(files *checkout, name, module, task string) {
	prefix := strings.TrimLeft(strings.TrimSpace(module+" "+task)+" ", " ")
	s.addJUnit(files, name, prefix, func(class string) string {
		outer, _, _ := strings.Cut(strings.ReplaceAll(class, ".", "/"), "$")
		java := files.locate(module, "src/test/java/"+outer+".java", false)
		if java != "" {
			return java
		}
		return files.locate(module, "src/test/kotlin/"+outer+".kt", false)
	})
}

// checkModule reads the build file of a module in which a test failed.
func (s *suite) checkModule(build string) {
	if failFastSetting.MatchString(build) {
		s.doubt("stops at its first failure")
	}
	if strings.Contains(strings.Join(surefirePlugin.FindAllString(build, -1), ""), "<execution>") {
		s.doubt("may not have run Surefire's other executions")
	}
}

// stepOf returns the last step that starts the runner. Without one it returns an empty step.
func stepOf(steps []*step, runner string) *step {
	for _, s := range slices.Backward(steps) {
		if s.runner == runner {
			return s
		}
	}
	return &step{}
}
