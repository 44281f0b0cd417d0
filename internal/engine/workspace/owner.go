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
	"agent-team/internal/home"
	"agent-team/internal/journal"
	"agent-team/internal/project/guidance"
	"agent-team/internal/store"
)

// ownerFiles says whether this engine has kept the owner's files yet.
type ownerFiles struct {
	sync.Mutex
	kept bool
}

// Owner is where members get the project's settings and instructions, so that no work can instruct its own judge.
// The instructions are those of the base, and those that git ignores in the checkout.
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

// keeper fills the folder of an Owner.
type keeper struct {
	start *journal.Start
	repo  *git.Repo
	owner backend.Owner
	base  string // the commit from before the work

	files    []string        // of the base, sorted
	reviewed []string        // those that a reviewed change touches, which in the checkout may be the work's
	tried    map[string]bool // by name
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

// keep copies a file and what it imports.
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

// read returns the base's file, or else the checkout's. A link of the base is not followed out of the project.
// One that only the checkout has is the owner's own, and is followed.
func (k *keeper) read(ctx context.Context, name string) ([]byte, error) {
	for prefix := name; prefix != "."; prefix = path.Dir(prefix) { // a folder on the way may be a link
		if _, inBase := slices.BinarySearch(k.files, prefix); inBase {
			return k.repo.ReadThroughLinks(ctx, k.base, name)
		}
		if k.touched(prefix) != "" {
			return nil, fs.ErrNotExist
		}
	}
	file := k.inCheckout(name)
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > guidance.MaxText || guidance.IsGitData(name) {
		return nil, fs.ErrNotExist
	}
	return os.ReadFile(file)
}

// touched returns the path at which the reviewed change touches the file, or "". It may be in another case,
// since a Mac would find the change's claude.md as CLAUDE.md.
func (k *keeper) touched(name string) string {
	if slices.Contains(k.reviewed, name) {
		return name
	}
	for _, changed := range k.reviewed {
		if strings.EqualFold(changed, name) && home.Same(k.inCheckout(changed), k.inCheckout(name)) {
			return changed
		}
	}
	return ""
}

func (k *keeper) inCheckout(name string) string { return filepath.Join(k.start.Project, name) }

// keepSettings has the base's settings used in place of the tracked ones that a reviewed change touches.
// Any others in the checkout are the owner's own, and are read there.
func (k *keeper) keepSettings(ctx context.Context) error {
	for _, name := range guidance.Settings {
		changed := k.touched(name)
		if changed == "" {
			continue
		}
		if _, err := k.repo.ReadFile(ctx, k.start.Head, changed); err != nil && !slices.Contains(k.files, changed) {
			continue // no commit has it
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
