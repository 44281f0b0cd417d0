package journal

// Round is the experiments that a judge asked for in one reply.
type Round struct {
	Step        Step         `json:"step"`
	Member      string       `json:"member,omitempty"` // "" when the engine repeats earlier experiments on new work
	Experiments []Experiment `json:"experiments"`
	FilesLost   bool         `json:"files_lost,omitempty"` // the files that earlier rounds left were gone
}

// Experiment is a judge's script, and what it did on the old code and on the new.
type Experiment struct {
	Script string `json:"script"`
	Old    Side   `json:"old"`
	New    Side   `json:"new"`

	// Output stands for the outputs of both sides when they are the same, and Diff when they differ and are long.
	Output string `json:"output,omitempty"`
	Diff   string `json:"diff,omitempty"`

	Differs bool   `json:"differs,omitempty"` // in its output or in how it ended
	Digest  string `json:"digest"`            // of all that it did on the new code
}

// Side is how a script ended on one version of the code.
type Side struct {
	Exit    int    `json:"exit"`
	Output  string `json:"output,omitempty"`
	Trouble string `json:"trouble,omitempty"` // why it was cut off or was not run; Exit then means nothing
}

// IsWhole reports whether the script ran to its end on both sides.
func (e Experiment) IsWhole() bool { return e.Old.Trouble == "" && e.New.Trouble == "" }
