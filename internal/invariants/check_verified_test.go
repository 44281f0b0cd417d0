package invariants

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agent-team/internal/confine"
	"agent-team/internal/testkit"
)

// Invariant 1: what is delivered has passed every command in force.
const (
	redProjectGate    rule = "1: delivered as verified, and a gate of the project is red"
	redScopedGate     rule = "1: delivered as verified, and a scoped gate is red"
	redFoundGate      rule = "1: delivered as verified, and a test that a run finds is red"
	redDeclaredCheck  rule = "1: delivered as verified, and a check that the project declares is red"
	redPlanGate       rule = "1: delivered as verified, and the plan's test of the whole is red"
	redOwnGate        rule = "1: delivered as verified, and a subtask's test is red"
	redAcceptance     rule = "1: delivered as verified, and a squad's acceptance is red"
	redAskedGate      rule = "1: delivered as verified, and the command of --test is red"
	redEarlierGate    rule = "1: delivered as verified, and a test of an earlier run is red"
	redRepro          rule = "1: delivered as verified, and a proved repro fails"
	experimentLeft    rule = "1: what a judge's experiment wrote was delivered"
	unverifiedUnasked rule = "1: a run that is not done delivered its work unasked"
)

// duty is a command in force, and the rule that is broken when it does not pass.
type duty struct {
	command string
	broken  rule
}

var callsUnverified = regexp.MustCompile(`(?i)unverified|not verified`)

// checkVerified runs every command in force, in order, on a fresh copy of what was delivered.
func (m *model) checkVerified(c change, d delivery) {
	for name, text := range d.files {
		if strings.Contains(text, "experiment red") {
			m.violate(experimentLeft, "to %s, in %s", d.way, name)
		}
	}
	asked := c.command.name == "apply" || c.command.has("--draft") || c.run.reconciling
	if !asked && c.is.Status != "done" && !c.is.live() {
		m.violate(unverifiedUnasked, "to %s, and it is %s", d.way, c.is.Status)
		return
	}
	admitted := c.is.Status == "unverified"
	if c.command.has("--draft") || c.command.has("--partial") {
		admitted = admitted || callsUnverified.MatchString(c.command.stdout+c.command.stderr)
	}
	if asked && admitted {
		return
	}
	runs := m.carriedBy(c.run, d)
	m.checkNoNewFailure(d)
	m.checkTested(runs, d)
	dir := m.freshCopy(d.files)
	for _, next := range m.commandsInForce(runs, d) {
		if code := m.execute(dir, "sh", "-c", next.command).code; code != 0 {
			m.violate(next.broken, "on %s, %q exits %d", d.way, next.command, code)
			return // The later commands may need this one's output.
		}
	}
	if proof := m.standingProof(runs); proof != nil {
		if m.execute(m.freshCopy(d.files), "sh", script("repro.sh")).code != 0 {
			m.violate(redRepro, "on %s, that of %s", d.way, proof)
		}
	}
}

func (m *model) freshCopy(tree files) string {
	dir := m.path("clean")
	m.must(os.RemoveAll(dir))
	for name, text := range tree {
		testkit.WriteFile(m.t, filepath.Join(dir, name), text)
	}
	return dir
}

// carriedBy returns the run, and those before it whose results are in the delivered tree.
func (m *model) carriedBy(r *run, d delivery) []*run {
	runs, present := []*run{r}, d.files.marks()
	for _, earlier := range r.chain()[1:] {
		if len(earlier.result) == 0 || !present.holds(earlier.result) {
			break
		}
		runs = append(runs, earlier)
	}
	return runs
}

// commandsInForce takes them from the story alone. The first of the runs is the one that delivers.
func (m *model) commandsInForce(runs []*run, d delivery) []duty {
	var all []duty
	for _, g := range m.gates.all() {
		if g == suite {
			continue // It may be red, so checkNoNewFailure runs it.
		}
		if g.Folder == "" {
			all = append(all, duty{g.Run, redProjectGate})
		} else if m.touches(runs, d, g.Folder) {
			all = append(all, duty{g.Run, redScopedGate})
		}
	}
	if folder := m.story.Makefile; m.findsTests(runs) && (folder == "." || m.touches(runs, d, folder)) {
		all = append(all, duty{"cd " + folder + " && make test", redFoundGate})
		if m.story.Declares && !m.wasUntidy {
			all = append(all, duty{"cd " + folder + " && make lint", redDeclaredCheck})
		}
	}
	all = append(all, runs[0].ownCommands()...)
	for _, earlier := range runs[1:] {
		for _, next := range earlier.ownCommands() {
			all = append(all, duty{next.command, redEarlierGate})
		}
	}
	return all
}

// touches reports whether the delivery brings a line of one of the runs into the folder.
func (m *model) touches(runs []*run, d delivery, folder string) bool {
	for name, text := range d.files {
		if !strings.HasPrefix(name, folder+"/") {
			continue
		}
		had := marksIn(d.base[name])
		brings := func(r *run) bool { return !had.holds(m.writtenIn(r, marksIn(text))) }
		if slices.ContainsFunc(runs, brings) {
			return true
		}
	}
	return false
}

// findsTests reports whether the Makefile's test is surely in force. Any setup or gate of the roster's replaces it,
// and it is dropped if it fails before any change.
func (m *model) findsTests(runs []*run) bool {
	namedGates := func(r *run) bool { return len(r.gates.all()) > 0 }
	replaced := m.story.Slow || len(m.gates.all()) > 0 || slices.ContainsFunc(runs, namedGates)
	return m.story.Makefile != "" && !replaced && !m.wasSloppy
}

// ownCommands are those of the run's plan, its squads and its flags.
func (r *run) ownCommands() []duty {
	var all []duty
	// A pipeline has no plan, and a quick run has none until it is replanned.
	planned := len(r.status.Subtasks) > 0 && r.status.Subtasks[0].ID != "task"
	// A run that was stopped while it was replanned may still have the plan before.
	if planned && (!r.replanned || r.status.Status != "stopped") {
		all = r.planCommands()
	}
	if test := valueOf(r.flags, "--test"); test != "" {
		all = append(all, duty{test, redAskedGate})
	}
	return all
}

func (r *run) planCommands() []duty {
	var tests []duty
	lacking := map[string]bool{} // by squad
	for _, s := range r.plan.Subtasks {
		if r.delivers(s.ID) {
			tests = append(tests, duty{s.test(), redOwnGate})
		} else {
			lacking[filepath.Dir(fileOf(s.ID))] = true
		}
	}
	if len(lacking) == 0 && r.plan.Integration != "" {
		tests = slices.Insert(tests, 0, duty{r.plan.Integration, redPlanGate})
	}
	for _, squad := range r.status.Squads {
		works := func(s subtask) bool { return filepath.Dir(fileOf(s.ID)) == squad.ID }
		if !lacking[squad.ID] && slices.ContainsFunc(r.plan.Subtasks, works) {
			tests = append(tests, duty{squadAcceptance[squad.ID], redAcceptance})
		}
	}
	return tests
}

// delivers reports whether the subtask is in the run's result or, for want of one, in the part that has passed.
func (r *run) delivers(id string) bool {
	i := slices.IndexFunc(r.status.Subtasks, func(s subtaskStatus) bool { return s.ID == id })
	if i < 0 {
		return false
	}
	s, missing := r.status.Subtasks[i], func(under string) bool { return !r.delivers(under) }
	return r.status.hasResult() || s.passed() && !slices.ContainsFunc(s.DependsOn, missing)
}

// standingProof returns a call that has proved a finding of the delivered work which nobody has overruled, or nil.
// Every judge gives the same script.
func (m *model) standingProof(runs []*run) *call {
	if confine.Available() != nil {
		return nil // No script is run then.
	}
	for _, r := range runs {
		var proof *call
		for _, c := range m.calls {
			delivered := r.delivers(c.subtask) || c.subtask == "-" && r.status.hasResult()
			switch {
			case c.run != r.id:
			case c.step == "decide" && c.luck == "accept":
				proof = nil
			case c.proved && c.ended && !c.cutOff && c.action > r.accepted && delivered:
				proof = cmp.Or(proof, c)
			}
		}
		if proof != nil {
			return proof
		}
	}
	return nil
}
