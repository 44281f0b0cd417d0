package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-team/internal/confine"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/store"
)

// Order is a request for a new run.
type Order struct {
	Kind    string
	Task    string
	Options journal.Options
	Repo    *git.Repo
	Roster  *roster.Roster
	After   *runstate.State // the run that this one follows, or nil
	// Inputs are events to record at the start, such as a plan that the user has written.
	Inputs []journal.Event
	// Review is the change to be reviewed, which the run starts from instead of the user's files. It may be nil.
	Review *journal.Review

	// Asked is set if another run, such as a review, starts this one. The result then goes to the branch that the
	// user was on when they started that other run.
	Asked *journal.Start
	// Broken is a reviewed change in the user's files whose red gate the run must mend. It may be nil.
	Broken *journal.Review

	Source *journal.Source
	// PullHead is the commit that the work starts from, if Source is a pull request.
	PullHead git.Snapshot
	// Attachments holds the content of each attached file, by its name.
	Attachments map[string][]byte
}

// Create records a new run and returns it, locked. The caller must have checked it with Admit. No model is called.
func Create(ctx context.Context, world World, order Order) (*Run, error) {
	warnings, err := order.Repo.Check(ctx)
	if err != nil {
		return nil, err
	}
	// The warnings are shown before the user's files are snapshotted, so that the user can interrupt that if need
	// be.
	for _, warning := range warnings {
		if world.Tell != nil {
			world.Tell(journal.Event{Type: journal.Warned, Text: warning})
		}
	}
	start, err := begin(ctx, world, order)
	if err == nil && order.Broken != nil {
		start.Unbroken, err = withoutChange(ctx, order.Repo, start.Base, *order.Broken)
	}
	if err != nil {
		return nil, err
	}
	secrets, err := ReadSecrets(ctx, order.Repo, world.Env, start, order.Roster.Project.Copy)
	if err != nil {
		return nil, err
	}
	start.Task, start.Options.Message = secrets.Mask(start.Task), secrets.Mask(start.Options.Message)
	if start.Run, err = newFolder(world.Home.Runs()); err != nil {
		return nil, err
	}
	start.Worktrees = filepath.Join(start.Worktrees, start.Run)
	r, err := lock(ctx, world, filepath.Join(world.Home.Runs(), start.Run), nil)
	if err != nil {
		return nil, err
	}
	team := *order.Roster
	// Roles and pipelines are not recorded, since they would double the size of a small journal. A pipeline run
	// records the stages that it uses separately.
	team.Roles, team.Pipelines = nil, nil
	r.Start, r.Repo, r.Roster, r.Secrets = start, order.Repo, &team, secrets
	if err := r.recordStart(ctx, order, warnings); err != nil {
		r.Close()
		return nil, errors.Join(err, os.RemoveAll(r.Dir))
	}
	return r, nil
}

// Scratch returns a temporary run that no command lists. Its folder is among the worktrees, and the caller removes
// it.
func Scratch(ctx context.Context, world World, repo *git.Repo, team *roster.Roster) (*Run, error) {
	if err := Admit(team.Rules, repo.Root, world.Env); err != nil {
		return nil, err
	}
	if _, err := repo.Check(ctx); err != nil {
		return nil, err
	}
	start, err := begin(ctx, world, Order{Repo: repo})
	if err != nil {
		return nil, err
	}
	start.Worktrees, err = os.MkdirTemp(start.Worktrees, "trial-")
	if err != nil {
		return nil, err
	}
	start.Run = filepath.Base(start.Worktrees)
	r, err := lock(ctx, world, start.Worktrees, nil)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(start.Worktrees))
	}
	r.Start, r.Repo, r.Roster = start, repo, team
	return r, nil
}

func begin(ctx context.Context, world World, order Order) (journal.Start, error) {
	repo := order.Repo
	start := journal.Start{
		Version: journal.Version, Kind: order.Kind, Task: order.Task, Options: order.Options,
		Project: repo.Root, Prefix: repo.Prefix, Finds: true,
		Source: order.Source, Attachments: slices.Sorted(maps.Keys(order.Attachments)),
	}
	worktrees := filepath.Join(world.State, "worktrees")
	err := store.MakeDir(worktrees)
	if err == nil {
		start.Worktrees, err = filepath.EvalSymlinks(worktrees)
	}
	if err != nil {
		return start, fmt.Errorf("make the folder for worktrees: %w", err)
	}
	if inside, err := filepath.Rel(repo.Root, start.Worktrees); err == nil && filepath.IsLocal(inside) {
		return start, fail.Usage("worktrees go to %s, which is inside the project %s", worktrees, repo.Root).
			Hint("set XDG_STATE_HOME to a folder outside the project")
	}
	if start.Review = order.Review; start.Review != nil {
		head, err := repo.Head(ctx)
		start.Branch, start.Head, start.Base = head.Branch, head.Commit, start.Review.To
		return start, err
	}
	if start, err = fromUsersFiles(ctx, repo, start); err != nil {
		return start, err
	}
	switch now := (git.Head{Branch: start.Branch, Commit: start.Head}); {
	// The user has switched branches since asking, so the run starts from the files that they had then.
	case order.Asked != nil && !order.Asked.Destination().IsAt(now):
		start.Branch, start.Head, start.Base = order.Asked.Branch, order.Asked.Head, order.Asked.Base
	case order.After != nil:
		return follow(ctx, repo, start, order.After)
	case order.Source.IsPull():
		start.Yours, start.Base = start.Base, order.PullHead
		start.Branch, start.Head = order.Source.Branch, order.PullHead.Commit
	}
	return start, nil
}

func fromUsersFiles(ctx context.Context, repo *git.Repo, start journal.Start) (journal.Start, error) {
	head, err := repo.Head(ctx)
	if err != nil {
		return start, err
	}
	start.Branch, start.Head = head.Branch, head.Commit
	start.Base, err = repo.Snapshot(ctx, head.Commit)
	return start, err
}

// withoutChange takes the reviewed change out of the files. Other edits stay, unless they are mixed with it.
func withoutChange(
	ctx context.Context, repo *git.Repo, files git.Snapshot, change journal.Review,
) (git.Snapshot, error) {
	without, err := repo.Replay(ctx, files.Commit, change.To.Commit, change.From.Commit)
	if len(without.Conflicts) > 0 {
		return change.From, err
	}
	return without.Snapshot, err
}

// keepStart points git refs at the snapshots that the run starts from, so that git does not prune them.
func (r *Run) keepStart(ctx context.Context, start journal.Start) error {
	if start.Yours.Commit != "" {
		if err := r.Refs().Keep(ctx, "yours", start.Yours); err != nil {
			return err
		}
	}
	if start.Unbroken.Commit != "" {
		if err := r.Refs().Keep(ctx, "unbroken", start.Unbroken); err != nil {
			return err
		}
	}
	return r.Refs().Keep(ctx, "base", start.Base)
}

// newFolder makes a run's folder and returns its id. Ids sort by the time that they were made.
func newFolder(runs string) (string, error) {
	if err := store.MakeDir(runs); err != nil {
		return "", err
	}
	for ; ; time.Sleep(time.Millisecond) {
		id := strings.Replace(time.Now().UTC().Format("20060102-150405.000"), ".", "-", 1)
		if err := os.Mkdir(filepath.Join(runs, id), 0o700); !errors.Is(err, fs.ErrExist) {
			return id, err
		}
	}
}

func (r *Run) recordStart(ctx context.Context, order Order, warnings []string) error {
	if err := r.keepStart(ctx, r.Start); err != nil {
		return err
	}
	for name, data := range order.Attachments {
		if err := store.Write(r.Path(journal.AttachmentFolder, name), data); err != nil {
			return err
		}
	}
	staffed := journal.Event{Type: journal.Staffed, Roster: r.Roster}
	if r.Roster.Bundled {
		staffed.Text = "using the bundled members, since no team.json lists any"
	}
	events := []journal.Event{{Type: journal.Started, Start: &r.Start, Text: "run " + r.Run + " started"}}
	// The roster is recorded last. If it is in the journal after a crash, all the inputs are too.
	events = append(append(events, order.Inputs...), staffed)
	for _, e := range events {
		if _, err := r.Append(e); err != nil {
			return err
		}
	}
	tell := r.tell
	// Create has shown the warnings already, so here they are only recorded.
	r.tell = nil
	defer func() { r.tell = tell }()
	for _, warning := range warnings {
		if _, err := r.Append(journal.Event{Type: journal.Warned, Text: warning}); err != nil {
			return err
		}
	}
	return nil
}

// Admit refuses a run, before any call, that the rules do not allow here.
func Admit(rules roster.Rules, project string, env []string) error {
	if err := (confine.NoWork{Home: proc.Getenv(env, "HOME"), Dirs: rules.NoWorkDirs}).Check(project); err != nil {
		return fail.Usage("%w", err).Hint("start the run in another project")
	}
	if rules.Confine != roster.ConfineRequire {
		return nil
	}
	if err := confine.Available(); err != nil {
		return fail.Usage("rules.confine is require, and %w", err).Hint(`to go on without confinement, set it to "auto"`)
	}
	return nil
}
