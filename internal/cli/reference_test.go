package cli

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/tidwall/gjson"

	"agent-team/internal/cli/launch"
	"agent-team/internal/cli/lookup"
	"agent-team/internal/roster"
	"agent-team/internal/testkit"
)

var writeReference = flag.Bool("write-reference", false, "write docs/reference.md afresh")

func TestReferenceIsCurrent(t *testing.T) {
	var page reference
	page.line("# Reference\n")
	page.line("<!-- Generated: go test ./internal/cli -run TestReferenceIsCurrent -write-reference -->\n")
	page.commands()
	page.wrappers()
	page.rosterKeys(t)
	page.jsonKeys(t)
	path := filepath.Join(testkit.Root(), "docs", "reference.md")
	if *writeReference {
		testkit.WriteFile(t, path, page.String())
	}
	if saved, _ := os.ReadFile(path); string(saved) != page.String() {
		t.Error("docs/reference.md is out of date; run: go test ./internal/cli -run TestReferenceIsCurrent -write-reference")
	}
}

type reference struct{ strings.Builder }

func (r *reference) line(format string, args ...any) { fmt.Fprintf(r, format+"\n", args...) }

func (r *reference) commands() {
	engine := &cobra.Command{}
	new(launch.Options).AddFlags(engine)
	r.line("## Commands\n")
	r.line("`RUN` is a run's id, a unique beginning or end of one, or `latest`, which is also the default.")
	r.line("Exit codes: 0 done, 1 failed, 2 wrong call or bad roster, 3 needs a person, 130 interrupted.\n")
	r.line("A command marked † starts or continues a run, and takes these too. Nearly every other takes `--json`.\n")
	r.flags(engine.Flags(), "", nil)
	r.line("\nA command that edits `team.json` changes your own, or with `--project` this project's `.team/team.json`.")
	root := newApp(lookup.Place{}, nil, nil, nil).root()
	for _, group := range root.Groups() {
		r.line("\n### %s\n", group.Title)
		for _, top := range root.Commands() {
			walk(top, func(cmd *cobra.Command) {
				if top.GroupID != group.ID || cmd.HasSubCommands() {
					return
				}
				mark, shared := "", engine.Flags()
				if cmd.Flag("detach") != nil {
					mark = " †"
				} else {
					shared = nil
				}
				r.line("- `%s`%s: %s", cmd.UseLine(), mark, cmd.Short)
				r.flags(cmd.Flags(), "  ", shared)
			})
		}
	}
}

func (r *reference) flags(flags *pflag.FlagSet, indent string, shared *pflag.FlagSet) {
	flags.VisitAll(func(f *pflag.Flag) {
		isCommon := f.Name == "json" && indent != "" || f.Name == "project" || f.Name == "help"
		if f.Hidden || isCommon || shared != nil && shared.Lookup(f.Name) != nil {
			return
		}
		value, help := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		r.line("%s- `%s`: %s", indent, name, help)
	})
}

func (r *reference) wrappers() {
	r.line("\n## Wrappers\n")
	r.line("`claude-ask`, `codex-ask`, `gemini-ask`, `grok-ask` and `acp-ask` take a prompt and the flags of `team ask`.")
	r.line("Each one's `--help` has what it adds, and its environment variables.")
}

func (r *reference) rosterKeys(t *testing.T) {
	bundled, err := os.ReadFile(filepath.Join(testkit.Root(), "roster", "team.json"))
	if err != nil {
		t.Fatal(err)
	}
	schema := gjson.ParseBytes(roster.Schema())
	var describe func(object gjson.Result, path, indent string)
	describe = func(object gjson.Result, path, indent string) {
		for _, inner := range []string{"items", "additionalProperties"} {
			if object.Get(inner).IsObject() {
				describe(object.Get(inner), path+"*.", indent)
			}
		}
		for key, value := range object.Get("properties").ForEach {
			text := value.Get("description").Str
			if choices := value.Get("enum"); choices.Exists() {
				text += " `" + choices.Get("@ugly").Raw + "`"
			}
			if byDefault := gjson.GetBytes(bundled, path+key.Str); path == "rules." && byDefault.Exists() {
				text += " Default: `" + byDefault.Raw + "`."
			}
			r.line("%s- `%s`: %s", indent, key.Str, strings.TrimSpace(text))
			describe(value, path+key.Str+".", indent+"  ")
		}
	}
	r.line("\n## Keys of team.json\n")
	describe(schema, "", "")
}
