package journal

import (
	"agent-team/internal/git"
	"agent-team/internal/github"
)

// Source is the issue or the pull request that a task was made of.
type Source struct {
	Repo   github.Repo `json:"repo"`
	Number int         `json:"number"`
	Title  string      `json:"title"`

	// Branch and Remote are set for a pull request: its branch, and the name or the URL of the repository that has it.
	Branch string `json:"branch,omitempty"`
	Remote string `json:"remote,omitempty"`
	// Answers are the keys of the pull request's comments that the task holds.
	Answers []string `json:"answers,omitempty"`
}

// IsPull reports whether the work goes on a pull request's branch, and not on the user's files. s may be nil.
func (s *Source) IsPull() bool { return s != nil && s.Branch != "" }

// Branching is a branch of the user's that a result is committed on.
type Branching struct {
	Name string `json:"name"`
	From string `json:"from,omitempty"` // the branch that it began from
	// Commit and Of are zero until the commit is made. The name is taken first, so that a crash leaves it ours.
	Commit string       `json:"commit,omitempty"`
	Of     git.Snapshot `json:"of,omitzero"` // the result that it holds
	// Worded is a digest of the message that the run gave Commit. It is empty if the run did not make that commit.
	Worded string `json:"worded,omitempty"`

	LeftOut []string `json:"left_out,omitempty"` // the earlier runs of the chain whose work it does not hold
	// OldFailures are the tests that fail in Commit, and were excused. They can differ from the result's,
	// since a branch lacks the user's uncommitted files.
	OldFailures []string `json:"old_failures,omitempty"`
	// Doubts has a line for each earlier run whose work it holds, and is unverified although the result is not.
	Doubts []string `json:"doubts,omitempty"`
}

// Publication is the pull request that a result went to.
type Publication struct {
	Repo   github.Repo `json:"repo"`
	Branch string      `json:"branch"` // the local one
	Number int         `json:"number"`
	URL    string      `json:"url"`
	Draft  bool        `json:"draft,omitempty"`

	Title   string `json:"title,omitempty"`   // as team pr last wrote it
	Body    string `json:"body,omitempty"`    // a digest of the same, so that a person's edit is never overwritten
	Comment int64  `json:"comment,omitempty"` // that has the report, where the description is not ours
}
