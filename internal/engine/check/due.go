package check

import (
	"slices"
	"strings"

	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/squad"
)

// Facts are all that decides what a tree must pass, besides whose work it holds and which files that touches.
type Facts struct {
	Project  roster.Gates      // as the roster is now, with the tests that the run has found
	Found    []string          // those of them that were found
	Checks   []string          // the project's linters, formatters and type checks
	Replaced map[string]string // found tests that the work has made impossible, each with its successor or ""

	Plan    *plan.Plan // nil in a run that has none
	Squads  []squad.Squad
	Tests   []string // of --test
	Carried []journal.Carried

	Asker    journal.JobID
	Findings map[journal.JobID][]journal.Finding
	IsReview bool // the change is somebody else's, so a red gate is never left in doubt
}

// Extent says whose work a tree holds.
type Extent struct {
	kind     extentKind
	subtasks []string
	squad    string
	without  []string
}

type extentKind int

const (
	whole extentKind = iota
	part
	subtasks
	squadHalf
	noWork
)

// Whole is all of the run's work, with that of the runs which it follows, except those named.
func Whole(without ...string) Extent { return Extent{kind: whole, without: without} }

// Part is some of the run's subtasks, on their way to the user without the others.
func Part(ids ...string) Extent { return Extent{kind: part, subtasks: ids} }

// Subtasks is work that is not to be delivered yet: one subtask's, or a merge of those that another depends on.
func Subtasks(ids ...string) Extent { return Extent{kind: subtasks, subtasks: ids} }

// SquadHalf is the work of one squad alone.
func SquadHalf(id string) Extent { return Extent{kind: squadHalf, squad: id} }

// delivers reports whether such a tree is checked in order to reach the user.
func (e Extent) delivers() bool { return e.kind == whole || e.kind == part }

func (e Extent) holds(subtask string) bool {
	return e.kind == whole || slices.Contains(e.subtasks, subtask)
}

// Touched reports whether the work touches the paths of a scoped command.
type Touched func(roster.Paths) bool

// Touching is for work that has changed these files.
func Touching(changed []string) Touched { return func(p roster.Paths) bool { return p.Match(changed) } }

// AnyFiles is for work that could still change anything.
func AnyFiles(roster.Paths) bool { return true }

// NoFiles leaves out every scoped command.
func NoFiles(roster.Paths) bool { return false }

// List is what a tree must pass: its commands in order, and then its scripts.
type List struct {
	Commands []Command
	Scripts  []Script
	Dropped  []string // the found tests that it would have had, but for Facts.Replaced

	Tolerated []Script // proved scripts that the tree need not pass
}

// Texts returns the text of the list's commands.
func (l List) Texts() []string { return textsOf(l.Commands) }

func textsOf(commands []Command) []string {
	texts := make([]string, len(commands))
	for i, c := range commands {
		texts[i] = c.Run
	}
	return texts
}

// Command is one command of a List.
type Command struct {
	Run  string
	Rule Rule
	// Standing says that the command was in force before this run's work, so it can be run on the base.
	Standing bool
	// From is the earlier run whose command it is, or "".
	From string

	IsFound bool // the run found it, and it needs no other command before it
	IsCheck bool // it runs no test, and must change no file
	ByModel bool // only a plan named it
	JUnit   []string
}

// Rule says what becomes of a command that is red on the base too. Under all but Binding it is green if its
// failures can be compared by name, and none is new.
type Rule int

// The rules, from the mildest.
const (
	Guess     Rule = iota // nobody asked for it, so it is left out
	Excusable             // it is not held against the work, which stays in doubt
	Planned               // it is the work's to turn green
	Binding               // the user asks for it to be wholly green
)

// Due lists what a tree must pass: the project's commands, the plan's, each subtask's, each squad's, those of
// --test and those of the runs whose work it carries, and then every proved script.
// The project's lists are kept as they are written, since a command may be there to check what the one before it
// built. Any other command that is listed already is not added again.
func Due(f Facts, work Extent, touched Touched) List {
	var l List
	switch work.kind {
	case squadHalf:
		l.addAcceptances(f, func(sq squad.Squad) bool { return sq.ID == work.squad })
		return l
	case subtasks:
		l.addProject(f, touched, f.Project.Subtask)
		if f.Plan != nil && len(f.Plan.Subtasks) == 1 { // its work is the whole, so its executor should see what is red
			isFound := func(c roster.Command) bool { return slices.Contains(f.Found, c.Run) }
			l.addProject(f, touched, slices.DeleteFunc(slices.Clone(f.Project.Integration), func(c roster.Command) bool { return !isFound(c) }))
		}
	default:
		l.addProject(f, touched, joined(f.Project.Subtask, f.Project.Integration))
	}
	if work.kind == noWork {
		return l
	}
	l.addPlan(f, work)
	if work.delivers() {
		l.addAcceptances(f, func(sq squad.Squad) bool { return holdsLane(f.Plan, work, sq.ID) })
		for _, test := range f.Tests {
			l.add(Command{Run: test, Rule: Binding})
		}
		l.addCarried(f, work)
	}
	l.Scripts, l.Tolerated = dueScripts(f, work)
	return l
}

// joined returns one list and then the other, without what the second only repeats of the first one's end.
func joined(first, second []roster.Command) []roster.Command {
	overlap := min(len(first), len(second))
	for !slices.EqualFunc(first[len(first)-overlap:], second[:overlap], roster.Command.Equal) {
		overlap--
	}
	return slices.Concat(first, second[overlap:])
}

// add appends the command. If the list has it already, the stricter rule holds,
// and it is a model's only if nobody else has named it.
func (l *List) add(c Command) {
	c.Run = strings.TrimSpace(c.Run)
	if l.indexOf(c.Run) < 0 {
		l.append(c)
	}
	for i, listed := range l.Commands {
		if listed.Run == c.Run {
			l.Commands[i].Rule = max(listed.Rule, c.Rule)
			l.Commands[i].ByModel = listed.ByModel && c.ByModel
		}
	}
}

func (l *List) append(c Command) {
	if c.Run = strings.TrimSpace(c.Run); c.Run != "" {
		l.Commands = append(l.Commands, c)
	}
}

// addUnlessListed appends the command. If the list has it already, the rule there holds.
func (l *List) addUnlessListed(c Command) {
	if l.indexOf(strings.TrimSpace(c.Run)) < 0 {
		l.add(c)
	}
}

func (l *List) indexOf(run string) int {
	return slices.IndexFunc(l.Commands, func(c Command) bool { return c.Run == run })
}

func (l *List) addProject(f Facts, touched Touched, commands []roster.Command) {
	for _, c := range commands {
		if c.Scoped() && !touched(c.Paths) {
			continue
		}
		command := Command{
			Run: c.Run, Rule: Excusable, Standing: true, JUnit: c.JUnit,
			IsFound: slices.Contains(f.Found, c.Run), IsCheck: slices.Contains(f.Checks, c.Run),
		}
		switch {
		case command.IsFound && command.IsCheck:
			command.Rule = Guess
		case f.IsReview && !command.IsFound:
			command.Rule = Planned
		}
		if successor, gone := f.Replaced[c.Run]; gone {
			l.Dropped = append(l.Dropped, c.Run)
			command = Command{Run: successor, Rule: Planned}
		}
		l.append(command)
	}
}

func (l *List) addPlan(f Facts, work Extent) {
	if f.Plan == nil {
		return
	}
	// To name one of the project's commands binds only the subtask that is there to turn it green.
	// On the whole that command is judged as the project's.
	add := func(test string) {
		if work.delivers() && isProjects(f, test) {
			l.addUnlessListed(Command{Run: test, Rule: Excusable, Standing: true})
		} else {
			l.add(Command{Run: test, Rule: Planned, ByModel: true})
		}
	}
	// The plan's test of the whole may well need a subtask that is missing.
	missing := func(s plan.Subtask) bool { return !work.holds(s.ID) }
	if work.delivers() && !slices.ContainsFunc(f.Plan.Subtasks, missing) {
		add(f.Plan.IntegrationTest)
	}
	for _, s := range f.Plan.Subtasks {
		if work.holds(s.ID) && s.Kind != plan.Question {
			add(s.Test)
		}
	}
}

func isProjects(f Facts, test string) bool {
	same := func(c roster.Command) bool { return strings.TrimSpace(c.Run) == strings.TrimSpace(test) }
	return slices.ContainsFunc(slices.Concat(f.Project.Subtask, f.Project.Integration), same)
}

func (l *List) addAcceptances(f Facts, wanted func(squad.Squad) bool) {
	for _, sq := range f.Squads {
		if !wanted(sq) {
			continue
		}
		command := Command{Run: sq.Acceptance, Rule: Planned}
		if len(f.Squads) == 1 && roster.IsBundledAcceptance(strings.TrimSpace(sq.Acceptance)) {
			command.Rule, command.Standing = Guess, true
		}
		l.addUnlessListed(command)
	}
}

// holdsLane reports whether the squad has subtasks that change files, and the work holds them all.
func holdsLane(p *plan.Plan, work Extent, id string) bool {
	if p == nil {
		return false
	}
	lane := slices.DeleteFunc(slices.Clone(p.Subtasks), func(s plan.Subtask) bool {
		return s.Squad != id || s.Kind == plan.Question
	})
	return len(lane) > 0 && !slices.ContainsFunc(lane, func(s plan.Subtask) bool { return !work.holds(s.ID) })
}

func (l *List) addCarried(f Facts, work Extent) {
	for _, earlier := range f.Carried {
		if slices.Contains(work.without, earlier.Run) {
			continue
		}
		// Where the user's files have that work, its test may be red by their own doing.
		// Where only this run brings it, it must pass as this run's own.
		command := Command{Rule: Excusable, Standing: true, From: earlier.Run, ByModel: true}
		if earlier.Brought {
			command.Rule, command.Standing = Planned, false
		}
		for _, command.Run = range earlier.Commands {
			l.addUnlessListed(command)
		}
	}
}
