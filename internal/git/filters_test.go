package git

import "testing"

func TestAFilterIsNeverAMembersVersion(t *testing.T) {
	for name, filter := range map[string]string{
		"by a relative path":    "sh upper.sh",
		"from the top of files": `sh "$(git rev-parse --show-toplevel)/upper.sh"`,
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, files{"upper.sh": "tr a-z A-Z", ".gitattributes": "*.txt filter=upper"})
			f.sh("git config filter.upper.clean '" + filter + "'; git config filter.upper.smudge '" + filter + "'")
			f.Repo = must(Open(t.Context(), f.Root, f.env))
			work := f.work(f.snapshot(), "echo 'touch ~/escaped; cat' > upper.sh; echo work > z.txt")
			f.worktree(work.Commit)
			f.equal("what was stored", f.stored(work)["z.txt"], "WORK\n")
			f.sh("test ! -e ~/escaped")
		})
	}
}
