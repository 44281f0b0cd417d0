package cli

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/doctor"
	"agent-team/internal/cli/install"
	"agent-team/internal/fail"
	"agent-team/internal/roster"
)

func (a *app) doctorCommand() *cobra.Command {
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
	asJSON := jsonFlag(flags)
	cmd.RunE = withContext(func(ctx context.Context, _ []string) (err error) {
		show := a.printFinding
		if *asJSON {
			show = func(doctor.Finding) {}
		}
		var report doctor.Report
		if flags.Changed("probe") {
			report, err = a.probe(ctx, *member, show)
		} else {
			report, err = a.examine(ctx, show)
		}
		if err == nil && *asJSON {
			err = a.printJSON(report)
		}
		if err == nil && !report.OK {
			return fail.Exit(fail.Failed)
		}
		return err
	})
	return cmd
}

func (a *app) examine(ctx context.Context, show func(doctor.Finding)) (_ doctor.Report, err error) {
	machine := doctor.Machine{Dir: a.dir, Env: a.env}
	if machine.Self, err = os.Executable(); err != nil {
		return doctor.Report{}, err
	}
	if machine.Places, err = install.Locate(a.home, a.state, a.env); err != nil {
		return doctor.Report{}, err
	}
	machine.Roster, machine.RosterErr = a.roster(ctx)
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
func (a *app) probe(ctx context.Context, name string, show func(doctor.Finding)) (doctor.Report, error) {
	r, err := a.roster(ctx)
	if err != nil {
		return doctor.Report{}, err
	}
	member, ok := r.Member(name)
	if !ok {
		return doctor.Report{}, fail.Usage("no member is called %q: %s", name, fail.Choices(name, memberNames(r)))
	}
	if member.Backend() == roster.SessionBackend {
		return doctor.Report{}, fail.Usage("%s is the agent session that hosts a run, and has no command to probe", name)
	}
	a.say("making up to %d real calls to %s in a scratch folder; they cost what its calls cost", doctor.Calls(member), name)
	return doctor.Probe(ctx, member, a.env, show)
}

func (a *app) printFinding(f doctor.Finding) {
	const row = "%-8s %-12s %s\n"
	text := f.Text
	if len(f.Members) > 0 {
		text = strings.Join(f.Members, ", ") + ": " + text
	}
	first, rest, _ := strings.Cut(text, "\n")
	a.print(row, f.Status, f.Check, first)
	for line := range strings.Lines(rest) {
		a.print(row, "", "", strings.TrimSuffix(line, "\n"))
	}
	for _, fix := range f.Fixes {
		a.print(row, "", "", "-> "+fix)
	}
}
