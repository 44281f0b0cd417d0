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
	Wishes              []string // always none: a pipeline is not steered
	Policies            []string
	SkillTexts          []string
	Memory              string
	Conversation        string

	Results  []excerpt
	Handoff  string
	SentBack string // the review that began this round
	Gate     []workspace.GateOutput
	Diff     string
}

type excerpt struct {
	Number int
	Role   string
	Text   string
	Whole  string // the file with all of it, when Text is not all
}

func (e *runner) brief(ctx context.Context, i int) (workspace.Brief, error) {
	p, links := e.space.Packet(), e.chain.Links
	d := dossier{
		Link: links[i], Chain: e.chain.Chain, Number: i + 1, Last: i == len(links)-1,
		Task: e.run.Task, Prefix: e.run.Prefix, Policies: e.run.Roster.Policies, Memory: e.memory,
	}
	d.Prompt = strings.TrimSpace(d.Prompt)
	if d.Judges() && e.changed() { // first, since it has the first claim on the room in the prompt
		d.Diff = p.Quote("change.diff", "diff", p.Must(e.run.Repo.Diff(ctx, e.run.Base.Commit, e.head.Commit, git.ForReading)))
	}
	d.SkillTexts = p.Skills(d.Skills)
	if i > 0 {
		d.Handoff = links[i-1].HandoffNote
	} else if e.conversation != "" {
		d.Conversation = p.Quote("conversation.md", "markdown", e.conversation)
	}
	if text := e.run.Earlier(); text != "" && i == 0 {
		d.After = p.Quote("earlier-run", "markdown", text)
	}
	back := setback{reviewer: -1}
	if len(e.redo) > 0 {
		back = e.redo[len(e.redo)-1]
		d.SentBack = p.Quote("review.md", "text", e.results[back.reviewer].text)
	}
	if d.Review != nil {
		back.gate = e.gate
	}
	d.Gate = p.Gate(back.gate)
	for n, r := range e.results {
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
	return p.Brief("stage", d)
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
func (e *runner) carryOn(ctx context.Context) (err error) {
	if e.conversation = e.chain.Conversation; !e.chain.Compact {
		return nil
	}
	e.conversation, err = e.calls.Summarize(ctx, e.run.Scope(journal.Compacting), e.space, func(p *workspace.Packet) (workspace.Brief, error) {
		return p.Brief("compact", struct{ Task, Conversation string }{e.run.Task, p.Quote("conversation.md", "markdown", e.chain.Conversation)})
	})
	return err
}
