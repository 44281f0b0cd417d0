package backend

import (
	"cmp"
	"context"
	"strings"
	"unicode/utf8"

	"agent-team/internal/confine"
	"agent-team/internal/proc"
)

// CLI is the Builtin for any agent that takes a prompt on stdin and prints one event a line.
// It finds the program, runs it under supervision and classes what all agents share;
// a vendor's package supplies the arguments, the event reader and its own error classes.
type CLI struct {
	Program string // the backend's name, and the command on PATH
	BinVar  string // the variable that names another command
	Install string // the hint for when the program is missing
	Chars   int    // optional; the most characters that the program takes in a prompt

	// Keeps lists what the program must write when it is confined: see Stateful.
	Keeps func(env []string) []confine.Place
	// Sandbox is for a program that has one of its own. It returns the policy to use in place of the request's.
	Sandbox func(req Request) *confine.Policy
	// Shelter is optional. It returns a policy that is enforced where that sandbox cannot start, or why there is none.
	Shelter func(req Request) (*confine.Policy, *Error)
	// Needs is optional, and says what the program must have of the owner's secrets: see Stateful.
	Needs func(req Request) Access
	// Renews is for a program that cannot renew its login while it is confined.
	Renews func(req Request, program string) Renewal
	// OwnersHosts is optional: see HostLimiter.
	OwnersHosts func(req Request) (hosts []string, limited bool)

	// Reaches says what the program must reach under a list of hosts: see Served.
	Reaches func(req Request) Service

	// Launch says how to make the call.
	Launch func(req Request) Launch
	// Notes is optional: see the function of that name.
	Notes func(req Request) []Note
	// LoginArgs ask the program for its login, without a model call. With none, it is not started.
	LoginArgs []string
	// LoginOnStderr says that the answer is there, and not on stdout.
	LoginOnStderr bool
	// Login reads the answer. It returns an error only when it is sure that a call would fail.
	Login func(stdout string, env []string) error
}

// Name implements Backend.
func (c CLI) Name() string { return c.Program }

// MaxChars is the limit that the function of that name reports.
func (c CLI) MaxChars() int { return c.Chars }

// State implements Stateful.
func (c CLI) State(env []string) []confine.Place {
	if c.Keeps == nil {
		return nil
	}
	return c.Keeps(env)
}

// Access implements Stateful.
func (c CLI) Access(req Request) Access {
	if c.Needs == nil {
		return Access{}
	}
	return c.Needs(req)
}

// HostLimits implements HostLimiter.
func (c CLI) HostLimits(req Request) (hosts []string, limited bool) {
	if c.OwnersHosts == nil {
		return nil, false
	}
	return c.OwnersHosts(req)
}

// KeepLogin renews the program's login outside the request's confinement, until stop is called.
func (c CLI) KeepLogin(req Request) (stop func()) {
	if c.Renews == nil || !req.Confine.Enforced() {
		return func() {}
	}
	program, err := c.Locate(req.OwnEnv())
	if err != nil {
		return func() {}
	}
	return c.Renews(req, program).During(req)
}

// withSecrets gives the program what it needs of the owner's secrets, and keeps its commands from that.
// The function that removes the shield is returned beside an error too.
func (c CLI) withSecrets(req Request, program string) (given Request, remove func(), err error) {
	if req.Confine == nil || !req.Confine.KeepsSecrets {
		return req, func() {}, nil
	}
	access := c.Access(req)
	access.Files = append(access.Files, program)
	req = req.WithAccess(access)
	if c.Sandbox != nil { // it takes the shield as settings, and needs no script
		return req, func() {}, nil
	}
	return req.RaiseShield()
}

// sheltered returns the request under the policy of Shelter.
func (c CLI) sheltered(req Request) (Request, error) {
	if c.Shelter == nil {
		return req, nil
	}
	policy, failure := c.Shelter(req)
	if failure != nil {
		return req, failure
	}
	req.Confine = policy
	return req, nil
}

// Ask implements Backend.
func (c CLI) Ask(ctx context.Context, req Request) (Reply, error) {
	unsent := Reply{Session: req.Session}
	if c.Sandbox != nil {
		req.Confine = c.Sandbox(req)
	}
	if c.Sandbox != nil || req.Confine.Enforced() {
		req.Env = confine.ToolEnv(req.Env, req.Dir) // before Launch, which passes some variables on by itself
	}
	if err := req.Validate(MaxPrompt); err != nil {
		return unsent, err
	}
	if n := utf8.RuneCountInString(req.Prompt); c.Chars > 0 && n > c.Chars {
		return unsent, Errorf(Refused, "the prompt is %d characters, and the limit of %s is %d", n, c.Program, c.Chars)
	}
	program, err := c.Locate(req.Env)
	if err != nil {
		return unsent, err
	}
	req, err = c.sheltered(req)
	if err != nil {
		return unsent, err
	}
	req = req.WithState(c).WithinOwnersHosts(c).WithService(c)
	defer c.KeepLogin(req)()
	req, removeShield, err := c.withSecrets(req.Located(), program)
	defer removeShield()
	if err != nil {
		return unsent, Errorf(Failed, "prepare the call to %s: %v", c.Program, err)
	}
	launch := c.Launch(req)
	if launch.After != nil {
		defer launch.After()
	}
	if launch.Err != nil {
		return unsent, launch.Err
	}
	fileArgs, remove, err := launch.prepare(&req)
	defer remove()
	if err != nil {
		return unsent, Errorf(Failed, "prepare the call to %s: %v", c.Program, err)
	}

	running, end := context.WithCancel(ctx)
	defer end()
	events := newStream(req, launch.Reader, end)
	events.begin(launch.Session)
	stderr := watchedTail{Tail: proc.Tail{Limit: MaxStderr}, giveUp: launch.GiveUp, end: end}
	command := req.Command(append(append([]string{program}, launch.Args...), fileArgs...))
	command.Env = proc.Setenv(command.Env, launch.Env...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(launch.Stdin), events, &stderr
	exit, err := runSpooled(running, command, maxSpool)
	progress := events.finish()

	failure := launch.Reader.End(stderr.String())
	answered := progress.Settled && failure == nil
	cutShort := exit.TimedOut || err != nil && running.Err() != nil
	lingered := cutShort && !exit.TimedOut && ctx.Err() == nil
	switch ended := Ended(ctx, c.Program, req, exit, err); {
	case answered && cutShort: // it had only its exit left to do
	case ended != nil && !lingered:
		return progress.Reply, ended
	case failure != nil:
		return progress.Reply, launch.classify(failure, exit.Code, cutShort)
	case exit.Code != progress.WantExit || !answered:
		if outdated := rejectedFlag(c.Program, stderr.String()); outdated != nil && !events.spoke {
			return progress.Reply, outdated
		}
		failure = Exited(Failed, c.Program, exit.Code, cmp.Or(strings.TrimSpace(stderr.String()), events.problem()))
		return progress.Reply, launch.classify(failure, exit.Code, cutShort)
	}
	return progress.Reply, CheckReply(c.Program, progress.Text)
}

// Check implements Backend.
func (c CLI) Check(ctx context.Context, env []string) error {
	program, err := c.Locate(env)
	if err != nil {
		return err
	}
	req := Query(env)
	if _, err := c.sheltered(req); err != nil {
		return err
	}
	if c.LoginArgs == nil {
		return c.Login("", env)
	}
	stdout := proc.Tail{Limit: MaxStderr}
	command := req.Command(append([]string{program}, c.LoginArgs...))
	if c.LoginOnStderr {
		command.Stderr = &stdout
	} else {
		command.Stdout = &stdout
	}
	exit, err := command.Run(ctx)
	if ended := Ended(ctx, c.Program, req, exit, err); ended != nil {
		if ended.Class == NotInstalled || ended.Class == Interrupted {
			return ended
		}
		return nil // no answer is no proof, and the first call will tell
	}
	return c.Login(stdout.String(), env)
}

// Locate implements Builtin.
func (c CLI) Locate(env []string) (string, error) {
	chosen := proc.Getenv(env, c.BinVar)
	program, err := proc.Find(cmp.Or(chosen, c.Program), "", env)
	switch {
	case err == nil:
		return program, nil
	case chosen != "":
		return "", Errorf(NotInstalled, "%s is %q, which is not a program", c.BinVar, chosen).WithHint("correct or unset %s", c.BinVar)
	default:
		return "", Errorf(NotInstalled, "%s is not installed, or not on PATH", c.Program).WithHint("%s", c.Install)
	}
}
