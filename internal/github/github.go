// Package github reads issues and pull requests, and writes pull requests, through the user's gh and its login.
//
// Text goes to gh on stdin and never in an argument, and no command here passes through a shell.
package github

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"agent-team/internal/fail"
	"agent-team/internal/proc"
)

// Client runs gh in the user's project.
type Client struct {
	Dir string
	Env []string

	Patience time.Duration // how long one call of gh may take; 0 stands for two minutes
}

// Repo is a repository on GitHub, or on a company's own host.
type Repo struct {
	Host string `json:"host"`
	Name string `json:"name"` // OWNER/NAME
}

// Owner is the user or the organisation that has the repository.
func (r Repo) Owner() string {
	owner, _, _ := strings.Cut(r.Name, "/")
	return owner
}

// Is reports whether a git remote's URL names the repository. The host is not compared, since ssh may know it by an alias.
func (r Repo) Is(remoteURL string) bool { return strings.EqualFold(NameIn(remoteURL), r.Name) }

// NameIn returns the OWNER/NAME at the end of a git remote's URL, or "".
func NameIn(remoteURL string) string {
	path := strings.TrimSuffix(strings.TrimRight(remoteURL, "/"), ".git")
	parts := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == ':' })
	if len(parts) < 3 {
		return ""
	}
	return strings.Join(parts[len(parts)-2:], "/")
}

// Project returns the repository that gh takes the user's project for, and its default branch.
func (c Client) Project(ctx context.Context) (repo Repo, defaultBranch string, err error) {
	out, err := c.run(ctx, nil, "repo", "view", "--json", "url,defaultBranchRef")
	if err != nil {
		return repo, "", err
	}
	var view struct {
		URL              string
		DefaultBranchRef struct{ Name string }
	}
	_ = json.Unmarshal(out, &view) // it then has no address
	address, err := url.Parse(view.URL)
	if err != nil || address.Host == "" {
		return repo, "", unreadable()
	}
	return Repo{address.Host, strings.Trim(address.Path, "/")}, view.DefaultBranchRef.Name, nil
}

// PresentName returns the name that the repository has now. One that was renamed or transferred answers to its
// former name too, and so a remote's URL may keep that.
func (c Client) PresentName(ctx context.Context, repo Repo) (string, error) {
	type answer struct {
		Name string `json:"full_name"`
	}
	got, err := call[answer](ctx, c, repo.Host, http.MethodGet, "repos/"+repo.Name, nil)
	switch {
	case isDenied(err): // git may have a login for it that gh has not
		return repo.Name, nil
	case err == nil && got.Name == "":
		return "", unreadable()
	}
	return got.Name, err
}

// Locate reads the number or the URL of an issue or a pull request.
func (c Client) Locate(ctx context.Context, name string) (repo Repo, number int, err error) {
	address := regexp.MustCompile(`^https?://(?:www\.)?([\w.:-]+)/([\w.-]+/[\w.-]+)/(?:issues|pull)/(\d+)(?:[/?#].*)?$`)
	digits := strings.TrimPrefix(name, "#")
	if m := address.FindStringSubmatch(name); m != nil {
		repo, digits = Repo{m[1], m[2]}, m[3]
	}
	number, err = strconv.Atoi(digits)
	if err != nil || number < 1 {
		return repo, 0, fail.Usage("%q is neither the number nor the URL of an issue or a pull request", name).
			Hint("to read the task from a file: team run -f FILE")
	}
	if repo.Name == "" {
		repo, _, err = c.Project(ctx)
	}
	return repo, number, err
}

func (c Client) run(ctx context.Context, stdin io.Reader, args ...string) ([]byte, error) {
	env := proc.Unsetenv(proc.Unsetenv(c.Env, "GH_FORCE_TTY"), "CLICOLOR_FORCE") // either would colour the JSON
	env = proc.Setenv(env, "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1")
	patience := cmp.Or(c.Patience, 2*time.Minute) // gh itself would wait for ever
	ctx, cancel := context.WithTimeoutCause(ctx, patience, unanswered("GitHub did not answer within %s", patience))
	defer cancel()
	out, err := proc.Tool{Argv: append([]string{"gh"}, args...), Dir: c.Dir, Env: env, Stdin: stdin}.Output(ctx)
	exit, refused := errors.AsType[*proc.ExitError](err)
	switch {
	case errors.Is(err, proc.ErrNotFound):
		return nil, fail.Usage("GitHub's command gh is not installed").
			Hint("install it from https://cli.github.com, then: gh auth login")
	case !refused:
		return out, err
	}
	return nil, refusal(exit, out)
}

// call makes one request of the API, and decodes the answer. body may be nil.
func call[T any](ctx context.Context, c Client, host, method, path string, body any) (answer T, err error) {
	args := []string{"api", "--hostname", host, "--method", method, path}
	var stdin io.Reader
	if body != nil {
		data, err := json.Marshal(body)
		if err != nil {
			return answer, err
		}
		args, stdin = append(args, "--input", "-"), bytes.NewReader(data)
	}
	out, err := c.run(ctx, stdin, args...)
	if err == nil && json.Unmarshal(out, &answer) != nil {
		err = unreadable()
	}
	return answer, err
}

// pages returns every page of a list, of which there is at least one.
func pages[T any](ctx context.Context, c Client, host, path string) (all []T, err error) {
	out, err := c.run(ctx, nil, "api", "--hostname", host, "--paginate", path+"?per_page=100")
	if err != nil {
		return nil, err
	}
	for decoder := json.NewDecoder(bytes.NewReader(out)); len(all) == 0 || decoder.More(); {
		var page T
		if decoder.Decode(&page) != nil {
			return nil, unreadable()
		}
		all = append(all, page)
	}
	return all, nil
}

func (r Repo) path(format string, args ...any) string {
	return "repos/" + r.Name + "/" + fmt.Sprintf(format, args...)
}
