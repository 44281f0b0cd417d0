package results

import (
	"slices"
	"strings"

	"agent-team/internal/lazy"
)

// lowCoverage has the words of pytest-cov, coverage.py, Jest, Vitest, c8, nyc and SimpleCov.
var lowCoverage = lazy.Regexp(`^(FAIL Required test coverage|(ERROR: )?Coverage failure|ERROR: Coverage for|` +
	`Jest: .*[Cc]overage|(Line|Branch) coverage .* (is below|has dropped))`)

// coverageDoubt reports a threshold that was missed, or that failed tests kept from being checked.
func coverageDoubt(lines []string, steps []*step, files *checkout) string {
	var setting string
	var configs []string
	for _, line := range lines {
		switch {
		case strings.Contains(line, "overage") && lowCoverage.MatchString(line):
			return "coverage is below its threshold"
		case strings.HasPrefix(line, "Stopped processing SimpleCov"):
			setting = "minimum_coverage"
			configs = []string{".simplecov", "spec/spec_helper.rb", "spec/rails_helper.rb", "test/test_helper.rb"}
		case strings.HasPrefix(line, "      Coverage enabled with "):
			setting = "thresholds"
			configs = nil
			for _, extension := range scriptExts {
				configs = append(configs, "vitest.config"+extension, "vite.config"+extension)
			}
		case strings.HasPrefix(line, " % Coverage report from "):
			setting = ""
		}
	}
	for _, s := range steps {
		if setting == "" || s.suite == nil || s.suite.failed == 0 {
			continue
		}
		sets := func(name string) bool { return strings.Contains(files.text(s.dir, name), setting) }
		if strings.Contains(strings.Join(s.args, " "), setting) || slices.ContainsFunc(configs, sets) {
			return "the coverage threshold is not checked when a test fails"
		}
	}
	return ""
}
