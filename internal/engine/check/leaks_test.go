package check

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agent-team/internal/git"
	"agent-team/internal/secret"
	"agent-team/internal/testkit"
)

// BenchmarkScan reads a change of 10 MB out of git, and searches it for 30 known values and for every format.
func BenchmarkScan(b *testing.B) {
	dir, env := testkit.TempDir(b), testkit.Env(b)
	commit := func() {
		const script = "git init -q && git add -A && " +
			"git -c user.name=U -c user.email=u@example.com commit -q --allow-empty -m m"
		command := exec.Command("sh", "-c", script)
		command.Dir, command.Env = dir, env
		if out, err := command.CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
	}
	commit()
	source, err := os.ReadFile("due.go")
	if err != nil {
		b.Fatal(err)
	}
	known := &secret.Known{}
	const files, size = 100, 100_000
	for i := range files {
		text := strings.Repeat(string(source), size/len(source)+1)[:size] + fmt.Sprint(i)
		if i < 30 {
			value := fmt.Sprintf("%.16x", sha256.Sum256([]byte(text)))
			known.LearnVariables([]string{fmt.Sprintf("V%d_TOKEN=%s", i, value)})
			text += value
		}
		testkit.WriteFile(b, filepath.Join(dir, fmt.Sprint(i, ".go")), text)
	}
	commit()
	repo, err := git.Open(b.Context(), dir, env)
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(files * size)
	for b.Loop() {
		edits, err := repo.Edits(b.Context(), "HEAD^", "HEAD", func(string) bool { return true })
		if leaks := leaksIn(known, edits); err != nil || len(leaks) != 30 {
			b.Fatalf("found %d leaks: %v", len(leaks), err)
		}
		for _, edit := range edits {
			secret.AddedFormats("", string(edit.After))
		}
	}
}
