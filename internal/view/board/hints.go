package board

import (
	"regexp"
	"slices"
	"strings"

	"agent-team/internal/view/report"
)

// hint is a way on that a command gives, for the page.
type hint struct {
	Text    string `json:"text"`   // without the command, where a button stands for that
	Action  string `json:"action"` // "" when the page has no button for it
	Subtask string `json:"subtask"`
	Asks    string `json:"asks"` // the field of the action that the user must fill in, if any
}

// buttons are by a command's name and its first flag that is not optional.
var buttons = map[string]hint{
	"resume":             {Action: "resume"},
	"resume --budget":    {Action: "resume", Asks: "budget"},
	"resume --max-calls": {Action: "resume", Asks: "max_calls"},
	"resume --max-time":  {Action: "resume", Asks: "max_time"},
	"retry":              {Action: "retry"},
	"retry --note":       {Action: "retry"},
	"retry --mine":       {Action: "mine"},
	"accept --reason":    {Action: "accept", Asks: "text"},
	"replan":             {Action: "replan", Asks: "text"},
	"apply":              {Action: "apply"},
	"apply --partial":    {Action: "partial"},
	"apply --reconcile":  {Action: "reconcile"},
	"apply --branch":     {Action: "branch", Asks: "branch"},
	"undo":               {Action: "undo"},
	"pr":                 {Action: "pr"},
	"pr --draft":         {Action: "draft"},
	"diff":               {Action: "diff"},
}

// hintShape is "what it does: team COMMAND ARGUMENTS [OPTIONS]". Hints are recorded as text, also by earlier releases.
var hintShape = regexp.MustCompile(`^(.*?): team ([a-z]+) ([^\[]*)`)

func readHint(text, run string) hint {
	parts := hintShape.FindStringSubmatch(text)
	if parts == nil {
		return hint{Text: text}
	}
	command, words := parts[2], strings.Fields(parts[3])
	if i := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "--") }); i >= 0 {
		command += " " + words[i]
	}
	h, known := buttons[command]
	at := slices.Index(words, run)
	if !known || at < 0 {
		return hint{Text: text}
	}
	h.Text = parts[1]
	if (parts[2] == "retry" || parts[2] == "accept") && at+1 < len(words) {
		h.Subtask = words[at+1]
	}
	return h
}

// hintsOf leaves out the ways to take a result that has been taken since the run ended.
func hintsOf(s report.Status) []hint {
	hints := []hint{}
	for _, text := range s.Hints {
		aboutTaking := strings.Contains(text, "team apply") || strings.Contains(text, "git cherry-pick")
		taken := s.Applied || s.CommitBranch != nil || s.AppliedPart != nil && strings.Contains(text, "--partial")
		if !aboutTaking || !taken {
			hints = append(hints, readHint(text, s.Run))
		}
	}
	return hints
}

// explain sorts what a command wrote to stderr for the page.
func (o *Output) explain(run string) {
	o.Warnings, o.Hints = []string{}, []hint{}
	var other []string
	for line := range strings.Lines(o.Stderr) {
		line = strings.TrimPrefix(strings.TrimSuffix(line, "\n"), "team: ")
		switch kind, text, _ := strings.Cut(line, ": "); kind {
		case "warning":
			o.Warnings = append(o.Warnings, text)
		case "hint":
			o.Hints = append(o.Hints, readHint(text, run))
		case "error":
			other = append(other, text)
		default:
			other = append(other, line)
		}
	}
	o.Message = strings.Join(other, "\n")
}
