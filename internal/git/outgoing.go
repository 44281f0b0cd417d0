package git

import (
	"context"
	"fmt"
	"strings"
)

// HoldsText reports whether one of the commit's files holds the text, which must be a single line.
// The text is in no process's arguments.
func (r *Repo) HoldsText(ctx context.Context, commit, text string) (bool, error) {
	err := r.git.input(text+"\n").do(ctx, "grep", "-q", "-F", "--no-textconv", "-f", "-", commit, "--")
	if err != nil && !answeredNo(err) {
		return false, fmt.Errorf("search the files of %s: %w", commit, err)
	}
	return err == nil, nil
}

// Outgoing is a commit that a push would send.
type Outgoing struct {
	Commit  string
	Parents []string
}

// Outgoing lists the commits of tip, oldest first, that neither base nor a remote's branch has. base may be "".
func (r *Repo) Outgoing(ctx context.Context, tip, base string) ([]Outgoing, error) {
	args := []string{"rev-list", "--reverse", "--parents", "--ignore-missing", tip, "--not", "--remotes"}
	if base != "" {
		args = append(args, base)
	}
	out, err := r.git.run(ctx, append(args, "--")...)
	if err != nil {
		return nil, fmt.Errorf("list the commits of %s: %w", tip, err)
	}
	var commits []Outgoing
	for line := range strings.Lines(out) {
		ids := strings.Fields(line)
		commits = append(commits, Outgoing{ids[0], ids[1:]})
	}
	return commits, nil
}

// Summary is a commit as a list shows it.
type Summary struct{ Commit, Subject string }

// Beyond lists the commits of tip that none of the others has, newest first and without merges.
// It passes over any of the others that this repository lacks.
func (r *Repo) Beyond(ctx context.Context, tip string, others []string) ([]Summary, error) {
	revisions := strings.Join(append([]string{tip}, others...), "\n^") + "\n"
	out, err := r.git.input(revisions).run(ctx, "rev-list", "--ignore-missing", "--no-merges", "--topo-order",
		"--encoding=UTF-8", "--no-commit-header", "--format=%H %s", "--stdin")
	if err != nil {
		return nil, fmt.Errorf("list the commits of %s: %w", tip, err)
	}
	var commits []Summary
	for line := range strings.Lines(out) {
		commit, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		commits = append(commits, Summary{commit, subject})
	}
	return commits, nil
}
