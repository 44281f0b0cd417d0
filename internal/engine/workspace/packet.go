package workspace

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
	"agent-team/internal/render"
	"agent-team/internal/sanitize"
	"agent-team/internal/skill"
)

const (
	// inlineRoom is how much material one brief may quote: about 80,000 tokens.
	inlineRoom = 320 << 10
	// partSize is the largest file into which a long text is split for a member, so that an agent can read each in
	// one go.
	partSize = 48 << 10
	// outputTail is how much of a gate's output a brief quotes.
	outputTail = 6 << 10
)

// Brief is a prompt, and the files that go into the worktree's .team/run/ with it.
type Brief struct {
	Text  string
	Files map[string]string
}

// Packet gathers the material of one brief. What does not fit in the prompt is given to the member as files, so
// that nothing is cut silently.
type Packet struct {
	log   *engine.Journal
	start *journal.Start
	world engine.World
	dir   string
	files map[string]string
	used  int
	err   error
}

// Packet starts a brief for a member that works here.
func (w *Workspace) Packet() *Packet {
	return &Packet{
		log: w.log, start: w.start, world: w.world,
		dir: w.Dir, files: map[string]string{}}
}

// Must returns text, and keeps err for Brief to return.
func (p *Packet) Must(text string, err error) string {
	if p.err == nil {
		p.err = err
	}
	return text
}

// File adds a file with this text to the brief, and returns the absolute path at which the member will find it.
func (p *Packet) File(name, text string) string {
	p.files[name] = text
	return filepath.Join(p.dir, handFolder, name)
}

// Quote returns text in a Markdown code block. If the brief has no room left for it, it adds the text as files, and
// returns a note that names them.
func (p *Packet) Quote(name, language, text string) string {
	if p.used+len(text) <= inlineRoom {
		p.used += len(text)
		return render.Fence(language, text)
	}
	var paths []string
	for rest := text; rest != ""; {
		end := min(partSize, len(rest))
		if cut := strings.LastIndexByte(rest[:end], '\n'); end < len(rest) && cut > 0 {
			end = cut + 1
		}
		paths = append(paths, p.File(fmt.Sprintf("%s.part%d", name, len(paths)+1), rest[:end]))
		rest = rest[end:]
	}
	return p.Must(render.Text("too-large", paths))
}

// Skills returns the text of the named skills. One that is missing is a warning.
func (p *Packet) Skills(names []string) (texts []string) {
	for _, name := range names {
		text, err := skill.Find(name, p.start.Project, proc.Getenv(p.world.Env, "HOME"))
		if err != nil {
			p.Must("", p.log.Say(journal.Warned, "", "%v", err))
			continue
		}
		texts = append(texts, p.Quote("skill-"+name, "markdown", text))
	}
	return texts
}

// GateOutput is one gate command as a brief shows it.
type GateOutput struct {
	journal.Check
	// Output is a Markdown code block with the command's new test failures, or else with the end of its output.
	Output string
	// Whole is the path of a file with the complete output. It is "" unless Output shows only a part.
	Whole string
}

// Gate returns the gate's commands with the end of their output.
func (p *Packet) Gate(gate *journal.Gate) []GateOutput {
	if gate == nil {
		return nil
	}
	outputs := make([]GateOutput, len(gate.Checks))
	for i, check := range gate.Checks {
		data, err := os.ReadFile(p.log.Path(check.Log))
		if err != nil {
			// A lost log must not stop the run. The journal still says whether the command passed.
			data = []byte(err.Error())
		}
		data = []byte(withoutCheckout(p.start.Worktrees, string(data)))
		outputs[i] = GateOutput{Check: check}
		failures := withoutCheckout(p.start.Worktrees, newFailures(readReport(p.log.Dir, check), check, outputTail))
		switch {
		case check.Colour == journal.Green && check.Tests != nil && !check.Tests.TestedNothing():
			// The brief gives the numbers of tests that passed and failed, which is all that a green command needs.
			data = nil
		case failures != "":
			outputs[i].Whole = p.File(filepath.Base(check.Log), string(data))
			data = []byte(failures)
		case len(data) > outputTail:
			outputs[i].Whole = p.File(filepath.Base(check.Log), string(data))
			data = data[len(data)-outputTail:]
		}
		if len(data) > 0 {
			outputs[i].Output = render.Fence("text", sanitize.Text(string(data)))
		}
	}
	return outputs
}

// Probes returns the output of each command with which the engine found something suspect in the work's tests.
func (p *Packet) Probes(flags []journal.Flag) []GateOutput {
	probes := &journal.Gate{}
	for _, f := range flags {
		if f.Check != nil {
			probes.Checks = append(probes.Checks, *f.Check)
		}
	}
	return p.Gate(probes)
}

// Brief fills the template, and returns it with the files gathered so far.
func (p *Packet) Brief(template string, data any) (Brief, error) {
	text := p.Must(render.Text(template, data))
	return Brief{Text: text, Files: p.files}, p.err
}

// handFolder holds a call's documents inside a worktree. It is never part of a snapshot.
const handFolder = ".team/run"

// HandPath returns the path of one of a Brief's files, relative to the member's worktree.
func HandPath(name string) string { return path.Join(handFolder, name) }

// Hand writes a brief's files into the worktree. A member may have left links there, so nothing is written through
// one.
func (w *Workspace) Hand(files map[string]string) error {
	if len(files) == 0 {
		return nil
	}
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if info, err := root.Lstat(filepath.Dir(handFolder)); err == nil && !info.IsDir() {
		return fmt.Errorf("%s in %s is not a folder, and a run needs it to be one", filepath.Dir(handFolder), w.Dir)
	}
	if info, err := root.Lstat(handFolder); err == nil && !info.IsDir() {
		if err := root.Remove(handFolder); err != nil {
			return err
		}
	}
	write := func(name, text string) error {
		name = HandPath(name)
		if err := root.RemoveAll(name); err != nil {
			return err
		}
		return errors.Join(root.MkdirAll(filepath.Dir(name), 0o700), root.WriteFile(name, []byte(text), 0o600))
	}
	// This .gitignore hides the folder from a member's git status. To git its pattern is the same as "*". A plain
	// "*" would make Gemini CLI refuse to read the files, but Gemini CLI does not understand character classes.
	err = write(".gitignore", "[![:cntrl:]]*\n")
	for name, text := range files {
		err = errors.Join(err, write(name, w.log.Secrets.Mask(text)))
	}
	return err
}
