package deps

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// CopyTo gives the worktree each of the owner's files and folders that it lacks, and returns the folders' paths.
// A folder appears whole or not at all: it is made in scratch, which must be on the worktree's file system.
func (in *Installed) CopyTo(ctx context.Context, worktree, scratch string, except func(folder string) bool) (copied []string, err error) {
	lacks := func(target string) bool {
		parent := filepath.Dir(target)
		return !exists(target) && isDir(parent) && resolve(parent) == parent // a member's link could lead anywhere
	}
	for _, name := range in.Files {
		if target := filepath.Join(worktree, name); lacks(target) {
			if err := copyFile(filepath.Join(in.root, name), target, false); err != nil {
				return nil, err
			}
		}
	}
	move := in.mover(worktree)
	for _, f := range in.Folders {
		target := filepath.Join(worktree, f.Path)
		if !lacks(target) || except(f.Path) {
			continue
		}
		if err := copyFolder(ctx, f.Source, target, filepath.Join(scratch, "copying"), move); err != nil {
			return nil, fmt.Errorf("copy %s: %w", f.Source, err)
		}
		for installed, source := range copiedPackages(filepath.Dir(target)) {
			if err := errors.Join(os.RemoveAll(installed), os.Symlink(source, installed)); err != nil {
				return nil, err
			}
		}
		copied = append(copied, f.Path)
	}
	return copied, nil
}

func copyFolder(ctx context.Context, source, target, staging string, move *mover) error {
	if err := errors.Join(os.RemoveAll(staging), os.MkdirAll(filepath.Dir(staging), 0o700)); err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	c := &copier{source: source, staging: staging, move: move, virtualenv: isVirtualenv(source)}
	c.folders, ctx = errgroup.WithContext(ctx)
	c.folders.SetLimit(2 * runtime.NumCPU())
	c.folders.Go(func() error { return c.folder(ctx, ".") })
	if err := c.folders.Wait(); err != nil {
		return err
	}
	for _, p := range copiedProjects(staging, move.worktree) {
		if err := p.makeEditable(); err != nil {
			return err
		}
	}
	if c.virtualenv { // so that git passes over it, whatever the project ignores
		ignore := filepath.Join(staging, ".gitignore")
		if err := errors.Join(os.RemoveAll(ignore), os.WriteFile(ignore, []byte("*\n"), 0o644)); err != nil {
			return err
		}
	}
	return os.Rename(staging, target)
}

// copier copies one installed folder.
type copier struct {
	source, staging string
	virtualenv      bool
	move            *mover
	folders         *errgroup.Group
}

// buildCaches are where tools keep, in node_modules, what they made of the owner's source.
var buildCaches = []string{".cache", ".tmp", ".vite", ".vite-temp", ".vitest"}

// folder copies the folder with this name inside the source. Its sub-folders go to other goroutines while there are any.
func (c *copier) folder(ctx context.Context, name string) error {
	entries, err := os.ReadDir(filepath.Join(c.source, name))
	if err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Join(c.staging, name), 0o755); err != nil {
		return err
	}
	for _, entry := range entries {
		inside := path.Join(name, entry.Name())
		from, to := filepath.Join(c.source, inside), filepath.Join(c.staging, inside)
		switch {
		case ctx.Err() != nil:
			err = context.Cause(ctx)
		case slices.Contains(buildCaches, inside):
		case entry.IsDir():
			if !c.folders.TryGo(func() error { return c.folder(ctx, inside) }) {
				err = c.folder(ctx, inside)
			}
		case entry.Type() == fs.ModeSymlink:
			err = c.link(from, to)
		case entry.Type().IsRegular() && c.mayNamePaths(inside):
			err = c.rewrite(from, to)
		case entry.Type().IsRegular():
			err = copyFile(from, to, c.virtualenv)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *copier) link(from, to string) error {
	target, err := c.move.link(from)
	if err != nil {
		return err
	}
	return os.Symlink(target, to)
}

// mayNamePaths reports whether an installer, and not a package's author, wrote the file: a launcher, a
// .pth file, an import finder or its own records. Only those hold absolute paths, so only those are read.
func (c *copier) mayNamePaths(name string) bool {
	dir := path.Dir(name)
	if c.virtualenv {
		return dir == "." || dir == "bin" || path.Base(dir) == "site-packages" || path.Base(name) == "direct_url.json"
	}
	return dir == "." || path.Base(dir) == ".bin" || strings.HasPrefix(dir, ".prisma")
}

// rewrite is copyFile for a file in which the checkout's paths become the worktree's.
func (c *copier) rewrite(from, to string) error {
	const largest = 1 << 20 // a larger one is a program
	info, err := os.Stat(from)
	if err != nil || info.Size() > largest {
		return errors.Join(err, copyFile(from, to, false))
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	text := string(data)
	moved := c.move.text(text)
	if moved == text || strings.Contains(text, "\x00") {
		return copyFile(from, to, c.virtualenv)
	}
	return os.WriteFile(to, []byte(startable(moved, c.move.worktree)), info.Mode().Perm())
}

// copyFile shares the file's blocks where the file system can. Python trusts its bytecode only while the source keeps its time.
func copyFile(from, to string, keepTime bool) error {
	info, err := cloneFile(from, to)
	if err != nil || !keepTime {
		return err
	}
	return os.Chtimes(to, time.Time{}, info.ModTime())
}

// copyBytes creates to with the content and the permissions of from, which it describes.
func copyBytes(from, to string) (fs.FileInfo, error) {
	// O_NONBLOCK spares Go the system calls that would set and clear it on each file.
	source, err := os.OpenFile(from, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return nil, err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, info.Mode().Perm())
	if err != nil {
		return nil, err
	}
	_, err = target.ReadFrom(source)
	return info, errors.Join(err, target.Close())
}
