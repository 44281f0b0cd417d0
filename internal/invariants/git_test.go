package invariants

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// gitState is all of the repository that is not the runs', and the branches of its remote.
type gitState struct {
	branch   string            // that is checked out
	branches map[string]string // the commit of each
	pushed   files             // the same for the remote, each with a line end
	heads    string            // the commit of every branch, also of the runs' own
	index    string
	rest     string // what no command of the product may change
}

// runsRef matches the refs that a run keeps for itself, and those that a push brings up to date.
// A run's own have no further slash, since git push --mirror would send them, and so the uncommitted files.
var runsRef = regexp.MustCompile(`^refs/(team_[^/]+$|remotes/|heads/team/\d{8}-\d{6}-\w+$)`)

func (w *world) readGit() gitState {
	state := gitState{
		branch:   w.currentBranch(),
		branches: map[string]string{},
		pushed:   readFiles(w.path("remote/refs/heads")),
		index:    w.git("ls-files", "--stage", "-v"),
	}
	var otherRefs []string
	for line := range strings.Lines(w.git("show-ref")) {
		commit, ref, _ := strings.Cut(strings.TrimSpace(line), " ")
		name, isBranch := strings.CutPrefix(ref, "refs/heads/")
		if isBranch {
			state.heads += line
		}
		switch {
		case runsRef.MatchString(ref):
		case isBranch:
			state.branches[name] = commit
		default:
			otherRefs = append(otherRefs, line)
		}
	}
	state.rest = fmt.Sprintln(
		state.branch,
		otherRefs,
		read(w.path("project/.git/config")),
		read(w.path("project/.git/logs/refs/stash")),
		readFiles(w.path("project/.git/hooks")),
	)
	return state
}

func (w *world) currentBranch() string {
	return strings.TrimSpace(strings.TrimPrefix(read(w.path("project/.git/HEAD")), "ref: refs/heads/"))
}

// filesAt returns the files of a commit.
func (w *world) filesAt(commit string) files {
	found := files{}
	archive := tar.NewReader(strings.NewReader(w.git("archive", commit)))
	for {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return found
		}
		w.must(err)
		if entry.Typeflag == tar.TypeReg {
			text, err := io.ReadAll(archive)
			w.must(err)
			found[entry.Name] = string(text)
		}
	}
}
