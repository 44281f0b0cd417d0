package cli

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"agent-team/internal/agent"
	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/channel"
	"agent-team/internal/cli/askcli"
	"agent-team/internal/cli/commands/members"
	"agent-team/internal/cli/commands/pipelines"
	"agent-team/internal/cli/commands/runs"
	"agent-team/internal/cli/commands/session"
	"agent-team/internal/cli/commands/squads"
	"agent-team/internal/cli/commands/start"
	"agent-team/internal/cli/commands/steer"
	"agent-team/internal/cli/doctor"
	"agent-team/internal/cli/lookup"
	"agent-team/internal/cli/show"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/history"
	"agent-team/internal/roster"
	"agent-team/internal/testkit/surface"
	"agent-team/internal/view/report"
	"agent-team/internal/workflow/publish"
)

// outputs is all that --json prints, under the name that the golden file gives it.
var outputs = []struct {
	name     string
	value    any
	commands string // "[]" before one that prints a list of them
}{
	{"status", report.Status{}, "run, resume, status, watch, stop, apply, undo, review, demo, tell, retry, accept, replan, []runs"},
	{"news", show.News{}, "next, reply, run, resume, review, retry, accept, replan, apply"},
	{"report", report.Report{}, "report"},
	{"empty-review", report.EmptyReview{}, "review"},
	{"diff", show.DiffResult{}, "diff"},
	{"reply", session.ReplyResult{}, "reply"},
	{"path", steer.PathResult{}, "path"},
	{"sweep", workspace.Sweep{}, "[]clean"},
	{"forgetting", runs.Forgetting{}, "[]clean --forget"},
	{"pr", publish.Result{}, "pr"},
	{"stats", history.Stats{}, "stats"},
	{"board", runs.BoardResult{}, "board"},
	{"init", start.InitResult{}, "init"},
	{"doctor", doctor.Report{}, "doctor"},
	{"trust", members.TrustView{}, "trust"},
	{"version", versionResult{}, "version"},
	{"schema", struct{}{}, "roster schema"},
	{"roster", members.RosterView{}, "roster show"},
	{"roster-check", members.RosterFindings{}, "roster check"},
	{"edit", roster.Edited{}, "roster add, roster remove, roster enable, roster disable, roster assign, squad new, squad remove, pipeline new, pipeline remove"},
	{"squad", squads.SquadView{}, "[]squad list, squad show"},
	{"explanation", squads.Explanation{}, "squad explain"},
	{"pipeline", pipelines.PipelineView{}, "[]pipeline list, pipeline show"},
	{"answer", backend.Result{}, "ask"},                            // a wrapper's too
	{"channel", channel.State{}, "ask --status, []ask --channels"}, // likewise
}

func TestSurface(t *testing.T) {
	surface.Hold(t, "commands.txt", slices.Concat(commandSurface(t), wrapperSurface(), jsonSurface()))
}

func commandSurface(t *testing.T) (lines []string) {
	prints := map[string]bool{}
	for _, output := range outputs {
		for name := range strings.SplitSeq(output.commands, ", ") {
			shape := output.name
			if lister, isList := strings.CutPrefix(name, "[]"); isList {
				name, shape = lister, "a list of "+shape
			}
			lines, prints[name] = append(lines, "team "+name+" --json prints "+shape), true
		}
	}
	for name := range commands() {
		if name == "engine" || name == "demo-member" { // only the same binary starts these
			continue
		}
		var help strings.Builder
		if err := newApp(lookup.Place{}, nil, &help, &help).execute(t.Context(), strings.Fields(name+" --help"), nil); err != nil {
			t.Fatal(err)
		}
		flags := flagSurface("team "+name, help.String())
		if slices.Contains(flags, "team "+name+" --json") && !prints[name] {
			t.Errorf("outputs does not say what team %s --json prints", name)
		}
		lines = append(lines, flags...)
	}
	return lines
}

func wrapperSurface() (lines []string) {
	for _, b := range agent.Builtins() {
		var help strings.Builder
		askcli.Main(b.Name()+"-ask", b, []string{"--help"}, nil, &help, &help)
		lines = append(lines, flagSurface(b.Name()+"-ask", help.String())...)
	}
	return lines
}

// flagSurface gives a short form a line of its own, so that a flag can gain one.
func flagSurface(program, help string) []string {
	_, flags, _ := strings.Cut(help, "\nFlags:\n")
	lines := []string{program}
	for _, m := range regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)( \S+)?`).FindAllStringSubmatch(flags, -1) {
		long, value := m[2], ""
		if strings.Contains(m[3], "[=") {
			value = " [VALUE]"
		} else if m[3] != "" {
			value = " VALUE"
		}
		if long == "--help" {
			continue
		}
		if lines = append(lines, program+" "+long+value); m[1] != "" {
			lines = append(lines, program+" "+m[1]+" is "+long)
		}
	}
	return lines
}

func jsonSurface() (lines []string) {
	for _, output := range outputs {
		lines = append(lines, surface.Keys(output.name, reflect.TypeOf(output.value))...)
	}
	return lines
}

// commands is every command that does something, by its name after "team".
func commands() map[string]*cobra.Command {
	all := map[string]*cobra.Command{}
	walk(new(app).root(), func(cmd *cobra.Command) {
		if !cmd.HasSubCommands() && cmd.Runnable() {
			all[strings.TrimPrefix(cmd.CommandPath(), "team ")] = cmd
		}
	})
	return all
}
