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
