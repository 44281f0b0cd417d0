package change

import (
	"cmp"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"agent-team/internal/testkit"
)

// partOf runs three scripts in a new repository. They write the base, the work that was judged, and its rework.
// The judged work has the tag "judged".
func partOf(t *testing.T, base, judged, rework string) Part {
	dir, env := testkit.TempDir(t), testkit.Env(t)
	shell := func(script string) (string, error) {
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir, cmd.Env = dir, env
		out, err := cmd.Output()
		return string(out), err
	}
	const helpers = `git init -q; save() { git add -A; git tag $1 $(git write-tree); }
edit() { sed "$2" "$1" >edited; mv edited "$1"; }; lines() { seq -f 'line %g' "$@"; }
`
	if _, err := shell(helpers + base + "\nsave base\n" + judged + "\nsave judged\n" + rework + "\nsave now"); err != nil {
		t.Fatal(err)
	}
	part := Part{
		Since: func(tag string) (string, error) {
			return shell("git diff-tree -r -p --find-renames " + tag + " now --")
		},
		Read: func(path string) (string, error) { return shell("git show now:" + path) },
		Paths: func() ([]string, error) {
			list, err := shell("git ls-tree -r --name-only now")
			return strings.Fields(list), err
		},
	}
	patch, err := part.Since("base")
	if err != nil {
		t.Fatal(err)
	}
	part.Patch = patch
	return part
}

// standings says of each finding where it is drawn, and what is said of its whereabouts.
func standings(t *testing.T, parts []Part, findings ...Finding) string {
	files, others, err := Place(parts, findings)
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	say := func(where string, findings []Finding) {
		for _, f := range findings {
			all = append(all, strings.TrimSpace(where+" "+f.Whereabouts))
		}
	}
	for _, file := range files {
		say("top of "+file.Path, file.Findings)
		for _, line := range file.Lines {
			say(fmt.Sprintf("%s %d/%d %q", file.Path, line.Old, line.New, line.Text), line.Findings)
		}
	}
	say("apart", others)
	return strings.Join(all, "; ")
}

func TestAFindingStandsAtItsCode(t *testing.T) {
	const twenty = "mkdir src; lines 20 >src/a"
	tests := []struct{ name, base, judged, rework, text, on, want string }{
		{name: "no rework", want: `src/a 0/10 "line 10"`},
		{name: "by its last name", text: "`a:10` is odd", want: `src/a 0/10 "line 10"`},
		{name: "lines added below", rework: "lines 21 30 >>src/a", want: `src/a 0/10 "line 10"`},
		{name: "lines added above", rework: "lines -2 20 >src/a", want: `src/a 0/13 "line 10" Its code is now at src/a:13.`},
		{name: "lines removed just above", rework: "edit src/a 8,9d", want: `src/a 0/8 "line 10" Its code is now at src/a:8.`},
		{
			name: "renamed and edited", rework: "rm src/a; lines 0 20 >b", text: "a:10 is odd",
			want: `b 0/11 "line 10" Its code is now at b:11.`,
		},
		{
			name: "renamed past what git sees", rework: "rm src/a; (seq 90; echo line 10) >b",
			want: `b 0/91 "line 10" Its code is now at b:91.`,
		},
		{
			name: "moved and indented", rework: "edit src/a 10d; echo '  line 10' >>src/a",
			want: `src/a 0/20 "  line 10" Its code is now at src/a:20.`,
		},
		{
			name: "rewritten", rework: "(lines 9; echo a guard; echo line 10 ok; lines 11 20) >src/a",
			want: `src/a 0/11 "line 10 ok" Its line was rewritten, and is now src/a:11.`,
		},
		{name: "removed", rework: "edit src/a 10d", want: "top of src/a Its line is gone."},
		{name: "replaced by other code", rework: "edit src/a '10s/.*/return nil/'", want: "top of src/a Its line is gone."},
		{
			name: "a brace is not followed", judged: twenty + "; edit src/a '10s/.*/}/'", rework: "edit src/a 10d; echo } >>src/a",
			want: "top of src/a Its line is gone.",
		},
		{name: "its new file deleted", rework: "rm src/a", want: "apart Its file is gone."},
		{name: "its old file deleted", base: twenty, judged: ":", rework: "rm src/a", want: "top of src/a Its file is gone."},
		{name: "a whole file renamed", rework: "mv src/a b", text: "src/a is odd", want: "top of b Its code is now at b."},
		{name: "beyond the end", text: "src/a:99 is odd", want: "top of src/a"},
		{name: "no such file", text: "README:1 is odd", want: "apart"},
		{name: "a file that is not changed", base: twenty, judged: "lines 1 >b", want: `src/a 10/10 "line 10"`},
		{
			name: "a file that is changed back", base: twenty, judged: "edit src/a '10s/$/ ?/'", rework: "lines 20 >src/a",
			want: `src/a 10/10 "line 10" Its line was rewritten, and is now src/a:10.`,
		},
		{name: "below every hunk", base: twenty, judged: "lines 0 20 >src/a", want: `src/a 9/10 "line 9"`},
		{name: "above every hunk", base: twenty, judged: "lines 21 >src/a", want: `src/a 10/10 "line 10"`},
		{name: "between hunks", base: twenty, judged: "lines 2 21 >src/a", want: `src/a 11/10 "line 11"`},
		{
			name: "its commit is lost", on: "lost",
			want: "top of src/a The code that it was found in is not on record, so its line is not known.",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			part := partOf(t, tt.base, cmp.Or(tt.judged, twenty), tt.rework)
			finding := Finding{Text: cmp.Or(tt.text, "src/a:10 is odd"), On: cmp.Or(tt.on, "judged")}
			if got := standings(t, []Part{part}, finding); got != tt.want {
				t.Errorf("it stands at\n%s, want\n%s", got, tt.want)
			}
		})
	}
}

func TestAFindingStandsInItsOwnSubtasksPart(t *testing.T) {
	first, second := partOf(t, "", "echo first >a", ""), partOf(t, "", "echo second >a", "")
	first.Subtask, second.Subtask = "one", "two"
	got := standings(t, []Part{first, second}, Finding{Text: "a:1", On: "judged", Subtask: "two"})
	if want := `a 0/1 "second"`; got != want {
		t.Errorf("it stands at %s, want %s", got, want)
	}
}

func TestAnOpenFindingUnfoldsItsFile(t *testing.T) {
	parts := []Part{partOf(t, "", "lines 5 >a.lock", "")}
	plain, _, _ := Place(parts, nil)
	found, _, err := Place(parts, []Finding{{Text: "a.lock:1", On: "judged", Open: true}})
	if err != nil {
		t.Fatal(err)
	}
	if before, after := plain[0], found[0]; before.Fold == "" || after.Fold != "" || after.Digest == before.Digest {
		t.Errorf("the file was %+v, and is %+v", before, after)
	}
}
