package workspace

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agent-team/internal/confine"
	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/lazy"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/store"
)

// Fault is a cause of failure that lies in the machine or in the user's own files, so that no executor could fix
// it.
type Fault struct {
	Kind          FaultKind
	Cause, Remedy string
	// Files lists the ignored files that a MissingFile fault is about. A folder's name ends in a slash.
	Files []string
	// File is the first of Files.
	File string
	// Certain says that the engine observed the fault directly, and did not only infer it from a command's output.
	Certain bool

	// subject tells this fault from others of its kind, such as by the name of a missing module.
	subject string
	// guessed says that nothing in the output names the files. The same guess for another command is then the same
	// fault.
	guessed bool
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
	// Withheld means that the output names a file or a variable that confinement hides from the command.
	Withheld
	// NoLogin means that the command could not log in to some service. The work may also be the cause of that.
	NoLogin
)

// SpoilsEveryResult reports whether this fault stops the run even if the base fails in the same way. Such failures
// would otherwise be excused as old ones, and the affected tests would check nothing.
func (f *Fault) SpoilsEveryResult() bool {
	return f.Kind == FullDisk || f.Kind == MissingFile || f.Kind == NotAllowed || f.Kind == Withheld
}

// These patterns match the messages that programs print for each kind of fault.
var (
	fullDiskWords = lazy.Regexp(`(?i)no space left on (the )?device|disk quota exceeded|database or disk is full`)
	portWords     = lazy.Regexp(`(?i).*(address (is )?already in use|EADDRINUSE|port (\d+ )?(is )?already (allocated|in use)).*`)
	portNumber    = lazy.Regexp(`(?i)(?::|port |', )(\d{2,5})\b`)
	networkWords  = lazy.Regexp(`(?i).*(\bENOTFOUND\b|EAI_AGAIN|ENETUNREACH|network is unreachable|could(n't| not) resolve host|` +
		`failure in name resolution|name or service not known|no such host|UnknownHostException|\bdns error).*`)
	direnvRefusal = lazy.Regexp(`direnv: error (.+) is blocked`)
	miseRefusal   = lazy.Regexp(`Config files? (?:in )?(.+) (?:are|is) not trusted`)
)

// diagnose returns the problem with the machine that a failed command's output suggests, or nil.
func (w *Workspace) diagnose(ctx context.Context, check journal.Check) (*Fault, error) {
	// Colour codes are removed, because they would keep the patterns from matching.
	log := sanitize.Text(w.pool.LogOf(check))
	output := cmp.Or(w.pool.withoutOldFailures(check), log)
	if full := store.FullFolder(w.Dir, os.TempDir()); full != "" {
		return &Fault{Kind: FullDisk, Cause: "the disk of " + full + " is full", Remedy: "free some space, as team clean does", Certain: true}, nil
	}
	if fullDiskWords.MatchString(output) {
		return &Fault{Kind: FullDisk, Cause: "a disk was full", Remedy: "free some space, as team clean does"}, nil
	}
	// Only the end of the log names the refused hosts, and not the test that asked for them.
	if fault := cmp.Or(w.refusal(output), w.refusedHost(ctx, log)); fault != nil {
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
	if fault := cmp.Or(accessFault(output, log), w.loginFault(output)); fault != nil || w.skippedSetup() != nil {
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

// withoutOldFailures returns the output of the new failures alone, if the command has old ones too, or else "". What
// an old failure prints does not explain a new one.
func (pool *Pool) withoutOldFailures(check journal.Check) string {
	if !check.Tests.HasOldAndNew() {
		return ""
	}
	return newFailures(pool.ReportOf(check), check, math.MaxInt)
}

// refusal returns a fault if the output says that direnv or mise does not trust a file in this worktree, or else
// nil.
func (w *Workspace) refusal(output string) *Fault {
	allow, match := "direnv allow", direnvRefusal.FindStringSubmatch(output)
	if match == nil {
		allow, match = "mise trust", miseRefusal.FindStringSubmatch(output)
	}
	if match == nil {
		return nil
	}
	// Only the end of the worktree's path is matched, since the tool may print its start as ~ or with links
	// resolved.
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

// accessFault returns a fault if the output says that a port was taken, the network was unreachable or a write was
// denied. Otherwise it returns nil. log is all that the command printed, and has confinement's hint if it was confined.
func accessFault(output, log string) *Fault {
	if line := portWords.FindString(output); line != "" {
		return portFault(line)
	}
	if line := networkWords.FindString(output); line != "" {
		return &Fault{
			Kind: NoNetwork, Cause: "it cannot reach the network: " + excerpt(line),
			Remedy: "connect, or install what it fetches",
		}
	}
	if line := confine.Denial(output); line != "" && strings.Contains(log, confine.HintFor(line)) {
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
		// Atoi cannot fail, because the pattern matches only a few digits.
		port, _ := strconv.Atoi(match[1])
		f.Certain = f.Certain || portIsHeld(port)
	}
	return f
}

func excerpt(line string) string { return strconv.Quote(sanitize.Line(line, 160)) }

// StopFor returns the Halt that stops the run for a fault of the machine. The failure uses up no rework.
func (pool *Pool) StopFor(f *Fault, check journal.Check) *engine.Halt {
	halt := engine.Halted(journal.Stopped, "%s, and the work is not to blame: %s", check, f.Cause)
	halt.ToCopy = slices.DeleteFunc(slices.Clone(f.Files), isBuilt)
	return halt.With(pool.log.OutputHint("its output", check.Log)).Hint("%s", f.Remedy)
}

// StopOnce is like StopFor, but an uncertain fault stops the run only once, since the output may have been misread.
// If the user has resumed and the same fault appears again, it returns nil, and the failure counts as a red gate.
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

// Overruled reports whether the run has stopped for the same uncertain fault before. By resuming, the user has said
// that it is fixed or was misread, so it does not stop the run again.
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

// skippedSetup returns a fault if one of the worktree's setup commands failed and was left out, or else nil.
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
