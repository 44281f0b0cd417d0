package claude

import (
	"strings"

	"agent-team/internal/agent/backend"
)

// resumeWords are in what the CLI tells a model whose message was cut, by the limit on output or by a broken stream.
const resumeWords = "Resume directly"

// answer gathers what the model has said in one turn. When the CLI itself has the model go on,
// after a cut or for a Stop hook, its result holds only the last piece.
type answer struct {
	earlier string // finished passages, each with a blank line after it
	head    string // the pieces before a cut, which the latest message goes on from
	latest  string // the text of the latest message
	id      string // of that message
}

// add takes a block of text. A new message replaces the last, which was a remark or an attempt that the CLI discarded.
func (a *answer) add(id, text string) {
	if id != a.id {
		a.id, a.latest = id, ""
	}
	if len(a.earlier)+len(a.passage()) <= backend.MaxReply { // beyond it the reply has failed, and need not grow
		a.latest += text
	}
}

// passage is the latest message, with the pieces that it goes on from.
func (a *answer) passage() string { return a.head + a.latest }

// prompted takes a message that the CLI sent in the user's name.
func (a *answer) prompted(text string) {
	if strings.Contains(text, resumeWords) {
		a.head, a.latest = a.passage(), ""
		return
	}
	a.keepPassage()
}

// usedTool drops a remark on the way to a tool, unless it ends a passage that was cut.
func (a *answer) usedTool() {
	if a.head != "" {
		a.keepPassage()
	}
	a.latest = ""
}

func (a *answer) keepPassage() {
	if passage := a.passage(); strings.TrimSpace(passage) != "" {
		a.earlier += passage + "\n\n"
	}
	a.head, a.latest = "", ""
}

// finish returns the whole of the answer that ends with the CLI's result, and starts the next.
func (a *answer) finish(result string) string {
	if !strings.Contains(a.latest, result) {
		a.latest = result
	}
	whole := a.earlier + a.passage()
	*a = answer{}
	return whole
}
