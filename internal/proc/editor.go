package proc

import (
	"context"
	"os"
	"os/exec"
)

// Edit opens the file in the user's editor, a shell command such as "code --wait", on their terminal.
func Edit(ctx context.Context, editor, file string, env []string) error {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", editor+` "$1"`, "sh", file)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, os.Stdin, os.Stderr, os.Stderr
	return cmd.Run()
}
