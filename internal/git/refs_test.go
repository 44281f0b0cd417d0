package git

import "testing"

func TestSetRef(t *testing.T) {
	f := newFixture(t, files{"a": "1"})
	f.hook("reference-transaction", "exit 1")
	f.sh("printf 2 > a; test -d .git/reftable || { mkdir -p .git/refs/team/r; touch .git/refs/team/r/base.lock; }")
	base := f.snapshot()
	f.ok(f.SetRef(t.Context(), "refs/team/r/base", base.Commit))
	f.ok(f.SetRef(t.Context(), "refs/team/r2/base", base.Commit))
	f.equal("refs", must(f.Refs(t.Context(), "refs/team/r/")), map[string]string{"refs/team/r/base": base.Commit})
	f.sh("rm .git/hooks/reference-transaction; git gc -q --prune=now")
	f.equal("files after gc", f.stored(base), files{"a": "2"})
	f.fails(f.SetRef(t.Context(), "HEAD", base.Commit), "not a name under refs/")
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
