package conformance

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

const lfsProject = `git init -q; git lfs install; git lfs track '*.bin'; echo stored >data.bin
git add -A; git -c user.name=U -c user.email=u@example.com commit -qm start; git worktree add -q --detach "$1"`

func TestConfinedWorkerCanUseGitWithLFS(t *testing.T) {
	testkit.NeedConfinement(t)
	each(t, func(t *testing.T, w wrapper) {
		const command = "echo edited >data.bin; git status --short >status.txt 2>&1; git checkout -- data.bin"
		u := w.real(t, byPrompt(map[string][]model.Response{"EDIT": {w.run(command)}}))
		u.setenv("PATH=" + proc.Getenv(u.env, "PATH") + ":" + filepath.Dir(testkit.Tool(t, "git-lfs")))
		setup := exec.Command("sh", "-ec", lfsProject, "sh", u.dir)
		setup.Dir, setup.Env = testkit.TempDir(t), u.env
		if got := u.finish(setup); got.code != 0 {
			t.Fatalf("%+v", got)
		}
		u.ask("--confine", "-w", "EDIT")
		if status := u.read("status.txt"); !strings.HasPrefix(status, "M data.bin") || u.read("data.bin") != "stored" {
			t.Errorf("git said %q, and restored %q", status, u.read("data.bin"))
		}
	})
}
