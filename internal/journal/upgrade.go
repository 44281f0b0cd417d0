package journal

import (
	"strings"

	"agent-team/internal/git"
)

// upgrade gives an event that an earlier release wrote the form that this one writes.
// Every event passes through it as it is read, so no other package needs to know the earlier forms.
func (e *Event) upgrade() {
	if e.Type == Warned {
		e.Text = git.WithNewRefNames(e.Text)
	}
	// These decisions were once kept in Facts.
	switch {
	case len(e.Facts) == 0:
	case e.Type == Saved && e.finishes("fence"):
		e.Trespass, e.Facts = e.Facts, nil
	case e.Type == FellBack && e.finishes("finders"):
		e.Finders, e.Facts = e.Facts, nil
	case e.Type == Tested:
		e.Holding, e.Facts = e.Facts, nil
	case e.Type == Fixing && len(e.Facts) == 1:
		e.FixRun, e.Facts = e.Facts[0], nil
	}
}

// finishes reports whether the event is the result of a step with this name, in any scope.
func (e *Event) finishes(step string) bool { return strings.HasSuffix(e.Key, "/"+step) }
