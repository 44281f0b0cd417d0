package results

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"agent-team/internal/testkit"
)

func TestNamedJUnit(t *testing.T) {
	const red = `<testsuites><testsuite name="Cart" failures="1">
		<testcase name="adds"><failure message="got 2"/></testcase>
		<testcase name="adds"/><testcase name="later"><skipped/></testcase>
		<testcase name="flaky"><flakyFailure/></testcase></testsuite></testsuites>`
	failure := [][]string{{"failed", "Cart adds", "", "got 2"}, {"passed", "Cart adds #2", "", ""}}
	tests := []struct {
		example
		xml string
		age time.Duration
	}{
		{example{"2/1/1 all", "-", "mkdir -p out && phpunit", failure}, red, 0},
		{example{"2/1/1 all", "-", "tsc && mocha -R xunit", failure}, red, 0},
		{example{"*", "first failure", "phpunit --stop-on-failure", nil}, red, 0},
		{example{"*", "cannot tell", "phpunit && phpstan", nil}, red, 0},
		{example{"*", "cannot tell", "just ci", nil}, red, 0},
		{example{"0/0/0 some", "not written", "phpunit", nil}, red, time.Hour},
		{example{"*", "cannot be read", "phpunit", nil}, red[:100], 0},
		{example{"*", "not named", "phpunit", nil}, `<testsuite errors="1"><testcase name="a"/></testsuite>`, 0},
		{example{"*", "no test failed", "phpunit", nil}, `<testsuite><testcase name="a"/></testsuite>`, 0},
	}
	for _, tt := range tests {
		run := Run{Command: tt.command, Exit: 1, Root: t.TempDir(), Began: time.Now(), JUnit: []string{"./out/*.xml"}}
		name := testkit.WriteFile(t, filepath.Join(run.Root, "out", "a.xml"), tt.xml)
		must(t, os.Chtimes(name, time.Time{}, run.Began.Add(time.Second-tt.age)))
		tt.check(t, Read(run))
	}
}

func TestReportsOfEarlierCommandsAreIgnored(t *testing.T) {
	for _, recording := range []string{"maven", "gradle"} {
		run := replay(t, recording, 3)
		run.Began = time.Now().Add(time.Hour)
		report := Read(run)
		if report != nil {
			t.Errorf("%s: got %+v from old reports", recording, report)
		}
	}
}
