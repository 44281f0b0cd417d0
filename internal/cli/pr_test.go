package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"agent-team/internal/testkit"
	"agent-team/internal/testkit/githubserver"
)

func TestPullRequestAsksBeforeItPushesYourCommits(t *testing.T) {
	t.Parallel()
	path, w := "PATH="+filepath.Dir(testkit.Tool(t, "gh"))+":/usr/bin:/bin", newWorkshop(t)
	dir := filepath.Join(w.work, "github")
	w.env = append(append(w.env, githubserver.Start(t, dir).Env...), path)
	w.run("sh", "-ec", `git branch -M main; git clone -q --bare . "$1/acme/app.git"; git remote add origin "$0.git"
		git config user.name User; git config user.email user@example.com`, githubserver.URL, dir)
	w.run(w.team, "run", "--quick", "--branch", "fix", "task")
	// A commit on top of the result is the user's as much as one below it.
	w.run("sh", "-ec", `git switch -q fix; git commit -q --allow-empty -m PRIVATE; git switch -q main`)
	for _, answer := range []struct {
		keys   string
		exit   int
		pushed bool
	}{{"\n", 3, false}, {"y\n", 0, true}} {
		terminal := w.onTerminal("pr")
		if shown := terminal.answer("[y/N]", answer.keys); !strings.Contains(shown, "1 commit of yours") {
			t.Errorf("it asks after showing:\n%s", shown)
		}
		terminal.exits(answer.exit)
		log := w.run("git", "--git-dir", dir+"/acme/app.git", "log", "--all", "--format=%s")
		if strings.Contains(log, "PRIVATE") != answer.pushed {
			t.Errorf("after the answer %q the remote has:\n%s", answer.keys, log)
		}
	}
}
