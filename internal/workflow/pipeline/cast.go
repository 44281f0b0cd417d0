package pipeline

import (
	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/roster"
)

// Check refuses a chain that this staff could not take to its end, before any call.
func Check(staff roster.Staff, chain roster.Chain) error {
	_, err := Lineup(staff, chain)
	return err
}

// Lineup says who would play each stage, as far as the first that nobody can.
func Lineup(staff roster.Staff, chain roster.Chain) (lineup []roster.Holder, _ error) {
	picked := make([][]string, len(chain.Links))
	for i, link := range chain.Links {
		pick, err := cast(staff, chain.Links, i, func(stage int) []string { return picked[stage] })
		if err != nil {
			return lineup, fail.Usage("stage %d (%s) of pipeline %s: %w", i+1, link.Role, chain.Name, err).
				Hint("see what each member lacks: team doctor")
		}
		picked[i] = []string{pick.Member.Name}
		lineup = append(lineup, roster.Holder{Seat: link.Role, Member: pick.Member.Name})
	}
	return lineup, nil
}

// cast picks the member for stage i. players lists who has played a stage so far.
func cast(staff roster.Staff, links []roster.Link, i int, players func(stage int) []string) (roster.Pick, error) {
	var authors []string
	reviewed := false
	for judge := i; judge < len(links); judge++ {
		// A judge answers for itself alone, and any other stage for each judge that will see its work.
		if judge != i && (links[i].Judges() || !judged(links, i, judge)) {
			continue
		}
		reviewed = reviewed || judge != i
		for stage := range links {
			if judged(links, stage, judge) {
				authors = engine.Distinct(authors, players(stage))
			}
		}
	}
	return staff.Player(links[i], authors, reviewed)
}

// judged reports whether the stage produces what the judge looks at: any of the files, or a result inside its loop.
// A judge with no loop looks at the result just before it.
func judged(links []roster.Link, stage, judge int) bool {
	if !links[judge].Judges() || links[stage].Review != nil {
		return false
	}
	back := 1
	if loop := links[judge].Review; loop != nil {
		back = loop.Back
	}
	return links[stage].Works || stage >= judge-back && stage < judge
}
