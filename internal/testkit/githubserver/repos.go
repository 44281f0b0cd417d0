package githubserver

import (
	"cmp"
	"path"
	"regexp"
	"strings"
)

// repository answers for a former name too, as GitHub does.
func (s *Server) repository(x exchange) any {
	name := x.PathValue("owner") + "/" + x.PathValue("name")
	name = cmp.Or(x.state.Moved[name], name)
	if s.gitIn(name, "rev-parse", "--git-dir") == "" {
		return notFound
	}
	return object{"full_name": name}
}

// templates are the repository's own for pull requests or, where it has none, those in its owner's repository .github.
func (s *Server) templates(owner, name string) []object {
	isTemplate := regexp.MustCompile(`(?i)^(\.github/|docs/)?pull_request_template(\.\w+|/[^/]+)?$`)
	found := []object{}
	for _, repo := range []string{owner + "/" + name, owner + "/.github"} {
		for file := range strings.SplitSeq(s.gitIn(repo, "ls-tree", "-r", "--name-only", "HEAD"), "\n") {
			if isTemplate.MatchString(file) {
				found = append(found, object{"filename": path.Base(file), "body": s.gitIn(repo, "show", "HEAD:"+file)})
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}
