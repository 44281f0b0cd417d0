package invariants

import (
	"fmt"
	"slices"
	"strings"
)

// model is what the test remembers while it plays a story.
type model struct {
	*world
	runs   []*run   // oldest first, without those that are gone
	driven *run     // the one whose engine is at work
	ids    []string // of every run and review that there has been
	gates  gates    // the roster's, now

	engine      *process // the command that drives the run in the foreground, while it lives
	queued      *process // the same for a run that waits for the driven one
	engineSince int      // the action that started the latest engine
	leftRequest bool     // the host session has left a request unanswered

	actions      int              // how many were taken
	calls        []*call          // the members' log
	logRead      int              // bytes of that log
	written      map[string]write // by mark; one that has been reported lost is forgotten
	handEdits    int              // how many marks the person has made
	lastOwn      int              // the latest action that the person took with an editor or git
	branches     []string         // the names that the person has chosen for results
	ownersMarks  marks            // all that the checkout has held
	readBranches string           // where the branches were when their histories were last read
	wasSloppy    bool             // the checkout has been, so a run may have dropped the test that it found
	wasUntidy    bool             // the same for the check that the project declares
	command      command          // of the present action
	trace        []string         // what happened, for the reader of a failure
	found        []violation      // in the present action
}

// run is what the test knows of one run.
type run struct {
	id     string
	kind   runKind
	after  *run // the one that it follows
	flags  []string
	homes  []home // the first is where it was started, and the others are where the person asked to have it applied
	gone   bool   // it was refused or forgotten, or is a review that led to no fix
	status status // after the latest action
	plan   plan   // the latest that the planner was told to give
	gates  gates  // the roster's, when the run began

	reviewed    string         // of a review: the commit and the files that it was asked about
	fixes       map[string]fix // by subtask, the person's latest
	dropped     []string       // subtasks that a replan took out
	replanned   bool
	accepted    int   // the latest action in which the person overruled a judge
	reconciling bool  // the person has asked for apply --reconcile
	result      marks // those of its own that its result holds, while it has one
	panicked    bool
	mends       []string // marks in mendFile that a result of this run has held
	delivered   map[string]*overwrite
	disturbed   bool // since the run before it began, the checkout has changed other than by an apply
}

func (r *run) has(flag string) bool { return slices.Contains(r.flags, flag) }

// chain is the run and those that it follows, latest first, as far as they are still known.
func (r *run) chain() []*run {
	chain := []*run{r}
	for earlier := r.after; earlier != nil && !earlier.gone; earlier = earlier.after {
		chain = append(chain, earlier)
	}
	return chain
}

// home is a branch of the person's, and its commit when they gave a command there.
type home struct{ branch, commit string }

// valueOf returns what follows the flag among the arguments, or "".
func valueOf(args []string, flag string) string {
	for i, arg := range args {
		if value, joined := strings.CutPrefix(arg, flag+"="); joined {
			return value
		}
		if arg == flag && i+1 < len(args) {
			return args[i+1]
		}
	}
	return ""
}

// fix is a subtask's work that the person handed in.
type fix struct {
	mark   string
	action int
}

// overwrite is what a run did to one file of the checkout. An empty text stands for no file.
type overwrite struct {
	before      string
	editedSince bool
}

// command is a team command that an action gave.
type command struct {
	name, target string // such as "retry" and "a"
	args         []string
	run          *run
	kept         marks // before a run was forgotten
	hinted       bool
	outcome               // with the code 0 while it goes on
	engineExit   *outcome // of a foreground engine that ended by itself during the action
}

// drives reports whether the command sets an engine going, or steers one.
func (c command) drives() bool {
	return slices.Contains([]string{"run", "resume", "retry", "accept", "replan", "review"}, c.name) ||
		c.has("--reconcile")
}

func (c command) has(flag string) bool { return slices.Contains(c.args, flag) }

// succeeded is false for a command that has only set a detached engine going.
func (c command) succeeded() bool { return c.code == 0 && (!c.drives() || c.engineExit != nil) }

// appliesToFiles reports whether the command asks for a run's work in the checkout.
func (c command) appliesToFiles() bool { return c.name == "apply" && !c.has("--branch") }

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
	idle     bool
	proved   bool
	ended    bool
	cutOff   bool // the engine may have been stopped before it had recorded the reply
}

func (c *call) String() string {
	return fmt.Sprintf("%s(%s,%s)=%s", c.step, c.subtask, c.attempt, c.luck)
}

// status is the part of a run's JSON that the checks read.
type status struct {
	Run, Kind, Status, Reason, Branch, Dir string

	Queued       bool
	FixRun       string `json:"fix_run"`
	CommitBranch string `json:"commit_branch"`
	Applied      bool
	AppliedPart  string `json:"applied_part"`
	Hints        []string
	Subtasks     []subtaskStatus
	Stages       []struct{ Role, Status, Reason string }
	Squads       []struct{ ID string }
	Requests     []request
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

// run is the one that the person steers: the one at work, or else the latest. It is nil while there is none.
func (m *model) run() *run {
	if m.driven != nil {
		return m.driven
	}
	if len(m.runs) == 0 {
		return nil
	}
	return m.runs[len(m.runs)-1]
}

// latestRuns are the last two, which is as far back as the person looks.
func (m *model) latestRuns() []*run { return m.runs[max(0, len(m.runs)-2):] }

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
		case "idle":
			c.idle = true
		case "proved":
			c.proved = true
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

// change is one action, with the checkout and its run as they were before and after it.
type change struct {
	action              action
	command             command // the zero value if the action gave none
	run                 *run    // that the action was about
	before, after       files
	gitBefore, gitAfter gitState
	was, is             status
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
