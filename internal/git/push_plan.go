package git

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"agent-team/internal/proc"
)

// PlannedPush is one commit on its way to a remote's branch.
type PlannedPush struct {
	Files  Snapshot
	Remote string // a name or a URL
	Branch string

	url   string // to which the remote pushes
	there string // the branch's commit there, or ""
}

// PlanPush asks the remote where its branch is, and sends nothing. It returns ErrBehind as Push would.
func (r *Repo) PlanPush(ctx context.Context, files Snapshot, remote, branch string) (PlannedPush, error) {
	p := PlannedPush{Files: files, Remote: remote, Branch: branch}
	named, _ := r.user.line(ctx, "remote", "get-url", "--push", "--", remote) // it fails for a URL
	p.url = cmp.Or(named, remote)
	there, err := r.RemoteBranch(ctx, p.url, branch)
	if err != nil || there == "" {
		return p, err
	}
	p.there = there
	if descends, err := r.Descends(ctx, files.Commit, there); err != nil || !descends {
		return p, cmp.Or(err, ErrBehind)
	}
	return p, nil
}

// IsDone reports whether the remote's branch is at the commit already.
func (p PlannedPush) IsDone() bool { return p.there == p.Files.Commit }

// update is the line that git gives a pre-push hook, for a push from a branch of the same name.
func (p PlannedPush) update() string {
	ref, none := branchPrefix+p.Branch, strings.Repeat("0", len(p.Files.Commit))
	return strings.Join([]string{ref, p.Files.Commit, ref, cmp.Or(p.there, none)}, " ")
}

// publicArgs are the arguments that git gives a pre-push hook, less any login in a URL.
func (p PlannedPush) publicArgs() []string {
	args := []string{p.Remote, p.url}
	for i, arg := range args {
		address, err := url.Parse(arg)
		if err == nil && address.User != nil && strings.HasPrefix(address.Scheme, "http") {
			address.User = nil
			args[i] = address.String()
		}
	}
	return args
}

// uploadLFS does with the user's login what the pre-push hook of LFS would, if the repository stores any object.
func (r *Repo) uploadLFS(ctx context.Context, p PlannedPush) error {
	if _, missing := proc.Find("git-lfs", "", r.user.env); missing != nil {
		return nil //nolint:nilerr // a repository that needs it has a hook which has said so
	}
	storage, err := r.user.line(ctx, "config", "--default=lfs", "lfs.storage")
	if err != nil {
		return err
	}
	if !filepath.IsAbs(storage) {
		storage = filepath.Join(r.CommonDir, storage)
	}
	if objects, _ := children(storage, "objects"); len(objects) == 0 { // there need be no such folder
		return nil
	}
	commit := strings.Replace(p.update(), branchPrefix+p.Branch, p.Files.Commit, 1) // the local name may be another
	if err := r.user.input(commit+"\n").do(ctx, "lfs", PushHook, p.Remote, p.url); err != nil {
		return fmt.Errorf("upload the files in LFS: %w", err)
	}
	return nil
}
