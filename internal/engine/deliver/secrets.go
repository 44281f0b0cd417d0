package deliver

import (
	"context"

	"agent-team/internal/git"
	"agent-team/internal/journal"
)

// withoutSecrets returns files as one commit on head, with each secret masked that head does not have. head may be
// "". The user's uncommitted files may hold a secret that the work did not add, and a branch must not contain it.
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
		// A secret in a file's name cannot be masked. It stays, and setRunBranch then refuses the commit.
		if leak.Line == 0 {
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
