package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"agent-team/internal/proc"
)

// command is a way to start git. Its methods return changed copies, so one value can be shared.
type command struct {
	dir     string
	env     []string
	options []string // before the subcommand
	stdin   string

	progress io.Writer // optional; sees stderr as it is written
	patience patience  // optional; replaces the usual one with a remote
}

// neutral switches off whatever in the user's configuration would run their
// hooks, hide an edit, or leave something behind in their git folder.
func (c command) neutral() command {
	return c.withoutHooks().with("LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0").config(
		"gc.auto=0", "maintenance.auto=false", "submodule.recurse=false",
		"core.untrackedCache=false", "core.ignoreStat=false",
		"core.splitIndex=false", "core.sparseCheckout=false", "index.sparse=false",
		"core.safecrlf=false", "core.quotePath=false",
		// The journal names commits, so they have to outlive a power cut as it does.
		"core.fsync=loose-object,reference", "core.fsyncMethod=batch",
	).with(
		// A push sends the real objects, so those are the ones to check. To look for replacements, each command would
		// also read every run's refs.
		"GIT_NO_REPLACE_OBJECTS=1",
	)
}

// withoutHooks switches off the folder of hooks, and the one that core.fsmonitor may name.
func (c command) withoutHooks() command {
	return c.config("core.hooksPath=/dev/null", "core.fsmonitor=false")
}

func (c command) in(dir string) command {
	c.dir = dir
	return c
}

// on names the repository and its files outright, so git follows no .git file to find them.
func (c command) on(gitDir, workTree string) command {
	return c.in(workTree).with("GIT_DIR="+gitDir, "GIT_WORK_TREE="+workTree)
}

func (c command) with(env ...string) command {
	c.env = slices.Concat(c.env, env)
	return c
}

func (c command) index(file string) command { return c.with("GIT_INDEX_FILE=" + file) }

func (c command) config(settings ...string) command {
	c.options = slices.Clone(c.options)
	for _, setting := range settings {
		c.options = append(c.options, "-c", setting)
	}
	return c
}

func (c command) input(text string) command {
	c.stdin = text
	return c
}

// startsHelpers reports whether git may run the user's signer or reach a remote. It must then be supervised, since a
// killed git leaves its helper running.
func startsHelpers(args []string) bool {
	if args[0] == "commit-tree" {
		return !slices.Contains(args, "--no-gpg-sign")
	}
	return args[0] == "push" || args[0] == "lfs"
}

// run returns git's stdout, also beside an error.
func (c command) run(ctx context.Context, args ...string) (string, error) {
	argv := slices.Concat([]string{"git"}, c.options, args)
	tool := proc.Tool{Argv: argv, Dir: c.dir, Env: c.env, Progress: c.progress}
	if c.stdin != "" {
		tool.Stdin = strings.NewReader(c.stdin)
	}
	output := tool.Output
	if startsHelpers(args) {
		output = tool.SupervisedOutput
	}
	out, err := output(ctx)
	if exit, ok := errors.AsType[*proc.ExitError](err); ok {
		exit.Name = "git " + args[0]
	} else if errors.Is(err, fs.ErrNotExist) && isGone(c.dir) { // the system's error names git
		err = &goneError{c.dir}
	}
	return string(out), err
}

// goneError means that git could not start because the folder to run it in is missing.
type goneError struct{ dir string }

func (e *goneError) Error() string { return fmt.Sprintf("the folder %q is gone", e.dir) }
func (e *goneError) Unwrap() error { return fs.ErrNotExist }

func isGone(dir string) bool {
	_, err := os.Stat(dir)
	return errors.Is(err, fs.ErrNotExist)
}

func (c command) do(ctx context.Context, args ...string) error {
	_, err := c.run(ctx, args...)
	return err
}

func (c command) line(ctx context.Context, args ...string) (string, error) {
	out, err := c.run(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// list returns the records that a command prints under -z.
func (c command) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := c.run(ctx, args...)
	if out == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), err
}

// records passes a list on stdin, where its length has no limit.
func (c command) records(list []string) command {
	return c.input(strings.Join(list, "\x00") + "\x00")
}

// feed runs a command that reads records from stdin, unless there are none.
func (c command) feed(ctx context.Context, list []string, args ...string) error {
	if len(list) == 0 {
		return nil
	}
	return c.records(list).do(ctx, args...)
}

// answeredNo reports exit status 1, which git's queries use for an answer rather than a failure.
func answeredNo(err error) bool {
	exit, ok := errors.AsType[*proc.ExitError](err)
	return ok && exit.Code == 1
}
