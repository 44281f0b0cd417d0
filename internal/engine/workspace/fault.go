package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"agent-team/internal/confine"
	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/store"
)

// Fault is a reason for a failure that lies in the machine or the checkout, and that no executor could mend.
type Fault struct {
	Kind          FaultKind
	Cause, Remedy string
	Files         []string // of MissingFile; a folder's name ends in a slash
	File          string   // the first of them
	Certain       bool     // we saw it ourselves, and did not only read of it in the output

	subject string // tells it from other faults of its kind, where File does not
	guessed bool   // nothing in the output points at it, so it is the same fault whichever command fails
}

// FaultKind tells faults apart.
type FaultKind int

// The kinds of fault.
const (
	FullDisk FaultKind = iota
	MissingFile
	PortHeld
	NoNetwork
	WriteDenied
	NotSetUp
	MissingModule // Python lacks a tool, or a package that the project requires
	NotAllowed    // direnv or mise refuses a file of the project
	Withheld      // it names a hidden file, or a variable that it was not given
	NoLogin       // it could not log in somewhere, which the work may have caused too
)

// SpoilsEveryResult reports whether a failure with this fault must not pass for one that the project had before.
func (f *Fault) SpoilsEveryResult() bool {
	return f.Kind == FullDisk || f.Kind == MissingFile || f.Kind == NotAllowed || f.Kind == Withheld
}

// How programs word these faults.
var (
	fullDiskWords = regexp.MustCompile(`(?i)no space left on (the )?device|disk quota exceeded|database or disk is full`)
	portWords     = regexp.MustCompile(`(?i).*(address (is )?already in use|EADDRINUSE|port (\d+ )?(is )?already (allocated|in use)).*`)
	portNumber    = regexp.MustCompile(`(?i)(?::|port |', )(\d{2,5})\b`)
	networkWords  = regexp.MustCompile(`(?i).*(\bENOTFOUND\b|EAI_AGAIN|ENETUNREACH|network is unreachable|could(n't| not) resolve host|` +
		`failure in name resolution|name or service not known|no such host|UnknownHostException|\bdns error).*`)
	direnvRefusal = regexp.MustCompile(`direnv: error (.+) is blocked`)
	miseRefusal   = regexp.MustCompile(`Config files? (?:in )?(.+) (?:are|is) not trusted`)
)

// diagnose returns the fault that a failed command's output points at, or nil.
func (w *Workspace) diagnose(ctx context.Context, check journal.Check) (*Fault, error) {
	output := sanitize.Text(w.pool.LogOf(check)) // colours would split its words
	if full := store.FullFolder(w.Dir, os.TempDir()); full != "" {
		return &Fault{Kind: FullDisk, Cause: "the disk of " + full + " is full", Remedy: "free some space, as team clean does", Certain: true}, nil
	}
	if fullDiskWords.MatchString(output) {
		return &Fault{Kind: FullDisk, Cause: "a disk was full", Remedy: "free some space, as team clean does"}, nil
	}
	if fault := cmp.Or(w.refusal(output), w.refusedHost(ctx, output)); fault != nil {
		return fault, nil
	}
	if fault, err := w.withheldFault(ctx, output); err != nil || fault != nil {
		return fault, err
	}
	ignored, err := w.newSearch(ctx, check, output)
	if err != nil {
		return nil, err
	}
	files, err := ignored.named()
	if err != nil {
		return nil, err
	}
	if len(files) > 0 {
		return missingFault("needs", files), nil
	}
	fault, err := w.missingModule(ctx, output)
	if err != nil || fault != nil {
		return fault, err
	}
	if fault := cmp.Or(accessFault(output), w.loginFault(output)); fault != nil || w.skippedSetup() != nil {
		return fault, nil
	}
	files, err = ignored.guessed()
	if err != nil || len(files) == 0 {
		return nil, err
	}
	fault = missingFault("may need", files)
	fault.guessed = true
	return fault, nil
}

// refusal is the fault of a command that direnv or mise would not serve in this worktree, or nil.
func (w *Workspace) refusal(output string) *Fault {
	allow, match := "direnv allow", direnvRefusal.FindStringSubmatch(output)
	if match == nil {
		allow, match = "mise trust", miseRefusal.FindStringSubmatch(output)
	}
	if match == nil {
		return nil
	}
	// The start of the path may be written as ~, or with its links followed.
	_, file, inside := strings.Cut(match[1], filepath.Join(filepath.Base(w.start.Worktrees), filepath.Base(w.Dir))+"/")
	if !inside {
		return nil
	}
	tool, _, _ := strings.Cut(allow, " ")
	return &Fault{
		Kind: NotAllowed, Cause: tool + " refuses " + file, subject: file,
		Remedy: fmt.Sprintf("worktrees may use it once your checkout may; there, run: %s %q", allow, file),
	}
}

// accessFault is the fault of a command that could not have a port, the network or a write, or nil.
func accessFault(output string) *Fault {
	if line := portWords.FindString(output); line != "" {
		return portFault(line)
	}
	if line := networkWords.FindString(output); line != "" {
		return &Fault{
			Kind: NoNetwork, Cause: "it cannot reach the network: " + excerpt(line),
			Remedy: "connect, or install what it fetches",
		}
	}
	if line := confine.Denial(output); line != "" && strings.Contains(output, confine.HintFor(line)) {
		cause, remedy := "it was denied a write: ", confine.HintFor(line)
		if remedy != confine.Hint {
			cause = "it could not start its own sandbox: "
		}
		return &Fault{Kind: WriteDenied, Cause: cause + excerpt(line), Remedy: remedy}
	}
	return nil
}

func portFault(line string) *Fault {
	f := &Fault{
		Kind: PortHeld, Cause: "another program holds its port: " + excerpt(line),
		Remedy: "end that program, or have the tests listen on $TEAM_PORT",
	}
	for _, match := range portNumber.FindAllStringSubmatch(line, -1) {
		port, _ := strconv.Atoi(match[1]) // they are digits
		f.Certain = f.Certain || portIsHeld(port)
	}
	return f
}

func excerpt(line string) string { return strconv.Quote(sanitize.Line(line, 160)) }

// StopFor ends the run for a fault, at no cost in rework.
func (pool *Pool) StopFor(f *Fault, check journal.Check) *engine.Halt {
	halt := engine.Halted(journal.Stopped, "%s, and the work is not to blame: %s", check, f.Cause)
	halt.ToCopy = slices.DeleteFunc(slices.Clone(f.Files), isBuilt)
	return halt.With(pool.log.OutputHint("its output", check.Log)).Hint("%s", f.Remedy)
}

// StopOnce is StopFor for a fault that may only have been read from the output, which can mislead.
// It returns nil when the user has overruled that reading.
func (pool *Pool) StopOnce(f *Fault, check journal.Check) error {
	switch {
	case f.Certain:
		return pool.StopFor(f, check)
	case pool.Overruled(f, check):
		return nil
	}
	halt := pool.StopFor(f, check).Hint("if that is not the cause, resume with no change, and it counts as a red gate")
	halt.Suspicions = []string{f.id(check)}
	return halt
}

// Overruled reports whether the run has stopped for the same uncertain fault before, and was resumed.
func (pool *Pool) Overruled(f *Fault, check journal.Check) bool {
	return !f.Certain && engine.Look(pool.log, func(s *runstate.State) bool { return s.StoppedOn(f.id(check)) })
}

func (f *Fault) id(check journal.Check) string {
	if f.guessed {
		return engine.Digest(f.Files...)
	}
	return engine.Digest(check.Command, strconv.Itoa(int(f.Kind)), f.File+f.subject)
}

// PortWasTaken reports whether a failed command's output says that its port was in use.
func (pool *Pool) PortWasTaken(check journal.Check) bool {
	return portWords.MatchString(pool.LogOf(check))
}

// skippedSetup is the fault of a worktree that had to go without one of its setup commands, or nil.
func (w *Workspace) skippedSetup() *Fault {
	for _, state := range w.readBuild().Setup {
		if state.Failed != nil {
			return &Fault{
				Kind: NotSetUp, Cause: fmt.Sprintf("%s, so what the work depends on may be missing", state.Failed),
				Remedy: "see " + w.log.Path(state.Failed.Log) + ", and name a command that works as project.setup in team.json",
			}
		}
	}
	return nil
}
