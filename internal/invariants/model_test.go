package invariants

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// model is what the test remembers while it plays a story.
type model struct {
	*world
	runs  []*run // the last is the one that the person steers
	gates gates  // the roster's, now

	engine      *process // the command that drives the run in the foreground, while it lives
	engineSince int      // the action that started the latest engine
	leftRequest bool     // the host session has left a request unanswered

	actions   int              // how many were taken
	calls     []*call          // the members' log
	logRead   int              // bytes of that log
	written   map[string]write // by mark; one that has been reported lost is forgotten
	handEdits int              // how many marks the person has made
	command   command          // of the present action
	trace     []string         // what happened, for the reader of a failure
	found     []violation      // in the present action
}

// run is what the test knows of one run.
type run struct {
	id     string
	status status // after the latest action
	plan   plan   // the latest that the planner was told to give
	gates  gates  // the roster's, when the run began

	fixes     map[string]fix // by subtask, the person's latest
	dropped   []string       // subtasks that a replan took out
	replanned bool
	panicked  bool
	mends     []string // marks in mendFile that a result of this run has held
	delivered map[string]*delivery
	disturbed bool // since the run before it began, the checkout has changed other than by an apply
}

// fix is a subtask's work that the person handed in.
type fix struct {
	mark   string
	action int
}

// delivery is what a run did to one file of the checkout. An empty text stands for no file.
type delivery struct {
	before      string
	editedSince bool
}

// command is a team command that an action gave.
type command struct {
	name, target string // such as "retry" and "a"
	run          *run
	hinted       bool
	outcome               // with the code 0 while it goes on
	engineExit   *outcome // of a foreground engine that ended by itself during the action
}

// drives reports whether the command sets an engine going, or steers one.
func (c command) drives() bool {
	return slices.Contains([]string{"run", "resume", "retry", "accept", "replan"}, c.name)
}

// write is one marked line.
type write struct {
	run    string // empty for the person's edits in the checkout
	file   string
	byHand bool
}

// call is one call of a member.
type call struct {
	mark, run, step, subtask, attempt, luck string

	action   int // during which it began
	flawless bool
	ended    bool
	cutOff   bool // the engine may have been stopped before it had recorded the reply
}

func (c *call) String() string {
	return fmt.Sprintf("%s(%s,%s)=%s", c.step, c.subtask, c.attempt, c.luck)
}

// status is the part of a run's JSON that the checks read.
type status struct {
	Run, Status, Reason, Branch, Dir string

	Applied     bool
	AppliedPart string `json:"applied_part"`
	Hints       []string
	Subtasks    []subtaskStatus
	Stages      []struct{ Role, Status, Reason string }
	Squads      []struct{ ID string }
	Requests    []request
}

type subtaskStatus struct {
	ID, Status string
	DependsOn  []string `json:"depends_on"`
}

func (s status) live() bool { return s.Status == "running" || s.Status == "waiting" }

// hasResult is false while a run that had a result is being worked on again.
func (s status) hasResult() bool {
	return s.Branch != "" && (s.Status == "done" || s.Status == "unverified")
}

func (s subtaskStatus) passed() bool { return s.Status == "verified" || s.Status == "accepted" }

func hasUnpassed(s status) bool {
	return slices.ContainsFunc(s.Subtasks, func(sub subtaskStatus) bool { return !sub.passed() })
}

// run is nil before the first.
func (m *model) run() *run {
	if len(m.runs) == 0 {
		return nil
	}
	return m.runs[len(m.runs)-1]
}

// readLog takes in what the members have logged since the last time.
func (m *model) readLog() {
	for line := range strings.Lines(read(m.path("log"))[m.logRead:]) {
		if !strings.HasSuffix(line, "\n") {
			return
		}
		m.logRead += len(line)
		words := strings.Fields(line)
		verb, mark := words[0], words[1]
		if verb == "began" {
			m.calls = append(m.calls, &call{
				mark: mark, action: m.actions,
				run: words[2], step: words[3], subtask: words[4], attempt: words[5], luck: words[6],
			})
			continue
		}
		c := m.calls[slices.IndexFunc(m.calls, func(c *call) bool { return strings.HasPrefix(mark, c.mark) })]
		switch verb {
		case "wrote":
			if _, known := m.written[mark]; !known {
				m.written[mark] = write{run: c.run, file: words[2]}
			}
		case "flawless":
			c.flawless = true
		case "ended":
			c.ended = true
		}
	}
}

// cutOffCalls notes that the engine is interrupted. A call is surely on record only if its subtask had a later one.
func (m *model) cutOffCalls() {
	m.readLog()
	latest := map[string]*call{}
	for _, c := range m.calls {
		if c.action >= m.engineSince {
			latest[c.subtask] = c
		}
	}
	for _, c := range latest {
		// One call at a time leaves none in doubt but the last of all.
		c.cutOff = c.cutOff || m.story.Parallel || c == m.calls[len(m.calls)-1]
	}
}

// newCalls are those that began in the present action.
func (m *model) newCalls() []*call {
	return slices.DeleteFunc(slices.Clone(m.calls), func(c *call) bool { return c.action != m.actions })
}

const (
	secretMark = "mark.secret"
	outputMark = "mark.output"
)

var markPattern = regexp.MustCompile(`mark\.\w+`)

type marks map[string]bool

func marksIn(texts ...string) marks {
	found := marks{}
	for _, text := range texts {
		for _, mark := range markPattern.FindAllString(text, -1) {
			found[mark] = true
		}
	}
	return found
}

func (f files) marks() marks {
	var texts []string
	for _, text := range f {
		texts = append(texts, text)
	}
	return marksIn(texts...)
}

// marksAt are those in the files of a commit.
func (w *world) marksAt(ref string) marks {
	return marksIn(w.execute(w.project, "git", "grep", "-h", "mark", ref, "--").stdout)
}

// change is one action, with the checkout and its run as they were before and after it.
type change struct {
	action        action
	command       command // the zero value if the action gave none
	run           *run    // that the action was about
	before, after files
	gitBefore     string
	was, is       status
}

// changedFiles are the paths that differ between the two states of the checkout.
func (c change) changedFiles() []string {
	var paths []string
	for _, side := range []files{c.before, c.after} {
		for path := range side {
			if c.before[path] != c.after[path] && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	return paths
}
