package workspace

import (
	"context"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"agent-team/internal/journal"
)

// together is what came of running a merge's commands side by side, besides their green checks.
type together struct {
	goesOn bool                     // the checkout is clean but for what they made, so the rest can run in it
	red    map[string]journal.Check // those that may only have been in each other's way
}

// sideBySide runs a merge's commands at once, and adds to known each green check that running them in order
// would have given too. Every other command is left to be run in order, so this changes only how long the gate takes.
func (g Gates) sideBySide(ctx context.Context, commands, changed []string, known map[string]journal.Check) (together, error) {
	w := g.Space
	free, followers := g.independent(commands, known)
	if len(free) < 2 || !g.Clean || w.job != journal.Integration || w.pool.takesTurns() || w.pool.inOrder.Load() {
		return together{}, nil
	}
	if w.tree.Exists() {
		if err := w.scrub(ctx, g.Place); err != nil {
			return together{}, err
		}
	}
	if err := w.Enter(ctx, g.Place); err != nil {
		return together{}, UnlessBroken(err) // the first command in order then reports it
	}
	before, err := w.tree.Untracked(ctx)
	if err != nil {
		return together{}, err
	}
	checks, err := w.runAtOnce(ctx, free, changed)
	if err != nil {
		return together{}, err
	}
	result := together{goesOn: true, red: map[string]journal.Check{}}
	for _, check := range checks {
		if check.Colour != journal.Green {
			result.red[check.Command] = check
		}
	}
	files, err := w.tree.Snapshot(ctx, g.Place.Files, "After the gates")
	if err != nil {
		return together{}, err
	}
	edited := files.Tree != g.Place.Files.Tree // in order, each command finds the files as they were
	var wrote bool
	if len(result.red)+len(followers) > 0 {
		if wrote, err = w.wroteIgnored(ctx, before); err != nil {
			return together{}, err
		}
	}
	if edited || wrote && len(result.red) > 0 { // one may have needed another's files, or spoiled them
		w.pool.inOrder.Store(true)
		maps.DeleteFunc(result.red, func(command string, _ journal.Check) bool { return slices.Contains(followers, command) })
		return together{red: result.red}, nil
	}
	for _, check := range checks {
		if check.Colour == journal.Green && (!wrote || !slices.Contains(followers, check.Command)) {
			known[check.Command] = check
		}
	}
	return result, nil
}

// independent returns the commands that can be tried side by side. The followers are those of them that the project
// lists after another gate, whose files they may be about.
func (g Gates) independent(commands []string, known map[string]journal.Check) (free, followers []string) {
	project := g.Space.run.Roster.Project
	listed := Texts(slices.Concat(project.Gates.Integration, project.Gates.Subtask))
	var afterListed, afterHeld bool
	for _, command := range commands {
		if _, done := known[command]; done {
			continue
		}
		isListed := slices.Contains(listed, command)
		held := project.IsExclusive(command) || slices.Contains(g.Tolerated, command) || command == g.Guess || isListed && afterHeld
		if !held {
			free = append(free, command)
		}
		if !held && isListed && afterListed {
			followers = append(followers, command)
		}
		afterListed, afterHeld = afterListed || isListed, afterHeld || isListed && held
	}
	return free, followers
}

func (w *Workspace) runAtOnce(ctx context.Context, commands, changed []string) ([]journal.Check, error) {
	w.Touch()
	checks := make([]journal.Check, len(commands))
	most := max(runtime.NumCPU(), w.run.Roster.Rules.MaxParallel) // as many as ran at once in the subtasks
	lanes := make(chan int, most)
	for lane := range most {
		lanes <- lane
	}
	group, ctx := errgroup.WithContext(ctx)
	for i, command := range commands {
		lane := <-lanes
		group.Go(func() error {
			defer func() { lanes <- lane }()
			result, err := w.shell(ctx, shellCommand{text: command, kind: gateKind, confined: true, changed: changed, lane: lane})
			checks[i] = result.Check
			return err
		})
	}
	return checks, group.Wait()
}

// wroteIgnored reports whether commands may have left ignored files in the checkout, which had these untracked paths.
func (w *Workspace) wroteIgnored(ctx context.Context, untracked []string) (bool, error) {
	for _, state := range w.readBuild().Setup {
		if len(state.Outputs) > 0 { // what happens inside those folders is not seen
			return true, nil
		}
	}
	now, err := w.tree.Untracked(ctx)
	return !slices.Equal(now, untracked), err
}

// explain marks a check that is green alone and was red beside the others, as one that passes at a retry is marked.
func (t together) explain(g Gates, check *journal.Check) error {
	red, was := t.red[check.Command]
	if !was || check.Colour != journal.Green {
		return nil
	}
	if check.Flaked = &red; g.Space.early { // gates that took turns would end the work ahead, and this mark with it
		return nil
	}
	return g.Space.pool.takeTurnsAfter(red)
}
