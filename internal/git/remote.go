package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/proc"
)

// Remote is another repository that the user has named.
type Remote struct{ Name, URL, PushURL string }

// Remotes lists them, with the one that the user pushes to first. With none it returns an error that says what to do.
func (r *Repo) Remotes(ctx context.Context) ([]Remote, error) {
	names, err := r.git.line(ctx, "remote")
	if err == nil && names == "" {
		err = fail.Usage("this repository has no remote").Hint("add one: git remote add origin URL")
	}
	if err != nil {
		return nil, err
	}
	usual, err := r.git.line(ctx, "config", "--default=origin", "remote.pushDefault")
	var remotes []Remote
	for name := range strings.FieldsSeq(names) {
		url, fetchErr := r.git.line(ctx, "remote", "get-url", "--", name)
		pushURL, pushErr := r.git.line(ctx, "remote", "get-url", "--push", "--", name)
		err = cmp.Or(err, fetchErr, pushErr)
		at := len(remotes)
		if name == usual {
			at = 0
		}
		remotes = slices.Insert(remotes, at, Remote{name, url, pushURL})
	}
	return remotes, err
}

// Fetch gets a ref of the remote, which is a name or a URL, and returns its commit. It moves no ref of the user's.
func (r *Repo) Fetch(ctx context.Context, remote, ref string) (Snapshot, error) {
	local := RunRef("fetched", digest(remote+ref))
	url, _ := r.user.line(ctx, "ls-remote", "--get-url", "--end-of-options", remote) // the fetch says what is wrong
	_, err := r.user.config("gc.auto=0", "maintenance.auto=false").toRemote(url).reach(ctx,
		"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=",
		"--end-of-options", remote, "+"+ref+":"+local)
	if err != nil {
		return Snapshot{}, fmt.Errorf("fetch %s: %w", ref, err)
	}
	fetched, err := r.Resolve(ctx, local)
	return fetched, cmp.Or(err, r.git.do(ctx, "update-ref", "-d", local))
}

// RemoteBranch returns the commit that the branch has on the remote, or "".
func (r *Repo) RemoteBranch(ctx context.Context, remote, branch string) (string, error) {
	out, err := r.user.reach(ctx, "ls-remote", "--end-of-options", remote, branchPrefix+branch)
	for line := range strings.Lines(out) {
		if commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t"); ref == branchPrefix+branch {
			return commit, nil
		}
	}
	return "", err
}

// ErrBehind means that the remote's branch has commits which the pushed one lacks.
var ErrBehind = errors.New("the remote's branch has commits that this one lacks")

// Push sends the commit with the user's credentials. It runs no hook, never forces, and sends no tag.
func (r *Repo) Push(ctx context.Context, p PlannedPush) error {
	if err := r.uploadLFS(ctx, p); err != nil {
		return err
	}
	out, err := r.user.toRemote(p.url).reach(ctx, "push", "--porcelain", "--progress", "--no-force", "--no-follow-tags",
		"--recurse-submodules=no", "--no-verify", "--end-of-options", p.Remote, p.Files.Commit+":"+branchPrefix+p.Branch)
	if _, refused := errors.AsType[*proc.ExitError](err); !refused {
		return err
	}
	for line := range strings.Lines(out) {
		if fields := strings.Split(strings.TrimSpace(line), "\t"); len(fields) == 3 && fields[0] == "!" {
			if strings.HasPrefix(fields[2], "[rejected]") {
				return ErrBehind
			}
			return fmt.Errorf("%s: %w", fields[2], err)
		}
	}
	return err
}
