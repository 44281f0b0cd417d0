package start

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"agent-team/internal/agent"
	"agent-team/internal/cli/doctor"
	"agent-team/internal/cli/install"
	"agent-team/internal/cli/rosters"
	"agent-team/internal/cli/usage"
	"agent-team/internal/fail"
	"agent-team/internal/roster"
)

func (g Group) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "check this machine and the members, and say how to fix what is wrong",
		Long: `Checks git, PATH, the skill and its permissions, the roster, and each member's CLI, version
and login. No model is called. Exits 0 when a run can start and nothing enabled is broken, else 1.

--probe instead makes a few small calls to one member, which cost what its calls cost. They check
a reply, an attachment, memory on a channel, that a consult cannot write and that a worker can.`,
	}
	flags := cmd.Flags()
	member := flags.String("probe", "", "check with real calls that `MEMBER` keeps the wrapper interface")
	asJSON := usage.JSONFlag(flags)
	cmd.RunE = usage.WithContext(func(ctx context.Context, _ []string) (err error) {
		show := g.printFinding
		if *asJSON {
			show = func(doctor.Finding) {}
		}
		var report doctor.Report
		if flags.Changed("probe") {
			report, err = g.probe(ctx, *member, show)
		} else {
			report, err = g.examine(ctx, show)
		}
		if err == nil && *asJSON {
			err = g.IO.PrintJSON(report)
		}
		if err == nil && !report.OK {
			return fail.Exit(fail.Failed)
		}
		return err
	})
	return cmd
}

func (g Group) examine(ctx context.Context, show func(doctor.Finding)) (_ doctor.Report, err error) {
	machine := doctor.Machine{Dir: g.Place.Dir, Env: g.Place.Env}
	machine.Self, err = os.Executable()
	if err != nil {
		return doctor.Report{}, err
	}
	machine.Places, err = install.Locate(g.Place.Home, g.Place.State, g.Place.Env)
	if err != nil {
		return doctor.Report{}, err
	}
	machine.Roster, machine.RosterErr = g.Rosters.Load(ctx)
	report := doctor.Examine(ctx, machine)
	if ctx.Err() != nil {
		return report, ctx.Err()
	}
	for _, f := range report.Findings {
		show(f)
	}
	return report, nil
}

// probe takes a disabled member too: it sees none of the user's code, so it can be tried before it is enabled.
func (g Group) probe(ctx context.Context, name string, show func(doctor.Finding)) (doctor.Report, error) {
	r, err := g.Rosters.Load(ctx)
	if err != nil {
		return doctor.Report{}, err
	}
	member, ok := r.Member(name)
	if !ok {
		choices := fail.Choices(name, rosters.MemberNames(r))
		return doctor.Report{}, fail.Usage("no member is called %q: %s", name, choices)
	}
	if member.Backend() == roster.SessionBackend {
		return doctor.Report{}, fail.Usage("%s is the agent session that hosts a run, and has no command to probe",
			name)
	}
	g.IO.Say("making up to %d real calls to %s in a scratch folder; they cost what its calls cost",
		doctor.Calls(member), name)
	return doctor.Probe(ctx, member, agent.InProject(g.Place.Env, g.Place.Dir), show)
}

func (g Group) printFinding(f doctor.Finding) {
	const row = "%-8s %-12s %s\n"
	text := f.Text
	if len(f.Members) > 0 {
		text = strings.Join(f.Members, ", ") + ": " + text
	}
	first, rest, _ := strings.Cut(text, "\n")
	g.IO.Print(row, f.Status, f.Check, first)
	for line := range strings.Lines(rest) {
		g.IO.Print(row, "", "", strings.TrimSuffix(line, "\n"))
	}
	for _, fix := range f.Fixes {
		g.IO.Print(row, "", "", "-> "+fix)
	}
}
