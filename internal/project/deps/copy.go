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
// When the run has no whole copy of one and cannot get one, the error is an *Unsettled.
func (in *Installed) CopyTo(
	ctx context.Context, worktree, scratch string, except func(folder string) bool,
) (copied []string, err error) {
	if err := in.copyFilesTo(ctx, worktree); err != nil {
		return nil, err
	}
	move, staging := in.mover(worktree), filepath.Join(scratch, "copying")
	defer os.RemoveAll(staging)
	var unkept []*shelf
	for _, f := range in.Folders {
		target, sh := filepath.Join(worktree, f.Path), in.stock.shelves[f.Path]
		if !hasRoomFor(target) || except(f.Path) {
			continue
		}
		fromOwner, err := sh.give(ctx, func(from string) (tally, error) {
			return (&copier{source: from, staging: staging, original: f.Source, move: move}).run(ctx)
		})
		if err == nil {
			err = install(staging, target, worktree)
		}
		if err != nil {
			return nil, fmt.Errorf("copy %s: %w", f.Source, err)
		}
		if fromOwner {
			unkept = append(unkept, sh)
		}
		copied = append(copied, f.Path)
	}
	in.stock.fill(ctx, unkept)
	return copied, nil
}

// hasRoomFor reports whether target is missing from a folder that is no link. A member's link could lead anywhere.
func hasRoomFor(target string) bool {
	parent := filepath.Dir(target)
	return !exists(target) && isDir(parent) && resolve(parent) == parent
}

func (in *Installed) copyFilesTo(ctx context.Context, worktree string) error {
	kept, err := in.KeepFiles(ctx, installersFiles, func() ([]string, error) { return in.Files, nil })
	if err != nil {
		return err
	}
	for _, name := range kept.Names {
		if target := filepath.Join(worktree, name); hasRoomFor(target) {
			if err := copyFile(filepath.Join(kept.Dir, name), target, false); err != nil {
				return err
			}
		}
	}
	return nil
}

// install moves a copied folder into the worktree, and has the project's own packages lead to the source there.
func install(staging, target, worktree string) error {
	for _, p := range copiedProjects(staging, worktree) {
		if err := p.makeEditable(); err != nil {
			return err
		}
	}
	if isVirtualenv(staging) { // so that git passes over it, whatever the project ignores
		ignore := filepath.Join(staging, ".gitignore")
		if err := errors.Join(os.RemoveAll(ignore), os.WriteFile(ignore, []byte("*\n"), 0o644)); err != nil {
			return err
		}
	}
	if err := os.Rename(staging, target); err != nil {
		return err
	}
	for installed, source := range copiedPackages(filepath.Dir(target)) {
		if err := errors.Join(os.RemoveAll(installed), os.Symlink(source, installed)); err != nil {
			return err
		}
	}
	return nil
}

// copier copies one installed folder.
type copier struct {
	source, staging string
	original        string // the owner's folder, which source is or is a copy of
	move            *mover // nil leaves every path as it is

	virtualenv bool
	folders    *errgroup.Group
	seen       adder
}

// run makes staging anew. It returns the tally of the source's files, each as it was when it was read.
func (c *copier) run(ctx context.Context) (tally, error) {
	if err := errors.Join(os.RemoveAll(c.staging), os.MkdirAll(filepath.Dir(c.staging), 0o700)); err != nil {
		return tally{}, err
	}
	c.virtualenv = isVirtualenv(c.source)
	c.folders, ctx = errgroup.WithContext(ctx)
	c.folders.SetLimit(2 * runtime.NumCPU())
	c.folders.Go(func() error { return c.folder(ctx, ".") })
	err := c.folders.Wait()
	return c.seen.tally(), err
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
		switch {
		case ctx.Err() != nil:
			err = context.Cause(ctx)
		case slices.Contains(buildCaches, inside):
		case entry.IsDir():
			if !c.folders.TryGo(func() error { return c.folder(ctx, inside) }) {
				err = c.folder(ctx, inside)
			}
		case entry.Type() == fs.ModeSymlink || entry.Type().IsRegular():
			err = c.file(inside, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// file copies a file or a link, and adds it to the tally.
func (c *copier) file(name string, entry fs.DirEntry) error {
	info, err := c.write(name, entry)
	switch {
	case isBytecode(name) && (err == nil || errors.Is(err, fs.ErrNotExist)): // the owner's Python may replace it
		return nil
	case err == nil:
		c.seen.add(name, info.Size(), info.ModTime().UnixNano())
	}
	return err
}

// write makes the copy of a file or a link, and describes the source as it was before it was read.
func (c *copier) write(name string, entry fs.DirEntry) (fs.FileInfo, error) {
	from, to := filepath.Join(c.source, name), filepath.Join(c.staging, name)
	isLink := entry.Type() == fs.ModeSymlink
	if !isLink && (c.move == nil || !c.mayNamePaths(name)) {
		info, err := cloneFile(from, to)
		if err == nil && c.virtualenv {
			err = keepTime(to, info)
		}
		return info, err
	}
	info, err := entry.Info()
	switch {
	case err != nil:
		return nil, err
	case isLink:
		return info, c.link(name)
	}
	return info, c.rewrite(from, to)
}

func (c *copier) link(name string) error {
	target, err := os.Readlink(filepath.Join(c.source, name))
	if err != nil {
		return err
	}
	if c.move != nil {
		target = c.move.link(filepath.Join(c.original, name), target)
	}
	return os.Symlink(target, filepath.Join(c.staging, name))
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

// copyFile shares the file's blocks where the file system can.
func copyFile(from, to string, withTime bool) error {
	info, err := cloneFile(from, to)
	if err != nil || !withTime {
		return err
	}
	return keepTime(to, info)
}

// keepTime gives a copy the time of its source. Python trusts its bytecode only while the source keeps its time.
func keepTime(to string, source fs.FileInfo) error {
	return os.Chtimes(to, time.Time{}, source.ModTime())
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
