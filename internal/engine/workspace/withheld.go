package workspace

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"agent-team/internal/confine"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
)

const passEnvRemedy = "to let a variable through, add its name to rules.pass_env in team.json"

// withheldFault returns a fault if the output names a file or a variable that confinement hides from the command.
// Otherwise it returns nil.
func (w *Workspace) withheldFault(ctx context.Context, output string) (*Fault, error) {
	terms, err := w.pool.TermsFor(ctx, Party{Job: w.job, Dir: w.Dir})
	if err != nil {
		return nil, err
	}
	if path := terms.unreadableIn(output); path != "" {
		return &Fault{Kind: Withheld, Cause: "it may not read " + path, Remedy: confine.ReadHint, subject: path}, nil
	}
	names := slices.DeleteFunc(terms.Policy.Withheld(terms.Env), func(name string) bool {
		return !regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`).MatchString(output)
	})
	if len(names) == 0 {
		return nil, nil
	}
	list := strings.Join(names, ", ")
	return &Fault{Kind: Withheld, Cause: "it was not given " + list, Remedy: passEnvRemedy, subject: list}, nil
}

// loginWords matches the login errors of ssh, git, gh, Docker and cloud libraries. Looser words such as
// "unauthorized" would match the names of many tests.
var loginWords = regexp.MustCompile(`(?i)permission denied \(publickey|could not read Username for|please run: +gh auth login|` +
	`no basic auth credentials|unable to locate credentials|could not (find|load) (the )?default credentials`)

// loginFault returns a fault if the output says that a login failed while the user's credentials are hidden, or
// else nil.
func (w *Workspace) loginFault(output string) *Fault {
	policy := w.pool.Policy()
	line := loginWords.FindString(output)
	if line == "" || !policy.KeepsSecrets {
		return nil
	}
	fault := &Fault{
		Kind: NoLogin, Cause: "it said " + excerpt(line) + ", and your logins are hidden from it", Remedy: confine.ReadHint,
	}
	if names := policy.Withheld(w.pool.world.Env); len(names) > 0 {
		fault.Cause += ", as are " + strings.Join(names, ", ")
		fault.Remedy += "; " + passEnvRemedy
	}
	return fault
}

// SayUnreadable tells the user if a member's failure names a file that it may not read.
func (pool *Pool) SayUnreadable(job journal.JobID, who string, terms Terms, failure string) error {
	path := terms.unreadableIn(failure)
	if path == "" {
		return nil
	}
	return pool.log.Say(journal.Warned, job, "%s may not read %s; %s", who, path, confine.ReadHint)
}

// unreadableIn returns a file that confinement hides, and that the output says could not be read. It returns "" if
// there is none.
func (t Terms) unreadableIn(output string) string {
	if !t.Policy.Enforced() {
		return ""
	}
	return t.Policy.Sight(t.Env).Refused(output, proc.Getenv(t.Env, "HOME"))
}
