package codex

import (
	"path/filepath"
	"syscall"

	"agent-team/internal/agent/backend"
)

// equip lets a worker build and test: it gets the network, the caches and a temporary folder of its own.
// It does not get the shared temporary folder, in which the project or another worktree may lie.
func equip(l *backend.Launch, req backend.Request) {
	roots := req.Policy().Protect(gitFolder(req.Dir)).Folders(req.Env)
	if keepsSecrets(req) {
		l.Args = append(l.Args, permissions(req, append([]string{":tmpdir"}, roots...))...)
	} else {
		l.Args = append(l.Args, workspaceWrite(roots)...)
	}
	litter := mountPoints(roots)
	l.After = func() {
		for _, path := range litter {
			_ = syscall.Rmdir(path) // removes nothing but an empty folder
		}
	}
}

// workspaceWrite are the flags for Codex's usual sandbox, in which these folders are writable too.
func workspaceWrite(roots []string) []string {
	args := append([]string{"--sandbox", "workspace-write"}, overrides(
		"sandbox_workspace_write.network_access=true", // without it a test cannot even listen on loopback
		"sandbox_workspace_write.exclude_slash_tmp=true",
		"sandbox_workspace_write.exclude_tmpdir_env_var=false",
		"sandbox_workspace_write.writable_roots=[]",
	)...)
	for _, root := range roots {
		args = append(args, "--add-dir="+root)
	}
	return args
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
