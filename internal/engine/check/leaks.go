package check

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/secret"
)

// Work that adds a secret has a red gate, whatever its commands would say. So it goes back to its executor as any
// red work does, nobody can accept it, and no Waiver gets it a Pass.

// leaksOf returns the secrets that the subject's work adds to the files that it was applied to.
func (c *Checker) leaksOf(ctx context.Context, subject Subject) ([]journal.Leak, error) {
	from := subject.Base
	if subject.Work.delivers() {
		from = subject.Onto
	}
	return c.Leaks(ctx, cmp.Or(from, c.usersFiles()).Commit, subject.Files.Commit)
}

// Leaks returns each line in the commit to that holds a secret which the same file does not hold in the commit
// from.
func (c *Checker) Leaks(ctx context.Context, from, to string) ([]journal.Leak, error) {
	known, err := c.secrets(ctx)
	if err != nil || known.Len() == 0 {
		return nil, err
	}
	key := fmt.Sprint(from, " ", to, " ", known.Len())
	if leaks, scanned := c.scans.Load(key); scanned {
		return leaks.([]journal.Leak), nil
	}
	edits, err := c.repo.Edits(ctx, from, to, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	leaks := leaksIn(known, edits)
	c.scans.Store(key, leaks)
	return leaks, nil
}

func leaksIn(known *secret.Known, edits []git.Edit) (leaks []journal.Leak) {
	for _, edit := range edits {
		name := known.Mask(edit.Path)
		if edit.Before == nil {
			for _, place := range known.Added("", edit.Path) {
				leaks = append(leaks, journal.Leak{File: name, Secret: place.What})
			}
		}
		for _, place := range known.Added(string(edit.Before), string(edit.After)) {
			leaks = append(leaks, journal.Leak{File: name, Line: place.Line, Secret: place.What})
		}
	}
	return leaks
}

// secrets returns the secrets to scan for. A resume may run in a shell that lacks a secret variable which an
// earlier scan found in the work. The journal never stores the value, so the line that held it is searched for
// instead.
func (c *Checker) secrets(ctx context.Context) (*secret.Known, error) {
	known, err := c.trees.Project.Secrets(ctx)
	if err != nil {
		return nil, err
	}
	for _, gate := range engine.Look(c.log, leakingGates) {
		for _, leak := range gate.LastCheck().Leaks {
			if leak.Line == 0 || !known.Lacks(leak.Secret) {
				continue
			}
			// An error means that git has pruned the file, which then can no longer be delivered.
			text, _ := c.repo.ReadFile(ctx, gate.Tree, leak.File)
			if lines := strings.Split(string(text), "\n"); leak.Line <= len(lines) {
				known.Recall(leak.Secret, lines[leak.Line-1])
			}
		}
	}
	return known, context.Cause(ctx)
}

func leakingGates(s *runstate.State) (gates []*journal.Gate) {
	for _, e := range s.Events {
		if e.Type == journal.Gated && e.Gate.Colour == journal.Red && len(e.Gate.LastCheck().Leaks) > 0 {
			gates = append(gates, e.Gate)
		}
	}
	return gates
}

// leakGate returns the red gate of a check whose work adds secrets. None of the check's commands is run.
func (c *Checker) leakGate(o order) (*journal.Gate, error) {
	const mostRecorded = 50
	check := journal.Check{
		Command: journal.SecretScan, Colour: journal.Red, Exit: 1, Leaks: o.leaks[:min(len(o.leaks), mostRecorded)],
		Log: filepath.Join("gates", "secrets-"+o.key+".log"),
	}
	var text strings.Builder
	for _, leak := range o.leaks {
		fmt.Fprintln(&text, leak)
	}
	gate := &journal.Gate{Tree: o.place.Files.Tree, Key: o.key, Colour: journal.Red, Checks: []journal.Check{check}}
	return gate, c.log.WriteFile(check.Log, text.String())
}

// LeakingCommit is a commit that adds a secret, even if a later one takes it out again.
type LeakingCommit struct {
	Commit string
	Where  string
}

func (l *LeakingCommit) Error() string {
	return fmt.Sprintf("commit %.12s adds a secret: %s", l.Commit, l.Where)
}

// FirstLeakIn returns the first commit that holds a secret, in its files or its message, among those that tip adds
// to the user's history. It returns nil if there is none.
func (c *Checker) FirstLeakIn(ctx context.Context, tip string) (*LeakingCommit, error) {
	known, err := c.secrets(ctx)
	if err != nil || known.Len() == 0 {
		return nil, err
	}
	commits, err := c.repo.Outgoing(ctx, tip, c.start.Head)
	if err != nil {
		return nil, err
	}
	for _, commit := range commits {
		leaks, err := c.leaksOfCommit(ctx, commit)
		if err != nil {
			return nil, err
		}
		if len(leaks) > 0 {
			return &LeakingCommit{commit.Commit, journal.DescribeLeaks(leaks)}, nil
		}
		message, err := c.repo.Message(ctx, commit.Commit)
		if err != nil {
			return nil, err
		}
		if places := known.Added("", message); len(places) > 0 {
			return &LeakingCommit{commit.Commit, "its message holds " + places[0].What}, nil
		}
	}
	return nil, nil
}

// leaksOfCommit returns the secrets that are in the commit and in none of its parents.
func (c *Checker) leaksOfCommit(ctx context.Context, commit git.Outgoing) ([]journal.Leak, error) {
	if len(commit.Parents) == 0 {
		empty, err := c.repo.Empty(ctx)
		if err != nil {
			return nil, err
		}
		commit.Parents = []string{empty.Commit}
	}
	var leaks []journal.Leak
	for i, parent := range commit.Parents {
		added, err := c.Leaks(ctx, parent, commit.Commit)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			leaks = slices.Clone(added)
		}
		leaks = slices.DeleteFunc(leaks, func(leak journal.Leak) bool { return !slices.Contains(added, leak) })
	}
	return leaks, nil
}
