package backend

import (
	"encoding/json"
	"os"
	"path/filepath"

	"agent-team/internal/proc"
	"agent-team/internal/project/guidance"
)

// The variables that carry an Owner. They also reach a wrapper that an external member starts.
const (
	checkoutVariable = "AGENT_TEAM_CHECKOUT"
	keptVariable     = "AGENT_TEAM_KEPT"
)

// Owner is the project as its owner has it. A call in a run takes settings and instructions from here, and not from
// its directory, where the work could have changed them. It is zero for a call that is made in the checkout itself.
type Owner struct {
	Checkout string
	Kept     string // optional; a folder of the run's, with what is used in place of the checkout's files
}

// OwnerOf reads what In has set.
func OwnerOf(env []string) Owner {
	return Owner{proc.Getenv(env, checkoutVariable), proc.Getenv(env, keptVariable)}
}

// In returns env with the owner in it.
func (o Owner) In(env []string) []string {
	return proc.Setenv(env, checkoutVariable+"="+o.Checkout, keptVariable+"="+o.Kept)
}

// Instructions is the folder that has the project's instruction files as they were before the work, or "".
func (o Owner) Instructions() string {
	if o.Kept == "" {
		return ""
	}
	return filepath.Join(o.Kept, "instructions")
}

// KeptSettings is where a settings file is put to take the place of the checkout's.
func (o Owner) KeptSettings(name string) string { return filepath.Join(o.Kept, "settings", name) }

// Versions is the file that has the guidance.Versions of the project as it was before the work.
func (o Owner) Versions() string { return filepath.Join(o.Kept, "versions.json") }

// Settings is the path of one of guidance.Settings, or "" when there is no checkout.
func (o Owner) Settings(name string) string {
	if _, err := os.Stat(o.KeptSettings(name)); o.Kept != "" && err == nil {
		return o.KeptSettings(name)
	}
	if o.Checkout == "" {
		return ""
	}
	return filepath.Join(o.Checkout, name)
}

// Instructions is how a CLI's instruction files in the call's directory stand against the owner's.
type Instructions struct {
	Owners  string // the text of all the owner's
	Missing string // the text of those that the directory lacks, as it does when git ignores them
	Altered string // the name of one that the directory has, and the owner has not or has otherwise; "" when there is none
}

// Instructions compares the named files, with their imports if the CLI has those. It is zero outside a run.
func (r Request) Instructions(imports bool, names ...string) (found Instructions) {
	root := OwnerOf(r.Env).Instructions()
	if root == "" {
		return found
	}
	read := func(root, name string) (text string, there bool) {
		reader := guidance.Reader{NoImports: !imports}
		there = reader.Project(root, name)
		return reader.Text(), there || reader.LinksOut
	}
	for _, name := range names {
		owners, _ := read(root, name)
		found.Owners += owners
		if here, there := read(r.Dir, name); !there {
			found.Missing += owners
		} else if here != owners {
			found.Altered = name
		}
	}
	return found
}

// Altered names one of the sources that the work has added, changed or removed. It is "" outside a run.
func (r Request) Altered(sources guidance.Sources) string {
	owner := OwnerOf(r.Env)
	if owner.Kept == "" {
		return ""
	}
	// Without the owner's versions, every source counts as altered.
	var versions guidance.Versions
	text, _ := os.ReadFile(owner.Versions())
	_ = json.Unmarshal(text, &versions)
	return versions.Altered(r.Dir, sources)
}

// CannotJudge is the refusal of a consult whose CLI cannot be kept from obeying a file that the work has changed.
func CannotJudge(cli, altered string) *Error {
	return Errorf(Refused, "the work changes %s, which %s would take for its own instructions", altered, cli).
		WithHint("name a member on Claude Code or Codex for this seat too")
}

// WithInstructions puts instructions that the CLI will not load by itself before the prompt.
func (r Request) WithInstructions(text string) Request {
	if text != "" {
		r.Prompt = text + "The request:\n\n" + r.Prompt
	}
	return r
}
