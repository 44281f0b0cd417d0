package backend

// Topic is what a Note is about.
type Topic string

// The topics.
const (
	Billing Topic = "billing" // a key hides a login
	Sandbox Topic = "sandbox" // the CLI's own sandbox meets our confinement
)

// Note is something in the way a CLI is set up that would surprise its owner, and that stops no call.
type Note struct {
	Topic     Topic
	Text, Fix string
}

// Notes says what the owner should know before b makes calls like req. It calls no model.
func Notes(b Backend, req Request) []Note {
	if cli, ok := b.(CLI); ok && cli.Notes != nil {
		return cli.Notes(req)
	}
	return nil
}

// KeyHidesLogin is the note for calls that are paid by use, although a plan is logged in.
func KeyHidesLogin(account, plan, fix string) Note {
	return Note{Billing, "billed to " + account + ", and not to your " + plan, "to use the " + plan + ": " + fix}
}

// UnsetFix is the way to keep a variable of the environment from a member.
func UnsetFix(variable string) string {
	return "unset " + variable + `, or give the member "invoke": {"env": {"` + variable + `": null}} in team.json`
}

// LimitsKept ends the SandboxOff of a CLI whose limits can be read from its settings.
const LimitsKept = "team enforces its limits on the network, and on reading outside the worker's directory"

// SandboxOff is the note for a CLI's own sandbox, which cannot start inside our confinement.
func SandboxOff(cli, lost string) Note {
	return Note{
		Sandbox, cli + "'s own sandbox is turned off while team confines it, so " + lost,
		`to keep that sandbox in place of ours, set rules.confine to "off" in team.json, and leave out --confine`,
	}
}
