package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agent-team/internal/agent/backend"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/project/guidance"
	"agent-team/internal/store"
)

// ownerFiles notes whether this process has copied the project's instruction files into the run's folder yet.
type ownerFiles struct {
	sync.Mutex
	kept bool
}

// Owner returns the folders from which members' CLIs read the project's settings and instruction files. These are
// not the worktree's, or the work could give instructions to its own judge. The instructions are copied from the
// run's base, and from the ignored files in the user's directory.
func (pool *Pool) Owner(ctx context.Context) (backend.Owner, error) {
	owner := backend.Owner{Checkout: pool.start.Project, Kept: pool.log.Path("owner")}
	pool.owner.Lock()
	defer pool.owner.Unlock()
	if pool.owner.kept {
		return owner, nil
	}
	k := keeper{
		start: pool.start, repo: pool.repo,
		owner: owner, base: pool.start.Base.Commit, tried: map[string]bool{}}
	if pool.start.Review != nil {
		k.base = pool.start.Review.From.Commit
	}
	if err := k.keepAll(ctx); err != nil {
		return owner, fmt.Errorf("keep the project's instructions: %w", err)
	}
	pool.owner.kept = true
	return owner, nil
}

// keeper copies the project's instruction files into the folder that Pool.Owner returns.
type keeper struct {
	start *journal.Start
	repo  *git.Repo
	owner backend.Owner
	base  string // the commit from before the work

	// files lists the files of base, sorted.
	files []string
	// reviewed lists the files that the change under review touches. The user's directory may contain that change,
	// so these are never read from there.
	reviewed []string
	// tried holds the name of each file that has been looked for, so that imports cannot loop.
	tried map[string]bool
}

func (k *keeper) keepAll(ctx context.Context) (err error) {
	if err := os.RemoveAll(k.owner.Kept); err != nil {
		return err
	}
	if k.files, err = k.repo.Files(ctx, k.base); err != nil {
		return err
	}
	if review := k.start.Review; review != nil {
		if k.reviewed, err = k.repo.Changed(ctx, review.From, review.To); err != nil {
			return err
		}
		if err := k.keepSettings(ctx); err != nil {
			return err
		}
	}
	names := slices.Clone(guidance.Names)
	for _, folder := range guidance.RuleFolders {
		names = append(names, guidance.Rules(k.start.Project, folder)...)
	}
	for _, name := range k.files {
		if guidance.IsInstruction(name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if err := k.keep(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// keep copies an instruction file, and the files that it imports.
func (k *keeper) keep(ctx context.Context, name string) error {
	const most = 1000
	if k.tried[name] || !filepath.IsLocal(name) || len(k.tried) >= most {
		return nil
	}
	k.tried[name] = true
	text, err := k.read(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = store.Write(filepath.Join(k.owner.Instructions(), name), text)
	}
	for _, imported := range guidance.Imports(string(text)) {
		if err == nil {
			err = k.keep(ctx, path.Join(path.Dir(name), imported))
		}
	}
	return err
}

// read returns the file from the base commit or, if that lacks it, from the user's directory. A committed link is
// not followed out of the project. A link that exists only in the user's directory is their own, and is followed.
func (k *keeper) read(ctx context.Context, name string) ([]byte, error) {
	// Each folder above the file is looked up too, because one of them may be a committed link.
	for prefix := name; prefix != "."; prefix = path.Dir(prefix) {
		if _, inBase := slices.BinarySearch(k.files, prefix); inBase {
			return k.repo.ReadThroughLinks(ctx, k.base, name)
		}
		if slices.Contains(k.reviewed, prefix) {
			return nil, fs.ErrNotExist
		}
	}
	file := filepath.Join(k.start.Project, name)
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > guidance.MaxText || strings.HasPrefix(name, ".git/") {
		return nil, fs.ErrNotExist
	}
	return os.ReadFile(file)
}

// keepSettings copies the base's version of each tracked settings file that the change under review touches, so
// that members use that version. Other settings files are the user's own, and are read from their directory.
func (k *keeper) keepSettings(ctx context.Context) error {
	for _, name := range guidance.Settings {
		if !slices.Contains(k.reviewed, name) {
			continue
		}
		if _, err := k.repo.ReadFile(ctx, k.start.Head, name); err != nil && !slices.Contains(k.files, name) {
			// The file is not committed, so it is the user's own.
			continue
		}
		text, err := k.repo.ReadThroughLinks(ctx, k.base, name)
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			err = store.Write(k.owner.KeptSettings(name), text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
