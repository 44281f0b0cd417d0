package journal

import (
	"cmp"
	"path/filepath"

	"agent-team/internal/git"
)

// RunWorktree names the run's own worktree. No subtask's id can begin with _.
const RunWorktree = "_run"

// Files is the user's files as they were at the start, which is the base unless that has an earlier run's result on them.
func (s Start) Files() git.Snapshot { return cmp.Or(s.Origin, s.Base) }

// Worktree is the folder in which the job is done. Jobs of no subtask share the run's own.
func (s Start) Worktree(job JobID) string {
	if id := job.Subtask(); id != "" {
		return filepath.Join(s.Worktrees, id)
	}
	return filepath.Join(s.Worktrees, RunWorktree)
}

// Ref is the full name of one of the run's refs.
func (s Start) Ref(name string) string { return git.RunRef(s.Run, name) }

// JobRef is the ref that holds the latest snapshot of the job's worktree.
func (s Start) JobRef(job JobID) string {
	if id := job.Subtask(); id != "" {
		return s.Ref("subtasks/" + id)
	}
	return s.Ref("integration")
}

// Dequeue takes from now what a queued run starts from, once the run before it has ended.
func (s *Start) Dequeue(now Start) {
	if now.Branch == s.Branch {
		s.headAtCommand = s.Head
	}
	s.Branch, s.Head, s.Base, s.Origin = now.Branch, now.Head, now.Base, now.Origin
	s.Yours, s.Doubt, s.Queued = now.Yours, now.Doubt, false
}

// Destination is where the user stood when they gave a command. Its result goes there, and nowhere else.
type Destination struct {
	Branch string `json:"branch,omitempty"` // "" on a detached HEAD
	Commit string `json:"commit,omitempty"` // "" before the first commit
}

// DestinationAt is the destination of a command that is given at head.
func DestinationAt(head git.Head) Destination { return Destination{head.Branch, head.Commit} }

// Destination is that of the command which started the run, even if the run then waited in a queue.
func (s Start) Destination() Destination {
	return Destination{s.Branch, cmp.Or(s.headAtCommand, s.Head)}
}

// IsAt reports whether a user at head is still there. New commits on the branch do not move them.
func (d Destination) IsAt(head git.Head) bool {
	return head.Branch == d.Branch && (d.Branch != "" || head.Commit == d.Commit)
}

// String is the destination as a message names it.
func (d Destination) String() string {
	if d.Branch == "" {
		return "a detached HEAD"
	}
	return "branch " + d.Branch
}

// AttachmentFolder holds the attachments in a run's folder, and in a worktree's hand-over folder.
const AttachmentFolder = "attachments"
