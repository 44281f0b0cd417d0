package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"agent-team/internal/confine"
	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/sanitize"
)

// fault is a reason for a failure that lies in the machine or the checkout, and that no executor could mend.
type fault struct {
	kind          faultKind
	cause, remedy string
	file          string // of missingFile
	certain       bool   // we saw it ourselves, and did not only read of it in the output
}

type faultKind int

const (
	fullDisk faultKind = iota
	missingFile
	portHeld
	noNetwork
	writeDenied
	notSetUp
)

// How programs word these faults.
var (
	fullDiskWords = regexp.MustCompile(`(?i)no space left on (the )?device|disk quota exceeded|database or disk is full`)
	portWords     = regexp.MustCompile(`(?i).*(address (is )?already in use|EADDRINUSE|port (\d+ )?(is )?already (allocated|in use)).*`)
	portNumber    = regexp.MustCompile(`(?i)(?::|port |', )(\d{2,5})\b`)
	networkWords  = regexp.MustCompile(`(?i).*(\bENOTFOUND\b|EAI_AGAIN|ENETUNREACH|network is unreachable|could(n't| not) resolve host|` +
		`failure in name resolution|name or service not known|no such host|UnknownHostException|\bdns error).*`)
)

// diagnose returns the fault that a failed command's output points at, or nil.
func (w *Workspace) diagnose(ctx context.Context, check journal.Check) (*fault, error) {
	output := w.pool.LogOf(check)
	if full := fullFolder(w.Dir, os.TempDir()); full != "" {
		return &fault{kind: fullDisk, cause: "the disk of " + full + " is full", remedy: "free some space, as team clean does", certain: true}, nil
	}
	if fullDiskWords.MatchString(output) {
		return &fault{kind: fullDisk, cause: "a disk was full", remedy: "free some space, as team clean does"}, nil
	}
	file, err := w.missingFile(ctx, check.Command, output)
	if err != nil || file != "" {
		return &fault{
			kind: missingFile, file: file, cause: "it needs " + file + ", which your checkout has and git ignores",
			remedy: fmt.Sprintf(`to give worktrees a copy, add %q to project.copy in .team/team.json, then: team trust`, file),
		}, err
	}
	if line := portWords.FindString(output); line != "" {
		return portFault(line), nil
	}
	if line := networkWords.FindString(output); line != "" {
		return &fault{kind: noNetwork, cause: "it cannot reach the network: " + excerpt(line), remedy: "connect, or install what it fetches"}, nil
	}
	if line := confine.Denial(output); line != "" && strings.Contains(output, confine.HintFor(line)) {
		cause, remedy := "it was denied a write: ", confine.HintFor(line)
		if remedy != confine.Hint {
			cause = "it could not start its own sandbox: "
		}
		return &fault{kind: writeDenied, cause: cause + excerpt(line), remedy: remedy}, nil
	}
	return nil, nil
}

func portFault(line string) *fault {
	f := &fault{
		kind: portHeld, cause: "another program holds its port: " + excerpt(line),
		remedy: "end that program, or have the tests listen on $TEAM_PORT",
	}
	for _, match := range portNumber.FindAllStringSubmatch(line, -1) {
		port, _ := strconv.Atoi(match[1]) // they are digits
		f.certain = f.certain || portIsHeld(port)
	}
	return f
}

func excerpt(line string) string { return strconv.Quote(sanitize.Line(line, 160)) }

// fullFolder returns the first of the folders whose disk has next to no room, or "".
func fullFolder(dirs ...string) string {
	const leastBytes, leastFiles = 1 << 20, 16
	for _, dir := range dirs {
		var disk unix.Statfs_t
		if unix.Statfs(dir, &disk) != nil || disk.Blocks == 0 {
			continue
		}
		if disk.Bavail*uint64(disk.Bsize) < leastBytes || disk.Files > 0 && disk.Ffree < leastFiles {
			return dir
		}
	}
	return ""
}

func (w *Workspace) stopFor(f *fault, check journal.Check) *engine.Halt {
	return engine.Halted(journal.Stopped, "%s, and the work is not to blame: %s", check, f.cause).
		Hint("its output is in %s", w.run.Path(check.Log)).Hint("%s", f.remedy)
}

// stopOnce is stopFor for a fault that was only read from the output, which can mislead.
// It returns nil when the run has stopped for the same before, and was resumed.
func (w *Workspace) stopOnce(f *fault, check journal.Check) error {
	if f.certain {
		return w.stopFor(f, check)
	}
	if w.pool.overruled(f, check) {
		return nil
	}
	if err := w.run.AppendOnce(journal.Event{Type: journal.Noted, Key: f.key(check)}); err != nil {
		return err
	}
	return w.stopFor(f, check).Hint("if that is not the cause, resume with no change, and it counts as a red gate")
}

func (f *fault) key(check journal.Check) string {
	return "fault/" + engine.Digest(check.Command, strconv.Itoa(int(f.kind)), f.file)
}

func (pool *Pool) overruled(f *fault, check journal.Check) bool {
	earlier, stopped := pool.run.Finished(f.key(check))
	return !f.certain && stopped && pool.run.Stale(earlier)
}

// excuse returns a *Halt when a failed check is the environment's fault, so that no executor is paid to mend it.
func (g gateRun) excuse(ctx context.Context, check journal.Check, tolerated bool) error {
	w := g.Space
	f, err := w.diagnose(ctx, check)
	if err != nil {
		return err
	}
	if f == nil {
		f = w.skippedSetup()
	}
	// A tolerated check costs no rework as it is, and the run still gets its result.
	if f == nil || tolerated && f.kind != fullDisk && f.kind != missingFile || w.pool.overruled(f, check) {
		return nil
	}
	if confirmed, err := g.confirm(ctx, f); err != nil || !confirmed {
		return err
	}
	return w.stopOnce(f, check)
}

// skippedSetup is the fault of a worktree that had to go without one of its setup commands, or nil.
func (w *Workspace) skippedSetup() *fault {
	for _, state := range w.readBuild().Setup {
		if state.Failed != nil {
			return &fault{
				kind: notSetUp, cause: fmt.Sprintf("%s, so what the work depends on may be missing", state.Failed),
				remedy: "see " + w.run.Path(state.Failed.Log) + ", and name a command that works as project.setup in team.json",
			}
		}
	}
	return nil
}

// confirm runs the command without the work, and reports whether that bears the fault out.
func (g gateRun) confirm(ctx context.Context, f *fault) (bool, error) {
	w, base := g.Space, g.base()
	if f.certain || f.kind == fullDisk || f.kind == notSetUp || base.Tree == g.Place.Files.Tree {
		return true, nil
	}
	before, err := g.on(ctx, Place{Files: base, Built: true}, true)
	if err != nil {
		return false, err
	}
	same, err := w.diagnose(ctx, before.Check)
	alike := same != nil && same.kind == f.kind && same.file == f.file
	if f.kind != missingFile {
		return alike && before.Colour != journal.Green, err
	}
	if w.has(f.file) { // the base makes the file, and the work no longer does
		return false, errors.Join(err, w.removeFile(f.file))
	}
	// A new test may be the first to need the file. But a base that misses it and passes shows that it is not needed.
	return !alike || before.Colour != journal.Green, err
}
