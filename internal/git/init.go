package git

import "context"

// Init makes dir a repository whose first commit holds the files in it. It needs no identity, and runs no hook.
func Init(ctx context.Context, dir, message string, env []string) error {
	git := command{dir: dir, env: CleanEnv(env)}.neutral().with(engineIdentity...)
	for _, args := range [][]string{{"init", "-q", "-b", "main"}, {"add", "-A", "-f"}, {"commit", "-q", "--no-gpg-sign", "-m", message}} {
		if err := git.do(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}
