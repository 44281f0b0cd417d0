package pipeline

import (
	"context"
	"fmt"
	"strings"

	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/roster"
)

// excerptLength is how many characters of an earlier result a brief quotes.
const excerptLength = 4000

// dossier is what the stage template reads.
type dossier struct {
	roster.Link
	Chain  roster.Chain
	Number int
	Last   bool

	Task, Prefix, After string
	Wishes              []string // the notes of the user's retries
	Policies            []string
	Instructions        []string // for the role's seat
	Attachments         []string
	SkillTexts          []string
	Memory              string
	Conversation        string

	Results  []excerpt
	Handoff  string
	SentBack string            // the review that began this round
	Refusal  string            // why the run had failed, for the stage that the user retries
	Defects  []journal.Finding // of earlier runs, whose scripts had failed it
	Gate     []workspace.GateOutput
	Flags    []journal.Flag
	Facts    []string
	Probes   []workspace.GateOutput // the commands that raised flags
	Diff     string

	Experiments int // how many rounds of them a reviewer may have
}

type excerpt struct {
	Number int
	Role   string
	Text   string
	Whole  string // the file with all of it, when Text is not all
}

func (rn *runner) brief(ctx context.Context, i int) (workspace.Brief, error) {
	p, links := rn.space.Packet(), rn.chain.Links
	d := dossier{
		Link: links[i], Chain: rn.chain.Chain, Number: i + 1, Last: i == len(links)-1,
		Task: rn.start.Task, Prefix: rn.start.Prefix, Policies: rn.team.Policies, Memory: rn.memory,
		Wishes: rn.notes, Refusal: rn.retry.reason,
	}
	d.Instructions = rn.team.Instructions.For(links[i].Seat)
	d.Attachments = p.Attachments()
	d.Prompt = strings.TrimSpace(d.Prompt)
	if d.Judges() && rn.changed() { // first, since it has the first claim on the room in the prompt
		d.Diff = p.Quote("change.diff", "diff", p.Must(rn.repo.Diff(ctx, rn.start.Base.Commit, rn.head.Commit, git.ForReading)))
	}
	d.SkillTexts = p.Skills(d.Skills)
	if i > 0 {
		d.Handoff = links[i-1].HandoffNote
	} else if rn.conversation != "" {
		d.Conversation = p.Quote("conversation.md", "markdown", rn.conversation)
	}
	if text := rn.log.Earlier(); text != "" && i == 0 {
		d.After = p.Quote("earlier-run", "markdown", text)
	}
	back := setback{reviewer: -1, gate: rn.retry.gate}
	if len(rn.redo) > 0 {
		back = rn.redo[len(rn.redo)-1]
		d.SentBack = p.Quote("review.md", "text", rn.results[back.reviewer].text)
	}
	if d.Review != nil {
		back.gate = rn.gate
		d.Flags, d.Facts, d.Probes = rn.flags(), rn.facts, p.Probes(rn.flags())
	}
	if d.Review != nil && rn.changed() {
		d.Experiments = rn.checks.ExperimentRounds()
	}
	d.Gate = p.Gate(back.gate)
	for n, r := range rn.results {
		if len(r.members) == 0 || n == back.reviewer {
			continue
		}
		text, shortened := cut(r.text)
		quoted := excerpt{Number: n + 1, Role: links[n].Role, Text: render.Fence("text", text)}
		if shortened {
			quoted.Whole = p.File(fmt.Sprintf("stage-%d-%s.md", n+1, links[n].Role), r.text)
		}
		d.Results = append(d.Results, quoted)
	}
	var err error
	if d.Defects, err = rn.defects(ctx); err != nil {
		return workspace.Brief{}, err
	}
	return p.Brief("stage", d)
}

// defects are the findings whose scripts refused the work, for the stage that the user retries. They are an earlier
// run's, so nothing else in the brief tells of them. No script is run on work whose gate is red.
func (rn *runner) defects(ctx context.Context) (findings []journal.Finding, _ error) {
	if rn.retry.gate == nil || rn.retry.gate.Colour == journal.Red {
		return nil, nil
	}
	tried, err := rn.checks.Scripts(ctx, rn.subject())
	for _, script := range tried {
		if script.Stands() {
			f := script.Finding
			f.ID, f.Repro = script.Name(), script.Now
			findings = append(findings, f)
		}
	}
	return findings, err
}

// cut returns the beginning of a result, and whether that is less than all of it.
func cut(text string) (string, bool) {
	n := 0
	for offset := range text {
		if n++; n > excerptLength {
			return text[:offset], true
		}
	}
	return text, false
}

// carryOn readies the earlier conversation for the first stage: whole, or as a member's summary.
func (rn *runner) carryOn(ctx context.Context) (err error) {
	if rn.conversation = rn.chain.Conversation; !rn.chain.Compact {
		return nil
	}
	rn.conversation, err = rn.calls.Summarize(ctx, rn.log.Scope(journal.Compacting), rn.space, func(p *workspace.Packet) (workspace.Brief, error) {
		return p.Brief("compact", struct{ Task, Conversation string }{rn.start.Task, p.Quote("conversation.md", "markdown", rn.chain.Conversation)})
	})
	return err
}
