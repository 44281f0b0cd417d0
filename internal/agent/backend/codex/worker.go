package codex

import (
	"path/filepath"
	"syscall"

	"agent-team/internal/agent/backend"
)

// equip lets a worker build and test: it gets the network, the caches and a temporary folder of its own.
// It does not get the shared temporary folder, in which the project or another worktree may lie.
func equip(l *backend.Launch, req backend.Request) {
	l.Args = append(l.Args, "--sandbox", "workspace-write")
	l.Args = append(l.Args, overrides(
		"sandbox_workspace_write.network_access=true", // without it a test cannot even listen on loopback
		"sandbox_workspace_write.exclude_slash_tmp=true",
		"sandbox_workspace_write.exclude_tmpdir_env_var=false",
		"sandbox_workspace_write.writable_roots=[]",
	)...)

	roots := req.Policy().Protect(gitFolder(req.Dir)).Folders(req.Env)
	for _, root := range roots {
		l.Args = append(l.Args, "--add-dir="+root)
	}
	litter := mountPoints(roots)
	l.After = func() {
		for _, path := range litter {
			_ = syscall.Rmdir(path) // removes nothing but an empty folder
		}
	}
}

// mountPoints lists the folders that the sandbox will create in order to protect their names.
// Codex leaves them behind when it ends during a command.
func mountPoints(roots []string) (paths []string) {
	for _, root := range roots {
		for _, name := range []string{".agents", ".aws", ".codex", ".git"} {
			if path := filepath.Join(root, name); !exists(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// gitFolder is a path inside the git data of the repository that dir belongs to, or dir where there is none.
func gitFolder(dir string) string {
	for _, folder := range backend.Ancestors(dir) {
		if target := backend.LinkedGit(folder); target != "" {
			return target
		}
		if path := filepath.Join(folder, ".git"); exists(filepath.Join(path, "HEAD")) {
			return path
		}
	}
	return dir
}
