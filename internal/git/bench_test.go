package git

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// BenchmarkWorktree times what a run does dozens of times, on 10,000 files.
func BenchmarkWorktree(b *testing.B) {
	ctx, home := b.Context(), b.TempDir()
	env := []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	root, contents := filepath.Join(home, "project"), files{}
	for i := range 10_000 {
		contents[fmt.Sprintf("p%d/f%d", i/20, i)] = fmt.Sprintln(i)
	}
	write(root, contents)
	must(command{dir: root, env: env}.run(ctx, "init", "-q"))
	repo := must(Open(ctx, root, env))
	base := must(repo.Snapshot(ctx, ""))
	w, last := repo.Worktree(filepath.Join(home, "worktree")), base
	must(0, w.Create(ctx, base.Commit))

	b.Run("snapshot of an edit", func(b *testing.B) {
		for b.Loop() {
			write(w.Dir, files{"p0/f0": last.Commit})
			last = must(w.Snapshot(ctx, last, "edit"))
		}
	})
	b.Run("reset", func(b *testing.B) {
		for b.Loop() {
			must(0, w.Reset(ctx, last.Commit, base.Commit))
		}
	})
	b.Run("git worktree add", func(b *testing.B) {
		for b.Loop() {
			must(repo.user.run(ctx, "worktree", "add", "--detach", b.TempDir(), base.Commit))
		}
	})
}
