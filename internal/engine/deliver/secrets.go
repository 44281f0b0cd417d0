package deliver

import (
	"context"

	"agent-team/internal/git"
	"agent-team/internal/journal"
)

// withoutSecrets returns files with each secret masked that head lacks, as one commit on head. head may be "".
// The user's uncommitted files may hold a secret that no work has added, and a branch must not carry it.
func (dv *Deliverer) withoutSecrets(ctx context.Context, head string, files git.Snapshot) (git.Snapshot, error) {
	if head == "" {
		empty, err := dv.repo.Empty(ctx)
		if err != nil {
			return files, err
		}
		head = empty.Commit
	}
	leaks, err := dv.checks.Leaks(ctx, head, files.Commit)
	if err != nil || len(leaks) == 0 {
		return files, err
	}
	for _, leak := range leaks {
		if leak.Line == 0 { // a file's name cannot be masked, so the branch is refused
			continue
		}
		text, err := dv.repo.ReadFile(ctx, files.Commit, leak.File)
		if err != nil {
			return files, err
		}
		files, _, err = dv.repo.Overwrite(ctx, files.Commit, []string{leak.File}, dv.log.Secrets.Mask(string(text)))
		if err != nil {
			return files, err
		}
		const masked = "your uncommitted %s holds %s, which is masked on the run's branch"
		if err := dv.log.Say(journal.Warned, "", masked, leak.File, leak.Secret); err != nil {
			return files, err
		}
	}
	return dv.repo.CommitTree(ctx, files.Tree, "Uncommitted files that the next commit changes, without secrets", head)
}
