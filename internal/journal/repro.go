package journal

// Repro is a judge's script that shows a finding, and how it last came out.
type Repro struct {
	Script string      `json:"script"`
	Status ReproStatus `json:"status"`
	Proved bool        `json:"proved,omitempty"` // it has reproduced, on this tree or an earlier one
	Tree   string      `json:"tree,omitempty"`   // that Status is of; "" until the engine has dealt with the script
	Output string      `json:"output,omitempty"` // its end
	Why    string      `json:"why,omitempty"`    // it is broken, or was not run

	Proof string      `json:"proof,omitempty"` // the Output of the last run that reproduced, once Output is another's
	Old   ReproStatus `json:"old,omitempty"`   // how it came out on the code without the work; "" while that is unknown
}

// ReproStatus is how a script came out.
type ReproStatus string

// The statuses of a script.
const (
	NotRun        ReproStatus = "not_run"
	Reproduced    ReproStatus = "reproduced"     // it failed, with a line that begins DEFECT:
	NotReproduced ReproStatus = "not_reproduced" // it exited 0, and has never reproduced
	Broken        ReproStatus = "broken"         // it ended in any other way
	Passes        ReproStatus = "fixed"          // it exited 0, and reproduced before
)

// Is reports whether the script last came out so. The repro may be nil.
func (r *Repro) Is(status ReproStatus) bool { return r != nil && r.Status == status }

// IsProved reports whether the script has ever reproduced. The repro may be nil.
func (r *Repro) IsProved() bool { return r != nil && r.Proved }

// IsRegression reports whether the script passes on the old code, and has failed on the work. The repro may be nil.
func (r *Repro) IsRegression() bool { return r.IsProved() && r.Old == NotReproduced }

// Evidence is what the script printed when it last showed the defect.
func (r *Repro) Evidence() string {
	if r.Status == Reproduced {
		return r.Output
	}
	return r.Proof
}

// Next returns the repro as it is before it runs on another tree: with what it has proved, and no outcome.
func (r *Repro) Next(tree string) *Repro {
	return &Repro{Script: r.Script, Status: NotRun, Tree: tree, Proved: r.Proved, Proof: r.Evidence(), Old: r.Old}
}

// Outdated returns the repro without what it has proved, because that may no longer be asked of the work.
func (r *Repro) Outdated(why string) *Repro {
	return &Repro{Script: r.Script, Status: NotRun, Tree: r.Tree, Why: why}
}

// String says in a few words what the script has shown.
func (r *Repro) String() string {
	switch {
	case r.IsRegression():
		return "a regression, " + r.outcome()
	case r.Status == Reproduced && r.Old == Reproduced:
		return r.outcome() + ", which shows it in the old code too"
	}
	return r.outcome()
}

func (r *Repro) outcome() string {
	switch {
	case r.Status == Reproduced:
		return "proved by its script"
	case r.Status == Passes:
		return "proved by its script, which now passes"
	case r.Status == NotReproduced:
		return "its script did not reproduce it"
	case r.Status == Broken && r.Proved:
		return "proved by its script, which is now broken: " + r.Why
	case r.Status == Broken:
		return "its script is broken: " + r.Why
	case r.Why != "":
		return "its script was not run: " + r.Why
	}
	return "its script was not run"
}
