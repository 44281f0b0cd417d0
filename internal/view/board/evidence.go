package board

import (
	"net/http"
	"strconv"

	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/view/report"
)

// evidenceView is what the page shows of the judges' work, and the report's JSON does not have.
type evidenceView struct {
	Tried  string      `json:"tried"`  // a sentence; "" when nothing was
	Caught []catchView `json:"caught"` // one for each of the report's, in its order
}

type catchView struct {
	Anchor string `json:"anchor"` // its id in a drawn change, or ""
	Proof  string `json:"proof"`  // what its script printed when it showed the defect, if it no longer does
	Ending string `json:"ending"` // of a gate's: its text without the path of the output
	Log    string `json:"log"`    // of a gate's: that output, in the run's folder
}

func evidenceOf(r report.Report) evidenceView {
	view := evidenceView{Caught: make([]catchView, len(r.Catches))}
	if r.Tried != nil {
		view.Tried = r.Tried.Summary()
	}
	for i, c := range r.Catches {
		view.Caught[i] = catchView{Anchor: c.Anchor(), Ending: c.Ending, Log: c.Log}
		if c.Repro != nil {
			view.Caught[i].Proof = c.Repro.Proof
		}
	}
	return view
}

// experimentView is a judge's script, and what it did on the old code and on the new.
type experimentView struct {
	Script  string   `json:"script"`
	Old     sideView `json:"old"`
	New     sideView `json:"new"`
	Differs bool     `json:"differs"`
	Output  string   `json:"output"` // of both sides, when it is the same
	Diff    string   `json:"diff"`   // stands for their outputs, when those differ and are long
}

type sideView struct {
	Ending string `json:"ending"`
	Output string `json:"output"`
}

func sideOf(side journal.Side) sideView {
	if side.Trouble != "" {
		return sideView{side.Trouble, side.Output}
	}
	return sideView{"exit " + strconv.Itoa(side.Exit), side.Output}
}

// experiments are those of one event. Their outputs are too long to send with every view.
func (b *Board) experiments(r *http.Request) ([]experimentView, error) {
	reader, err := b.read(r)
	if err != nil {
		return nil, err
	}
	seq, _ := strconv.Atoi(r.URL.Query().Get("event"))
	if seq < 1 || seq > len(reader.Events) || reader.Events[seq-1].Round == nil {
		return nil, fail.Usage("event %d holds no experiments", seq)
	}
	views := []experimentView{}
	for _, e := range reader.Events[seq-1].Round.Experiments {
		views = append(views, experimentView{e.Script, sideOf(e.Old), sideOf(e.New), e.Differs, e.Output, e.Diff})
	}
	return views, nil
}
