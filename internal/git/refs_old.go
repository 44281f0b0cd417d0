package git

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/lazy"
)

// oldRefFolder is where earlier releases kept the runs' refs. git push --mirror sends what is there.
const oldRefFolder = "refs/team/"

// oldRunRef matches the name of such a ref, and none that somebody else has put in that folder.
var oldRunRef = lazy.Regexp(oldRefFolder + `(\d{8}-\d{6}-\w+|trial-\d+|fetched)/([\w/-]*)`)

// WithNewRefNames returns text with the present name of each ref that an earlier release named in it.
func WithNewRefNames(text string) string {
	if !strings.Contains(text, oldRefFolder) {
		return text
	}
	return oldRunRef.ReplaceAllStringFunc(text, func(old string) string {
		parts := oldRunRef.FindStringSubmatch(old)
		return RunRef(parts[1], parts[2])
	})
}

// MoveOldRefs gives the refs of earlier releases their present names, in one transaction.
// Once there are none it starts no process, unless git keeps its refs in tables.
func (r *Repo) MoveOldRefs(ctx context.Context) error {
	if !r.mayHaveOldRefs() {
		return nil
	}
	err := r.moveOldRefs(ctx)
	if err != nil { // another process may have moved them first
		err = r.moveOldRefs(ctx)
	}
	if err != nil {
		return fmt.Errorf("move the snapshots out of %s, where a push can send them: %w", oldRefFolder, err)
	}
	removeEmptyFolders(filepath.Join(r.CommonDir, oldRefFolder))
	return nil
}

func (r *Repo) mayHaveOldRefs() bool {
	if isDir(filepath.Join(r.CommonDir, oldRefFolder)) || isDir(filepath.Join(r.CommonDir, "reftable")) {
		return true
	}
	packed, _ := os.ReadFile(filepath.Join(r.CommonDir, "packed-refs")) // there need be none
	return bytes.Contains(packed, []byte(" "+oldRefFolder))
}

func (r *Repo) moveOldRefs(ctx context.Context) error {
	refs, err := r.Refs(ctx, "refs/team") // with the present names
	if err != nil {
		return err
	}
	var orders strings.Builder
	for old, commit := range refs {
		name := WithNewRefNames(old)
		if name == old {
			continue
		}
		// An earlier release has worked on the run since its refs were last moved, so the old name has the later commit.
		if displaced := refs[name]; displaced != "" && displaced != commit {
			fmt.Fprintf(&orders, "update %s %s\n", name+refSeparator+displaced[:12], displaced)
		}
		fmt.Fprintf(&orders, "update %s %s\ndelete %s %[2]s\n", name, commit, old)
	}
	if orders.Len() == 0 {
		return nil
	}
	return r.refWriter().input(orders.String()).do(ctx, "update-ref", "--no-deref", "--stdin")
}

// removeEmptyFolders removes top and the folders in it, except those that lead to a file.
func removeEmptyFolders(top string) {
	var folders []string
	_ = filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			folders = append(folders, name)
		}
		return nil
	})
	for _, folder := range slices.Backward(folders) {
		_ = os.Remove(folder)
	}
}
