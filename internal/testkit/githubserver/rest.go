package githubserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// State is the repository's issues, pull requests and checks.
type State struct {
	Issues   []*Issue `json:"issues"` // the first has the number 1
	Checks   []Check  `json:"checks,omitempty"`
	Statuses []Status `json:"statuses,omitempty"`

	People  map[string]Person `json:"people,omitempty"` // by login; whoever is missing is a passer-by
	Trouble *Trouble          `json:"trouble,omitempty"`

	Moved map[string]string `json:"moved,omitempty"` // the present OWNER/NAME of repositories, by a former one

	Notified []string `json:"notified"` // whom the texts that were sent have mentioned
}

// Person is what an account is to the repository.
type Person struct {
	Association string `json:"association,omitempty"`
	Permission  string `json:"permission,omitempty"` // without one, the server refuses to tell
	Bot         bool   `json:"bot,omitempty"`
}

const (
	reporter = "reporter" // opens every issue that names no author
	viewer   = "me"       // has every token, and owns the repository
)

// account returns the user as the API shows one, and the user's association.
func (s *State) account(user *User) (shown object, association string) {
	if user == nil {
		return nil, "NONE"
	}
	person, kind := s.People[user.Login], "User"
	if user.Login == viewer {
		person.Association = "OWNER"
	}
	if person.Bot {
		kind = "Bot"
	}
	return object{"login": user.Login, "type": kind}, cmp.Or(person.Association, "NONE")
}

// Issue is an issue or, with a Head, a pull request.
type Issue struct {
	Title    string    `json:"title"`
	Body     string    `json:"body"`
	Author   string    `json:"author,omitempty"`
	Closed   bool      `json:"closed,omitempty"`
	Comments []Comment `json:"comments"`

	Head    string    `json:"head,omitempty"` // OWNER:BRANCH
	Base    string    `json:"base,omitempty"`
	Draft   bool      `json:"draft"`
	Threads []Thread  `json:"threads,omitempty"`
	Reviews []Comment `json:"reviews,omitempty"`
	Closes  []string  `json:"closes"` // the numbers of the issues that merging it would close

	HeadRepo string `json:"head_repo,omitempty"` // without it, the branch is looked for in OWNER/app
}

// Comment is a comment or, with a State, a review.
type Comment struct {
	ID    int    `json:"id"`
	Body  string `json:"body"`
	User  *User  `json:"user"` // nil for a deleted account
	State string `json:"state,omitempty"`

	Hidden  bool    `json:"hidden,omitempty"`
	Created *string `json:"created,omitempty"`
	Edited  *string `json:"edited,omitempty"`
}

// User is an account.
type User struct {
	Login string `json:"login"`
}

// Check is a check run. One with a Log is an Actions job.
type Check struct {
	ID         int    `json:"id"`
	Name       string `json:"name"`
	Conclusion string `json:"conclusion"`
	Log        string `json:"log,omitempty"`
	App        struct {
		Slug string `json:"slug"`
	} `json:"app"`
	Output struct {
		Summary *string `json:"summary"`
	} `json:"output"`
}

// Status is a commit status.
type Status struct {
	State       string `json:"state"`
	Context     string `json:"context"`
	Description string `json:"description"`
}

// object is an answer, whose keys are GitHub's.
type object = map[string]any

func (s *Server) routes(mux *http.ServeMux) {
	const repo = "/repos/acme/app"
	ofIssue := func(method, path string, answer func(exchange, *Issue, int) any) {
		s.handle(mux, method, repo+path, func(x exchange) any {
			if n := x.number("n"); n >= 1 && n <= len(x.state.Issues) {
				return answer(x, x.state.Issues[n-1], n)
			}
			return notFound
		})
	}
	ofIssue("GET", "/issues/{n}", func(x exchange, i *Issue, n int) any {
		answer := i.asIssue(n)
		answer["user"], answer["author_association"] = x.state.account(&User{cmp.Or(i.Author, reporter)})
		return answer
	})
	s.handle(mux, "GET", repo+"/collaborators/{login}/permission", func(x exchange) any {
		if permission := x.state.People[x.PathValue("login")].Permission; permission != "" {
			return object{"permission": permission}
		}
		return refusal{status: http.StatusForbidden, Message: "Must have push access to view collaborator permission."}
	})
	ofIssue("POST", "/issues/{n}/comments", func(x exchange, i *Issue, n int) any {
		comment := Comment{ID: 1000*n + len(i.Comments), User: &User{viewer}}
		s.check(json.NewDecoder(x.Body).Decode(&comment))
		if refused := checkText("", comment.Body); refused != nil {
			return refused
		}
		x.state.notify(comment.Body)
		i.Comments = append(i.Comments, comment)
		return comment
	})
	ofIssue("GET", "/pulls/{n}", func(_ exchange, i *Issue, n int) any { return i.asPull(n) })
	ofIssue("PATCH", "/pulls/{n}", func(x exchange, i *Issue, n int) any {
		edited := *i
		s.check(json.NewDecoder(x.Body).Decode(&edited))
		if refused := s.checkPull(edited); refused != nil {
			return refused
		}
		*i = edited
		s.link(i)
		x.state.notify(i.Body)
		return i.asPull(n)
	})
	s.handle(mux, "PATCH", repo+"/issues/comments/{id}", s.editComment)
	s.handle(mux, "GET", repo+"/pulls", func(x exchange) any { return x.state.open(x.URL.Query().Get("head")) })
	s.handle(mux, "POST", repo+"/pulls", s.openPull)
	s.handle(mux, "GET", repo+"/commits/{commit}/check-runs", func(x exchange) any {
		return object{"total_count": len(x.state.Checks), "check_runs": page(x, x.state.Checks)}
	})
	s.handle(mux, "GET", repo+"/commits/{commit}/status", func(x exchange) any {
		return object{"statuses": page(x, x.state.Statuses)}
	})
	s.handle(mux, "GET", repo+"/actions/jobs/{id}/logs", func(x exchange) any {
		http.Redirect(x.w, x.Request, "/storage/"+x.PathValue("id"), http.StatusFound)
		return nil
	})
	s.handle(mux, "GET", "/storage/{id}", func(x exchange) any {
		i := slices.IndexFunc(x.state.Checks, func(c Check) bool { return c.ID == x.number("id") && c.Log != "" })
		if i < 0 {
			return refusal{status: http.StatusGone, Message: "Gone"}
		}
		x.w.Header().Set("Content-Type", "text/plain")
		fmt.Fprint(x.w, x.state.Checks[i].Log)
		return nil
	})
	s.handle(mux, "GET", "/repos/{owner}/{name}", s.repository)
	s.handle(mux, "POST", "/graphql", s.graphql)
}

func (i *Issue) asIssue(n int) object {
	answer := object{
		"number": n, "title": i.Title, "body": i.Body, "node_id": fmt.Sprint("N_", n), "state": "open",
		"html_url": fmt.Sprintf("%s/issues/%d", URL, n),
	}
	if i.Closed {
		answer["state"] = "closed"
	}
	if i.Head != "" {
		answer["pull_request"] = object{"html_url": fmt.Sprintf("%s/pull/%d", URL, n)}
	}
	return answer
}

func (i *Issue) asPull(n int) object {
	answer := i.asIssue(n)
	_, branch, _ := strings.Cut(i.Head, ":")
	answer["html_url"], answer["draft"] = fmt.Sprintf("%s/pull/%d", URL, n), i.Draft
	answer["base"] = object{"ref": i.Base}
	answer["head"] = object{"ref": branch, "repo": object{"full_name": "acme/app", "clone_url": URL + ".git"}}
	return answer
}

func (s *State) open(head string) []object {
	pulls := []object{}
	for n, i := range s.Issues {
		if i.Head == head && !i.Closed {
			pulls = append(pulls, i.asPull(n+1))
		}
	}
	return pulls
}

func (s *Server) openPull(x exchange) any {
	pull := Issue{Author: viewer}
	s.check(json.NewDecoder(x.Body).Decode(&pull))
	if !strings.Contains(pull.Head, ":") {
		pull.Head = "acme:" + pull.Head
	}
	if len(x.state.open(pull.Head)) > 0 {
		return invalid("A pull request already exists for %s.", pull.Head)
	}
	if refused := s.checkPull(pull); refused != nil {
		return refused
	}
	s.link(&pull)
	x.state.notify(pull.Body)
	x.state.Issues = append(x.state.Issues, &pull)
	return pull.asPull(len(x.state.Issues))
}

func (s *Server) editComment(x exchange) (answer any) {
	for _, issue := range x.state.Issues {
		for i := range issue.Comments {
			if comment := &issue.Comments[i]; comment.ID == x.number("id") {
				edited := *comment
				s.check(json.NewDecoder(x.Body).Decode(&edited))
				if refused := checkText("", edited.Body); refused != nil {
					return refused
				}
				*comment = edited
				x.state.notify(comment.Body)
				answer = *comment
			}
		}
	}
	return cmp.Or[any](answer, notFound)
}
