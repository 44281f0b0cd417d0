package runstate

import (
	"slices"
	"strings"
)

// Account is what a member said of one attempt.
type Account struct {
	Member  string
	Text    string
	Changed bool // the attempt changed a file
}

// Built is all that the job's executors said of the attempts that changed something, since a rework's summary
// tells only of the rework. Where nothing was changed it is the latest reply.
func (j Job) Built() string {
	var parts []string
	for _, a := range j.Accounts {
		switch {
		case !a.Changed || a.Text == "":
		case parts == nil:
			parts = append(parts, a.Text)
		default:
			parts = append(parts, "Then, by "+a.Member+": "+a.Text)
		}
	}
	if parts == nil {
		return j.Summary
	}
	return strings.Join(parts, "\n\n")
}

func (j *Job) addAccount(a Account) { j.Accounts = append(slices.Clip(j.Accounts), a) }

// noteChange marks the latest attempt as one that changed a file.
func (j *Job) noteChange() {
	if last := len(j.Accounts) - 1; last >= 0 {
		j.Accounts = slices.Clone(j.Accounts)
		j.Accounts[last].Changed = true
	}
}
