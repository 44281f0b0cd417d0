package git

import (
	"cmp"
	"context"
	"strings"
)

// Upstream is the branch that a local one tracks. Remote is "." for another local one.
type Upstream struct{ Remote, Branch string }

// Upstream returns what the branch tracks, or zero.
func (r *Repo) Upstream(ctx context.Context, branch string) (Upstream, error) {
	if branch == "" {
		return Upstream{}, nil
	}
	remote, remoteErr := r.git.line(ctx, "config", "--default=", "branch."+branch+".remote")
	ref, err := r.git.line(ctx, "config", "--default=", "branch."+branch+".merge")
	return Upstream{remote, strings.TrimPrefix(ref, branchPrefix)}, cmp.Or(remoteErr, err)
}

// Heads are the commits of a remote's branches, by their names.
type Heads map[string]string

// RemoteHeads asks the remote, which is a name or a URL, for its branches.
func (r *Repo) RemoteHeads(ctx context.Context, remote string) (Heads, error) {
	out, err := r.user.reach(ctx, "ls-remote", "--heads", "--end-of-options", remote)
	heads := Heads{}
	for line := range strings.Lines(out) {
		commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		heads[strings.TrimPrefix(ref, branchPrefix)] = commit
	}
	return heads, err
}

// Reached returns commits that the remote has, given its heads. This repository may lack a head, so each comes with
// the commit at which that branch was last fetched.
func (r *Repo) Reached(ctx context.Context, remote string, heads Heads) (commits []string, err error) {
	const remotes = "refs/remotes/"
	fetched, err := r.Refs(ctx, remotes)
	for name, commit := range heads {
		commits = append(commits, commit, cmp.Or(fetched[remotes+remote+"/"+name], commit))
	}
	return commits, err
}
