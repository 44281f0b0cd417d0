package invariants

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/testkit"
)

var (
	firstSeed = flag.Int("first-seed", 1, "the seed of the first story that TestSeeds plays")
	seeds     = flag.Int("seeds", defaultSeeds(), "how many stories TestSeeds plays")
	shrinks   = flag.Bool("shrink", true, "shorten a drawn story that fails")
	strict    = flag.Bool("strict", false, "fail on known violations too")
)

func defaultSeeds() int {
	if testkit.IsExhaustive {
		return 20
	}
	return 4
}

func TestSeeds(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			verify(t, stories.Example(seed), *shrinks)
		})
	}
}

// ending is how far a story was played.
type ending struct {
	broken rule   // the first violation that is not known, or ""
	taken  []step // each with only the action that was chosen
	told   string // the story and all that happened
}

// verify plays the story, and fails with it or with the shortest form of it that breaks the same rule.
func verify(t *testing.T, s story, shorten bool) {
	end := play(t, s)
	if end.broken == "" {
		t.Log(end.told)
		return
	}
	if shorten {
		end = shrink(t, s, end)
	}
	t.Errorf("invariant %s\n%s", end.broken, end.told)
}

// shrink leaves out each step but the first and the last, and then each step's luck, where the rule still breaks.
// Rapid's own shrinking needs hundreds of plays, and each takes seconds.
func shrink(t *testing.T, s story, shortest ending) ending {
	try := func(steps []step) {
		s.Steps = steps
		if end := play(t, s); end.broken == shortest.broken {
			shortest = end
		}
	}
	for i := len(shortest.taken) - 2; i > 0; i-- {
		if i < len(shortest.taken) {
			try(slices.Delete(slices.Clone(shortest.taken), i, i+1))
		}
	}
	for i := 0; i < len(shortest.taken); i++ {
		if steps := slices.Clone(shortest.taken); steps[i].Luck != nil {
			steps[i].Luck = nil
			try(steps)
		}
	}
	return shortest
}

// play takes the story's steps, the first of which starts a run, up to the first violation that is not known.
func play(t *testing.T, s story) ending {
	m := &model{world: newWorld(t, s), gates: s.Gates, written: map[string]write{}, ownersMarks: marks{}}
	defer m.finish()
	var end ending
	for _, next := range s.Steps {
		name := "run"
		if m.run() != nil {
			chosen := slices.IndexFunc(next.Do, func(name string) bool { return actionNamed(name).possible(m) })
			if chosen < 0 {
				continue
			}
			name = next.Do[chosen]
		}
		next.Do = []string{name}
		end.taken = append(end.taken, next)
		c := m.take(actionNamed(name), next)
		m.check(c)
		m.checkLeft(c, next.Leaves)
		end.broken = m.judge()
		if end.broken != "" {
			break
		}
	}
	end.told = m.tell()
	m.trace = nil
	return end
}

func (m *model) take(a action, s step) change {
	m.actions++
	m.command, m.found = command{}, nil
	m.trace = append(m.trace, fmt.Sprintf("%d. %s, with the luck %v", m.actions, a.name, s.Luck))
	c := change{action: a, before: readFiles(m.project), gitBefore: m.readGit()}
	m.setLuck(s.Luck)
	a.take(m, s)

	c.run = cmp.Or(m.command.run, m.run())
	m.advanceQueue()

	c.command, c.after, c.gitAfter = m.command, readFiles(m.project), m.readGit()
	c.was = c.run.status
	m.readLog()
	for _, r := range slices.Clone(m.runs) {
		if r == c.run || slices.Contains(m.latestRuns(), r) {
			m.refresh(r)
		}
	}
	c.is = c.run.status
	if m.driven != nil && (m.driven.gone || !m.driven.status.live()) {
		m.driven = nil
	}
	if a.own {
		m.lastOwn = m.actions
	}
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

func (m *model) tell() string {
	setting := m.story
	setting.Steps = nil
	return fmt.Sprintf("%+v\n%s", setting, strings.Join(m.trace, "\n"))
}

// finish leaves no engine behind, and tells a story that the test had to give up.
func (m *model) finish() {
	if m.trace != nil {
		m.t.Log(m.tell())
	}
	for _, r := range slices.Backward(m.runs) {
		if r.id == "" || r.status.Run == "" || r.status.live() || r == m.driven {
			m.team(nonEmpty("stop", r.id)...)
		}
	}
	for _, p := range []*process{m.queued, m.engine} {
		if p != nil {
			_ = p.cmd.Process.Kill() // in case the stop failed; an error says that it has ended
			<-p.ended
		}
	}
}
