package confine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// tree makes the folders under a new root, and links written as NAME>TARGET.
func tree(t *testing.T, names ...string) string {
	t.Helper()
	root := resolve(t.TempDir())
	for _, name := range names {
		name, target, isLink := strings.Cut(name, ">")
		path := filepath.Join(root, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil && isLink {
			err = os.Symlink(filepath.Join(root, target), path)
		} else if err == nil {
			err = os.Mkdir(path, 0o755)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func granted(p Policy, env []string, path string) bool {
	return under(path, p.Grants(env))
}

func TestNoDefaultGrantHoldsWhatIsProtected(t *testing.T) {
	tests := []struct {
		name, folder, variable, protected, denied string
	}{
		{"a project in the cache", "home/.cache/project", "", "home/.cache/project", "home/.cache/project"},
		{"a cache that links to the project's parent", "home/.cache>src", "", "src/project", "src/project"},
		{"a cache inside the project", "src/project/cache", "GOCACHE=ROOT/src/project/cache", "src/project", "src/project/cache"},
		{"the user's home as the cache", "home", "XDG_CACHE_HOME=ROOT/home", "src/project", "home"},
		{"a link that a command left in the cache", "home/.cache/go-build>keys", "XDG_CACHE_HOME=ROOT/home/.cache", "src/project", "keys"},
		{"state that links to the project", "home/.cli>src/project", "", "src/project", "src/project"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			root := tree(t, "src/project", "keys", tt.folder)
			env := []string{"HOME=" + root + "/home", strings.ReplaceAll(tt.variable, "ROOT", root)}
			p := Policy{Protected: []string{filepath.Join(root, tt.protected)}, State: StateIn("~", ".cli/")}
			if granted(p, env, filepath.Join(root, tt.denied)) {
				t.Errorf("granted: %v", p.Grants(env))
			}
		})
	}
}

func TestSharedTempIsGrantedUnlessItHoldsWhatIsProtected(t *testing.T) {
	p, tmp := Policy{Protected: []string{"/src/project"}}, resolve("/tmp")
	if !granted(p, nil, tmp) || granted(*p.Protect("/tmp/project"), nil, tmp) {
		t.Errorf("grants: %v, and with a project there: %v", p.Grants(nil), p.Protect("/tmp/project").Grants(nil))
	}
}

func TestOnlyFoldersThatAreNeededAreMade(t *testing.T) {
	home := tree(t)
	Policy{Writable: []string{"~/.acme", "~/.acme.json"}}.Grants([]string{"HOME=" + home, "XDG_CACHE_HOME=" + home + "/c"})
	if made, _ := filepath.Glob(home + "/*"); !slices.Equal(made, []string{home + "/.acme", home + "/c"}) {
		t.Errorf("made %q", made)
	}
}

func TestOnlyAWorktreesOwnAdminFolderIsGranted(t *testing.T) {
	root := tree(t, "git/worktrees/a", "git/worktrees/b", "a", "b")
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	write("git/worktrees/a/gitdir", root+"/a/.git")
	write("git/worktrees/b/gitdir", root+"/b/.git")
	for admin, want := range map[string]bool{"git/worktrees/a": true, "git/worktrees/b": false, "git": false} {
		write("a/.git", "gitdir: ../"+admin)
		if got := slices.Contains(Policy{}.WorkIn(root+"/a").Writable, filepath.Join(root, admin)); got != want {
			t.Errorf("with a link to %s, granted is %v", admin, got)
		}
	}
}

func TestSeatbeltProfile(t *testing.T) {
	const odd = `/Users/me/a") (allow default) ("b`
	args := seatbeltArgs([]string{odd, "/Users/me/.cli"}, Sight{})
	if want := []string{"-D", "P0=" + odd, "-D", "P1=/Users/me/.cli", "-p", args[5], "--"}; !slices.Equal(args, want) {
		t.Fatalf("got %q", args)
	}
	profile := args[5]
	denial, grant := strings.Index(profile, "(deny file-write*)"), strings.Index(profile, `(allow file-write* (subpath (param "P0")))`)
	if denial < strings.Index(profile, "(allow default)") || grant < denial {
		t.Errorf("the rules are out of order:\n%s", profile)
	}
	if strings.Contains(profile, "/Users") {
		t.Errorf("a path is in the profile:\n%s", profile)
	}
	if strings.Count(profile, "(") != strings.Count(profile, ")") {
		t.Errorf("the brackets do not pair:\n%s", profile)
	}
}

func TestDenial(t *testing.T) {
	for output, want := range map[string]string{
		"ok\nsh: cannot create /a: Permission denied\nFAIL": "sh: cannot create /a: Permission denied",
		"Error: EROFS, open '/a'":                           "Error: EROFS, open '/a'",
		"git@host: Permission denied (publickey).":          "",
		"at RandomFileAccess.open\nFAIL TestNumberOfSteps":  "",
		"want 3, got 4": "",
	} {
		if got := Denial(output); got != want {
			t.Errorf("Denial(%q) = %q", output, got)
		}
	}
}
