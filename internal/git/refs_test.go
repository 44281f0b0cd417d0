package git

import (
	"sync"
	"testing"
)

func TestSetRef(t *testing.T) {
	f := newFixture(t, files{"a": "1"})
	f.hook("reference-transaction", "exit 1")
	f.sh("printf 2 > a; test -d .git/reftable || touch .git/refs/team_r_base.lock")
	base := f.snapshot()
	f.ok(f.SetRef(t.Context(), RunRef("r", "base"), base.Commit))
	f.ok(f.SetRef(t.Context(), RunRef("r2", "base"), base.Commit))
	f.equal("refs", must(f.Refs(t.Context(), RunRef("r", ""))), map[string]string{RunRef("r", "base"): base.Commit})
	f.sh("rm .git/hooks/reference-transaction; git gc -q --prune=now")
	f.equal("files after gc", f.stored(base), files{"a": "2"})
	f.fails(f.SetRef(t.Context(), "HEAD", base.Commit), "not a name under refs/")
}

func TestOpenMovesOldRefs(t *testing.T) {
	const run = "20260102-030405-678"
	const old = "refs/team/" + run
	for name, storing := range map[string]string{"loose": "", "packed": "git pack-refs --all; rm -rf .git/refs/team"} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, files{"a": "1"})
			first := f.snapshot().Commit
			f.sh("printf 2 > a")
			second := f.snapshot().Commit
			for ref, commit := range map[string]string{
				old + "/subtasks/a": second, old + "/base": second,
				RunRef(run, "base"): first, "refs/team/theirs/x": first,
			} {
				f.ok(f.SetRef(t.Context(), ref, commit))
			}
			f.sh(storing)
			var opening sync.WaitGroup
			for range 3 {
				opening.Go(func() { must(Open(t.Context(), f.Root, f.env)) })
			}
			opening.Wait()
			f.equal("refs", must(f.Refs(t.Context(), "refs/team")), map[string]string{
				RunRef(run, "subtasks/a"): second, RunRef(run, "base"): second, RunRef(run, "base/"+first[:12]): first,
				"refs/team/theirs/x": first,
			})
		})
	}
}

func TestSetBranch(t *testing.T) {
	tests := []struct{ name, script, want string }{
		{"new", "", "team/r"},
		{"ours", "git branch team/r", "team/r"},
		{"a branch named team", "git branch team", "team-r"},
		{"a branch below it", "git branch team/r/mine", "team/r-2"},
		{"moved", "git branch team/r $(git commit-tree -m mine 'HEAD^{tree}')", "team/r-2"},
		{"checked out", "git checkout -qb team/r", "team/r-2"},
		{"checked out elsewhere", "git worktree add -qb team/r ../other", "team/r-2"},
		{"being rebased", "git checkout -qb team/r; ! git rebase --root --exec false", "team/r-2"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := newFixture(t, files{"a": "1"})
			previous := f.snapshot()
			next := must(f.CommitTree(t.Context(), previous.Tree, "next", previous.Commit))
			f.sh(tt.script)
			want := must(f.Refs(t.Context(), branchPrefix))
			want[branchPrefix+tt.want] = next.Commit
			for range 2 {
				f.equal("name", must(f.SetBranch(t.Context(), "team/r", next.Commit, previous.Commit)), tt.want)
				f.equal("branches", must(f.Refs(t.Context(), branchPrefix)), want)
			}
		})
	}
}
