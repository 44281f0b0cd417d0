package invariants

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var (
	firstSeed = flag.Int("first-seed", 1, "the seed of the first story that TestSeeds plays")
	seeds     = flag.Int("seeds", 10, "how many stories TestSeeds plays")
	strict    = flag.Bool("strict", false, "fail on known violations too")
)

func TestSeeds(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			play(t, stories.Example(seed))
		})
	}
}

// TestSearch plays new stories, and shrinks the first that fails.
func TestSearch(t *testing.T) {
	asked := false
	flag.Visit(func(f *flag.Flag) { asked = asked || strings.HasPrefix(f.Name, "rapid.") })
	if !asked {
		t.Skip("it is long and not repeatable; ask for it with -rapid.checks=N")
	}
	rapid.Check(t, func(trial *rapid.T) { play(trialTB{t, trial}, stories.Draw(trial, "story")) })
}

// trialTB sends failures and cleanups to one trial of a search, which rapid can then repeat and shrink.
type trialTB struct {
	testing.TB
	trial *rapid.T
}

func (t trialTB) Cleanup(f func())                  { t.trial.Cleanup(f) }
func (t trialTB) Failed() bool                      { return t.trial.Failed() }
func (t trialTB) Logf(format string, args ...any)   { t.trial.Logf(format, args...) }
func (t trialTB) Errorf(format string, args ...any) { t.trial.Errorf(format, args...) }
func (t trialTB) Fatalf(format string, args ...any) { t.trial.Fatalf(format, args...) }
func (t trialTB) Fatal(args ...any)                 { t.trial.Fatal(args...) }

// play takes the story's steps, the first of which starts a run, and fails at a violation that is not known.
func play(t testing.TB, s story) {
	m := &model{world: newWorld(t, s), gates: s.Gates, written: map[string]write{}}
	defer m.finish()
	for i, next := range s.Steps {
		name := "run"
		if i > 0 {
			chosen := slices.IndexFunc(next.Do, func(name string) bool { return actionNamed(name).possible(m) })
			if chosen < 0 {
				continue
			}
			name = next.Do[chosen]
		}
		m.check(m.take(actionNamed(name), next))
		m.judge()
	}
}

func (m *model) take(a action, s step) change {
	m.actions++
	m.command, m.found = command{}, nil
	m.trace = append(m.trace, fmt.Sprintf("%d. %s, with the luck %v", m.actions, a.name, s.Luck))
	c := change{action: a, before: readFiles(m.project), gitBefore: m.ownersGit()}
	m.setLuck(s.Luck)
	a.take(m, s)

	c.command, c.after = m.command, readFiles(m.project)
	c.run = cmp.Or(m.command.run, m.run())
	c.was = c.run.status
	for _, r := range m.runs[max(0, len(m.runs)-2):] {
		r.status = m.statusOf(r)
	}
	c.is = c.run.status
	m.readLog()
	m.noteOutcome(c)
	return c
}

func (m *model) note(format string, args ...any) {
	m.trace = append(m.trace, "     "+strings.ReplaceAll(fmt.Sprintf(format, args...), m.dir+"/", ""))
}

func (m *model) noteOutcome(c change) {
	var calls, subtasks []string
	for _, call := range m.newCalls() {
		calls = append(calls, call.String())
	}
	if calls != nil {
		m.note("calls: %s", strings.Join(calls, " "))
	}
	if c.command.code != 0 {
		lines := strings.Split(strings.TrimSpace(c.command.stderr), "\n")
		m.note("exit %d: %s", c.command.code, strings.Join(lines[max(0, len(lines)-2):], " / "))
	}
	for _, s := range c.is.Subtasks {
		subtasks = append(subtasks, s.ID+":"+s.Status)
	}
	m.note("=> %s %v applied=%t changed=%v %s", c.is.Status, subtasks, c.is.Applied, c.changedFiles(), c.is.Reason)
}

// finish leaves no engine behind, and tells the story to whoever needs it.
func (m *model) finish() {
	m.team("stop") // there is one only if the story ends on a live run
	if m.engine != nil {
		<-m.engine.ended
	}
	setting := m.story
	setting.Steps = nil
	m.t.Logf("%+v\n%s", setting, strings.Join(m.trace, "\n"))
}
