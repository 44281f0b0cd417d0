package results

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agent-team/internal/lazy"
)

var (
	failFastOption = lazy.Regexp(`(^|[\s=])--?(fail-?fast|bail|stop-on-\w+|next-failure)\b|` +
		`skipAfterFailureCount`)
	// failFastOff matches an option that turns it off, whatever the runner's settings say.
	failFastOff = lazy.Regexp(`(^|[\s=])--?(no-(fail-?fast|bail)|(fail-?fast|bail)[= ](0|false))(\s|$)`)
	// failFastSetting matches no comment, and no setting that turns it off.
	failFastSetting = lazy.Regexp(`(?m)^[^#/\n]*(\b(bail|fail_?[fF]ast)["']?\s*[:=]\s*[^\sfF0n]|` +
		`--(bail|fail-fast)\b|<skipAfterFailureCount>\s*[1-9])`)
)

// failFast has the ways to stop early for the runners whose output does not show it.
var failFast = map[string]struct {
	option *lazy.Pattern
	files  []string
}{
	unittest: {option: lazy.Regexp(`^-[bcqv]*f[bcqv]*$`)},
	minitest: {option: lazy.Regexp(`^-f$`)},
	mocha: {lazy.Regexp(`^-[a-zA-Z]?b[a-zA-Z]?$`), []string{
		".mocharc.js", ".mocharc.cjs", ".mocharc.mjs", ".mocharc.yaml", ".mocharc.yml", ".mocharc.json",
		".mocharc.jsonc", "test/mocha.opts", "package.json",
	}},
	rspec:  {lazy.Regexp(`^-n$`), []string{".rspec", "spec/spec_helper.rb", "spec/rails_helper.rb", "Rakefile"}},
	maven:  {files: []string{"pom.xml", ".mvn/maven.config"}},
	gradle: {files: []string{"build.gradle", "build.gradle.kts"}},
}

// failFastDoubt reports a runner that failed and was told to stop at a failure.
func failFastDoubt(steps []*step, files *checkout) string {
	asked := false // A wrapper or an earlier export can pass the option on.
	for _, s := range steps {
		asked = asked || failFastOption.MatchString(failFastOff.ReplaceAllString(strings.Join(s.words, " "), " "))
		if s.suite != nil && s.suite.failed > 0 && (asked || s.failsFast(files)) {
			return fmt.Sprintf("%s stops at its first failure", s)
		}
	}
	return ""
}

func (s *step) failsFast(files *checkout) bool {
	ways := failFast[s.suite.runner]
	if s.suite.runner == junit {
		ways = failFast[s.runner]
		if slices.Contains(s.args, "-x") {
			return true
		}
	}
	if ways.option != nil && slices.ContainsFunc(s.args, ways.option.MatchString) {
		return true
	}
	if failFastOff.MatchString(strings.Join(s.args, " ")) {
		return false
	}
	settings := slices.Clone(ways.files)
	if s.role == program {
		settings = append(settings, unwrapped(s.words)[0])
	}
	for i, arg := range s.args {
		option, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(s.args) {
			value = s.args[i+1]
		}
		if slices.Contains([]string{"--config", "--opts", "--options", "--require", "-r"}, option) {
			settings = append(settings, value)
		}
	}
	return slices.ContainsFunc(settings, func(name string) bool {
		text := files.text(s.dir, name)
		if name == "package.json" { // Other scripts than the one that ran may have the option.
			text = gjson.Get(text, "mocha").Raw
		}
		return failFastSetting.MatchString(text)
	})
}
