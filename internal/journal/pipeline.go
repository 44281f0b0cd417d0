package journal

import (
	"fmt"

	"agent-team/internal/roster"
)

// The steps that pipelines and memory add.
const (
	StepStage     Step = "stage"
	StepConfirm   Step = "confirm"
	StepSummarize Step = "summarize"
)

// The jobs that condense text.
const (
	Remembering JobID = ":memory"
	Compacting  JobID = ":context"
)

// Pipeline is what a pipeline's run is to do. It is fixed at the start, with the caller's flags worked in.
type Pipeline struct {
	roster.Chain
	ReadOnly     bool   `json:"read_only,omitempty"`
	Conversation string `json:"conversation,omitempty"` // an earlier one, for the first stage
	Compact      bool   `json:"compact,omitempty"`      // it is summarised first
}

// Job names the stage at index i. Its subtask is the role.
func (p *Pipeline) Job(i int) JobID { return JobID(fmt.Sprintf("%s:%d", p.Links[i].Role, i+1)) }
