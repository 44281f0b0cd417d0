package check

import (
	"slices"
	"strings"

	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/squad"
)

// Facts are the inputs from which Due computes what a tree must pass, apart from the work that the tree contains.
type Facts struct {
	// Project is the gates of the current roster, together with the commands that the run has detected.
	Project roster.Gates
	// Found lists the commands of Project that the run detected in the project's files, and the user did not name.
	Found  []string
	Checks []string // the project's linters, formatters and type checks
	// Replaced holds each detected command whose manifest the work has deleted. It maps to the new command, or to
	// "".
	Replaced map[string]string

	Plan   *plan.Plan // nil in a run that has none
	Squads []squad.Squad
	// Tests are the commands that the user gave with --test.
	Tests   []string
	Carried []journal.Carried

	Asker    journal.JobID
	Findings map[journal.JobID][]journal.Finding
	// IsReview says that the run reviews somebody else's change, or mends the red gate of one. A gate of the roster
	// that fails then counts as red, even if it fails on the base too and the two cannot be compared.
	IsReview bool
}

// Extent says how much of the run's work a tree contains: all of it, some subtasks' or one squad's. That decides
// which of the plan's commands apply to the tree.
type Extent struct {
	kind     extentKind
	subtasks []string
	squad    string
	without  []string
	latest   []journal.Carried
	// reconciled says that the tree also holds the reconciler's merge of the work with the user's own edits.
	reconciled bool
	// onBranch says that the tree holds earlier runs' results, and not their merges with the user's own edits.
	onBranch bool
}

type extentKind int

const (
	whole extentKind = iota
	part
	subtasks
	squadHalf
	noWork
)

// Whole is all of the run's work, with that of the earlier runs which it follows, except the runs named in without.
func Whole(without ...string) Extent { return Extent{kind: whole, without: without} }

// OnBranch says that the tree is a branch's, which is given these results of earlier runs. One of them may be newer
// than this run, which then has inherited other demands from it, or none.
func (e Extent) OnBranch(latest ...journal.Carried) Extent {
	e.latest, e.onBranch = latest, true
	return e
}

// Reconciled says whether the tree holds the reconciler's merge of the work with the user's own edits. Only then must
// it pass the scripts of that merge's findings, which may well demand those edits.
func (e Extent) Reconciled(is bool) Extent {
	e.reconciled = is
	return e
}

// carried returns the inherited demands, with those of each newer result in their place.
func (e Extent) carried(inherited []journal.Carried) []journal.Carried {
	all := slices.Clone(inherited)
	for _, now := range e.latest {
		i := slices.IndexFunc(all, func(then journal.Carried) bool { return then.Run == now.Run })
		if i < 0 {
			all = append(all, now)
		} else if all[i].After.Tree != now.After.Tree {
			all[i] = now
		}
	}
	return all
}

// Part is some of the run's subtasks, when they are to be delivered to the user without the others.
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

// Touched reports whether the work changes any of these paths. A command that is limited to them runs only if it
// does.
type Touched func(roster.Paths) bool

// Touching returns the Touched of work that has changed these files.
func Touching(changed []string) Touched { return func(p roster.Paths) bool { return p.Match(changed) } }

// AnyFiles reports true for any paths. It describes work that is not done yet, and so might change any file.
func AnyFiles(roster.Paths) bool { return true }

// NoFiles is the Touched that leaves out every command which is limited to certain paths.
func NoFiles(roster.Paths) bool { return false }

// List is what a tree must pass: its commands in order, and then its scripts.
type List struct {
	Commands []Command
	Scripts  []Script
	// Dropped lists the detected commands that are left out because the work has deleted their manifest.
	Dropped []string

	// Tolerated lists the scripts that may still show their defect, because their findings are minor or overruled.
	Tolerated []Script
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
	// Standing says that the command applied before this run began, so it makes sense to run it without the work.
	Standing bool
	// From is the id of the earlier run that the command was inherited from, or "".
	From string

	// IsFound says that the run detected the command in the project's files. It depends on no earlier command.
	IsFound bool
	// IsCheck marks a linter, formatter or type check. It runs no test, and must change no file.
	IsCheck bool
	// ByModel says that the command comes only from a model's plan, and not from the user or the project.
	ByModel bool
	JUnit   []string
}

// Rule says how to treat a command that fails both with and without the work. Under every rule but Binding, the
// command counts as green if its failing tests can be compared by name and none is new. The rules differ in what
// happens when they cannot be compared.
type Rule int

// These are the rules, from the mildest to the strictest.
const (
	// Guess ignores the command, since nobody asked for it.
	Guess Rule = iota
	// Excusable does not blame the work, but leaves it unverified.
	Excusable
	// Planned counts the command as red, since the work is meant to make it pass.
	Planned
	// Binding counts the command as red and excuses no old failure, since the user has asked for it to pass.
	Binding
)

// Due lists what a tree must pass. The commands are the project's, the plan's, each subtask's, each squad's, those
// of --test, and those inherited from earlier runs. After them comes each script that has shown a finding's defect.
// The project's lists keep their order and their repeats, since a command may check what the one before it built.
// Any other command is added only if it is not listed yet.
func Due(f Facts, work Extent, touched Touched) List {
	var l List
	f.Carried = work.carried(f.Carried)
	switch work.kind {
	case squadHalf:
		l.addAcceptances(f, func(sq squad.Squad) bool { return sq.ID == work.squad })
		return l
	case subtasks:
		l.addProject(f, touched, f.Project.Subtask)
		// A plan's only subtask is all of the work. Its gate also gets the detected commands that normally wait for
		// the merge, so that its executor sees their failures.
		if f.Plan != nil && len(f.Plan.Subtasks) == 1 {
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
		l.addAcceptances(f, func(sq squad.Squad) bool { return holdsSquad(f.Plan, work, sq.ID) })
		for _, test := range f.Tests {
			l.add(Command{Run: test, Rule: Binding})
		}
		l.addCarried(f, work)
	}
	l.Scripts, l.Tolerated = dueScripts(f, work)
	return l
}

// joined concatenates two lists. If the second begins with the commands that the first ends with, they appear once.
func joined(first, second []roster.Command) []roster.Command {
	overlap := min(len(first), len(second))
	for !slices.EqualFunc(first[len(first)-overlap:], second[:overlap], roster.Command.Equal) {
		overlap--
	}
	return slices.Concat(first, second[overlap:])
}

// add appends the command, unless the list has it already. A command that is asked for twice keeps the stricter Rule,
// and counts as a model's only if nobody else asked for it.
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

// addUnlessListed appends the command. If the list has it already, that entry is left unchanged.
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
	// A plan may name one of the project's own commands as a subtask's test. That subtask must then make it pass.
	// In a tree that is to be delivered, the command keeps the milder rule of the project's commands.
	add := func(test string) {
		if work.delivers() && isProjects(f, test) {
			l.addUnlessListed(Command{Run: test, Rule: Excusable, Standing: true})
		} else {
			l.add(Command{Run: test, Rule: Planned, ByModel: true})
		}
	}
	// The plan's integration test may need any subtask, so it is left out unless the tree contains them all.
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

// holdsSquad reports whether work includes every subtask of the squad that changes files. It is false if there is
// none.
func holdsSquad(p *plan.Plan, work Extent, id string) bool {
	if p == nil {
		return false
	}
	ofSquad := slices.DeleteFunc(slices.Clone(p.Subtasks), func(s plan.Subtask) bool {
		return s.Squad != id || s.Kind == plan.Question
	})
	return len(ofSquad) > 0 && !slices.ContainsFunc(ofSquad, func(s plan.Subtask) bool { return !work.holds(s.ID) })
}

func (l *List) addCarried(f Facts, work Extent) {
	for _, earlier := range f.Carried {
		if slices.Contains(work.without, earlier.Run) {
			continue
		}
		// If the user's files already contain the earlier run's work, the user may have broken its test themselves,
		// so a failure on the base is excused. If only this run delivers that work, the test must pass like this
		// run's own.
		command := Command{Rule: Excusable, Standing: true, From: earlier.Run, ByModel: true}
		if earlier.Brought {
			command.Rule, command.Standing = Planned, false
		}
		for _, command.Run = range earlier.Commands {
			l.addUnlessListed(command)
		}
	}
}
