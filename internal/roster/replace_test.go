package roster

import (
	"os"
	"path/filepath"
	"testing"

	"agent-team/internal/home"
	"agent-team/internal/testkit"
)

func TestReplaceKeepsTrustAsItWas(t *testing.T) {
	const theirs, edited = `{"project": {"setup": "theirs"}}`, `{"project": {"setup": "edited"}} // by hand`
	for _, tt := range []struct {
		name, before    string
		trusted, usable bool
	}{
		{"new", "", false, true},
		{"trusted", theirs, true, true},
		{"untrusted", theirs, false, false},
		{"broken", theirs + "}", false, false},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := Sources{Home: home.Dir(t.TempDir()), Root: t.TempDir(), Repository: "repository"}
			if tt.before != "" {
				testkit.WriteFile(t, s.ProjectFile(), tt.before)
			}
			if trust, _ := s.Trust(); tt.trusted && trust.Record() != nil {
				t.Fatal("the file could not be trusted")
			}
			old, err := s.Text(ProjectLayer)
			if err == nil {
				_, err = s.Replace(ProjectLayer, old.Version, edited, func(*Roster) error { return nil })
			}
			if saved, _ := os.ReadFile(s.ProjectFile()); err != nil || string(saved) != edited {
				t.Fatalf("saved %q: %v", saved, err)
			}
			if _, err := s.Load(); (err == nil) != tt.usable {
				t.Errorf("Load: %v; want usable: %v", err, tt.usable)
			}
			if _, err := s.Replace(ProjectLayer, old.Version, theirs, func(*Roster) error { return nil }); err == nil {
				t.Error("an edit of an earlier version was saved")
			}
		})
	}
}

func TestTextFollowsNoLinkOutOfTheProject(t *testing.T) {
	s := Sources{Home: home.Dir(t.TempDir()), Root: t.TempDir()}
	outside := testkit.WriteFile(t, filepath.Join(t.TempDir(), "team.json"), "{}")
	if err := os.Symlink(filepath.Dir(outside), filepath.Join(s.Root, ".team")); err != nil {
		t.Fatal(err)
	}
	if text, err := s.Text(ProjectLayer); err == nil {
		t.Errorf("read %+v", text)
	}
}
