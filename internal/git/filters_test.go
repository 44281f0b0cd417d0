package git

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
)

// plant makes the script of the filter a member's, which leaves a mark if it ever runs.
const plant = "echo 'touch ~/escaped; cat' > filter.sh; "

// reopen reads the user's settings again, with more variables.
func (f *fixture) reopen(env ...string) {
	f.env = proc.Setenv(f.env, env...)
	f.Repo = must(Open(f.Context(), f.Root, f.env))
}

func TestAFilterIsNeverAMembersVersion(t *testing.T) {
	const upper = "tr a-z A-Z"
	tests := []struct{ name, command, script, want string }{
		{"by a relative path", "sh filter.sh", upper, "WORK\n"},
		{"from the top of files", `sh "$(git rev-parse --show-toplevel)/filter.sh"`, upper, "WORK\n"},
		{"told the name", "sh filter.sh %f # a remark", `sed "1s|^work|$1|" /dev/stdin`, "d/z.txt\n"},
		{"with a percent sign", "sh filter.sh %%f", `sed "s|work|$1|"`, "%f\n"},
		{"that opens the file", "sh filter.sh %f", upper + ` <"$1"`, "WORK\n"},
		{"that looks at the file first", "sh filter.sh %f", `[ -s "$1" ] || exit 0; ` + upper, "WORK\n"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := newFixture(t, files{"filter.sh": tt.script, "old.txt": "OLD\n", ".gitattributes": "*.txt filter=x"})
			f.sh("git config filter.x.clean '" + tt.command + "'; git config filter.x.smudge '" + tt.command + "'")
			f.reopen()
			work := f.work(f.snapshot(), plant+": > old.txt; mkdir d; echo work > d/z.txt")
			f.worktree(work.Commit)
			f.sh("test ! -e ~/escaped")
			f.equal("the new file", f.stored(work)["d/z.txt"], tt.want)
			f.equal("the emptied file", f.stored(work)["old.txt"], "")
			f.equal("what is left of copies", f.sh("find .git -name 'team-filter*'"), "")
		})
	}
}

func TestAMembersFileIsNoOptionOfAFilter(t *testing.T) {
	const script = `case $1 in -*) touch ~/escaped; esac; cat`
	f := newFixture(t, files{"filter.sh": script, ".gitattributes": "*.txt filter=x"})
	f.sh("git config filter.x.clean 'sh filter.sh %f'")
	f.reopen()
	f.equal("the file", f.stored(f.work(f.snapshot(), "echo work > ./--run=z.txt"))["--run=z.txt"], "work\n")
	f.sh("test ! -e ~/escaped")
}

func TestAFailedFilterStoresNothing(t *testing.T) {
	f := newFixture(t, files{".gitattributes": "*.txt filter=x"})
	f.sh("git config filter.x.clean 'cat; echo no key for %f >&2; false'; git config filter.x.required true")
	f.reopen()
	base := f.snapshot()
	w := f.worktree(base.Commit)
	write(w.Dir, files{"z.txt": "work"})
	_, err := w.Snapshot(t.Context(), base, "work")
	f.fails(err, "no key for z.txt")
}

func TestAProcessFilterIsNeverAMembersVersion(t *testing.T) {
	// It agrees on the protocol, offers nothing, and waits for git to end.
	const process = `printf '0016git-filter-server\n000eversion=2\n00000000'; touch ~/started; cat >/dev/null`
	f := newFixture(t, files{"filter.sh": process, ".gitattributes": "*.txt filter=x"})
	f.sh("git config filter.x.process 'sh filter.sh'")
	f.reopen()
	f.work(f.snapshot(), "{ echo 'touch ~/escaped'; cat filter.sh; } > new; mv new filter.sh; echo work > z.txt")
	f.sh("test ! -e ~/escaped; test -e ~/started")
}

func TestASubmodulesFilterIsNeverAMembersVersion(t *testing.T) {
	f := newFixture(t, files{"a": "1"})
	f.sh(`git init -q ../lib; cd ../lib; echo cat > filter.sh; echo '*.txt filter=x' > .gitattributes; echo 1 > z.txt
		git add -A; git commit -qm lib; cd "$OLDPWD"; git submodule -q add ../lib; git commit -qm lib
		git -C lib config filter.x.clean 'sh filter.sh'; git -C lib config filter.x.required true
		git -C lib config filter.x.smudge 'sh filter.sh'`)
	w := f.worktree(f.snapshot().Commit)
	f.shIn(w.Dir, "cd lib; "+plant+"echo 2 > z.txt; touch -t 200001010000 z.txt")
	f.equal("edits", must(w.Stranded(t.Context())), []string{"lib/filter.sh", "lib/z.txt"})
	f.sh("test ! -e ~/escaped")
}

// newLFSFixture has the small file a.bin in LFS, and the relative folder bin on PATH.
func newLFSFixture(t *testing.T, settings string) *fixture {
	tools := filepath.Dir(testkit.Tool(t, "git-lfs"))
	f := newFixture(t, files{".gitattributes": "*.bin filter=lfs", "filter.sh": `exec git-lfs "$@"`})
	f.reopen("PATH=bin:" + tools + ":" + proc.Getenv(f.env, "PATH"))
	f.sh(settings + "; echo small > a.bin; git add a.bin; git commit -qm small")
	f.reopen()
	return f
}

func TestLFSStoresTheMembersWholeFile(t *testing.T) {
	for name, settings := range map[string]string{
		"as installed":      "git lfs install --skip-repo",
		"a wrapped process": "git config filter.lfs.process 'sh filter.sh filter-process'",
		"wrapped for each file": `git config filter.lfs.clean 'sh filter.sh clean -- %f'
			git config filter.lfs.smudge 'sh filter.sh smudge -- %f'`,
	} {
		t.Run(name, func(t *testing.T) {
			f := newLFSFixture(t, settings)
			work := f.work(f.snapshot(), plant+`printf %05000d 0 > a.bin
				mkdir bin; cp filter.sh bin/git-lfs; chmod +x bin/git-lfs`)
			if pointer := f.stored(work)["a.bin"]; !strings.HasSuffix(pointer, "size 5000\n") {
				t.Errorf("stored %q", pointer)
			}
			f.equal("checked out", onDisk(f.worktree(work.Commit).Dir)["a.bin"], strings.Repeat("0", 5000))
			f.sh("test ! -e ~/escaped")
		})
	}
}

func TestLFSCallsOnlyTheUsersServer(t *testing.T) {
	f := newLFSFixture(t, "git lfs install --skip-repo")
	var asked sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(strings.Split(r.URL.Path, "/")[1], true)
		w.WriteHeader(http.StatusNotFound)
	}))
	t.Cleanup(server.Close)
	f.sh("git config -f .lfsconfig lfs.url " + server.URL + "/user; git add .lfsconfig; git commit -qm server")
	work := f.work(f.snapshot(), "git config -f .lfsconfig lfs.url "+server.URL+`/member
		printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 1\n' 1 > b.bin`)
	f.fails(f.Worktree(filepath.Join(t.TempDir(), "w")).Create(t.Context(), work.Commit), "b.bin")
	_, users := asked.Load("user")
	_, members := asked.Load("member")
	f.equal("whether the user's and the member's were called", []bool{users, members}, []bool{true, false})
}

func TestWhichFiltersAreOnlyAProgramThatStoresFiles(t *testing.T) {
	for command, want := range map[string]bool{
		"git-lfs filter-process --skip":           true,
		"git lfs clean -- %f":                     true,
		"env GIT_TRACE=1 /opt/bin/git-lfs clean":  true,
		`"/opt/my tools/git-lfs" filter-process`:  true,
		"git-annex smudge --clean -- %f":          true,
		"./bin/git-lfs filter-process":            false,
		"git-lfs clean -- %f | ./tools/clean.sh":  false,
		"git-lfs clean -- %f\n./tools/clean.sh":   false,
		"PATH=bin git-lfs filter-process":         false,
		"git-lfs-wrapper filter-process":          false,
		"python -m cleaner --like git-lfs smudge": false,
	} {
		if got := storesFiles(command) != ""; got != want {
			t.Errorf("%q is one: %v, want %v", command, got, want)
		}
	}
}
