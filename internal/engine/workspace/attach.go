package workspace

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"slices"

	"agent-team/internal/git"
	"agent-team/internal/journal"
)

// Attachments adds the files that the user attached to the run to the brief's files, and returns their paths.
func (p *Packet) Attachments() (paths []string) {
	for _, name := range p.start.Attachments {
		data, err := os.ReadFile(p.log.Path(journal.AttachmentFolder, name))
		paths = append(paths, p.File(path.Join(journal.AttachmentFolder, name), p.Must(string(data), err)))
	}
	return paths
}

// CopiedAttachments returns a sentence for each file that the work changed and that is now a copy of an attachment.
func (pr *Project) CopiedAttachments(ctx context.Context, from, to git.Snapshot) (copies []string, err error) {
	if len(pr.start.Attachments) == 0 {
		return nil, nil
	}
	attached := make([][]byte, len(pr.start.Attachments))
	for i, name := range pr.start.Attachments {
		if attached[i], err = os.ReadFile(pr.log.Path(journal.AttachmentFolder, name)); err != nil {
			return nil, err
		}
	}
	changed, err := pr.repo.Changed(ctx, from, to)
	for _, name := range changed {
		// A deleted file cannot be read, and is then not a copy of anything.
		data, _ := pr.repo.ReadFile(ctx, to.Commit, name)
		i := slices.IndexFunc(attached, func(a []byte) bool { return len(data) > 0 && bytes.Equal(a, data) })
		if i >= 0 {
			copies = append(copies, fmt.Sprintf("%s is a copy of the attachment %s", name, pr.start.Attachments[i]))
		}
	}
	return copies, err
}
