package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"agent-team/internal/proc"
)

// Git would wait for a remote for ever. A transfer may take any time as long as it moves.
const (
	// httpPatience is how long nothing may move over HTTP, which git can tell by itself.
	httpPatience = 2 * time.Minute
	// remotePatience is how long git may show no sign of life. It covers a person who is asked for a passphrase, and
	// the end of a slow push, which lies in the buffers of ssh where git cannot see it.
	remotePatience = 5 * time.Minute
)

// patience waits for as long as the remote may take. moved tells whether git has shown a sign of life since it was
// last asked. It returns the error with which to give up, or nil once ctx has ended.
type patience func(ctx context.Context, moved func() bool) error

// forSilence gives up when nothing has moved for the limit. It counts looks, so a computer's sleep is no silence.
func forSilence(limit time.Duration) patience {
	const looks = 300
	return func(ctx context.Context, moved func() bool) error {
		ticker := time.NewTicker(limit / looks)
		defer ticker.Stop()
		for silent := 0; silent < looks; silent++ {
			select {
			case <-ctx.Done():
				return nil
			case <-ticker.C:
			}
			if moved() {
				silent = -1
			}
		}
		return fmt.Errorf("the remote did not answer for %s", limit)
	}
}

// toRemote returns the command for a transfer with this URL. Over HTTP or a helper such as s3:: git can be silent
// while data moves, so its signs of life are watched only on the other ways, such as ssh.
func (c command) toRemote(url string) command {
	if regexp.MustCompile(`^\w[\w+.-]*:(:|//)`).MatchString(url) &&
		!regexp.MustCompile(`^(ssh|git|git\+ssh|ssh\+git|file)://`).MatchString(url) {
		c.patience = func(context.Context, func() bool) error { return nil }
	}
	return c
}

// reach runs a subcommand that talks to a remote, and gives up if that stalls. It looks only at what git traces and
// at the progress that a push prints, so the user's own ssh command and its options stay as they are.
func (c command) reach(ctx context.Context, args ...string) (string, error) {
	dir, err := os.MkdirTemp("", "team-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	dir, _ = filepath.Abs(dir) // git takes no other path for a trace
	signs, err := os.OpenFile(filepath.Join(dir, "signs"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return "", err
	}
	defer signs.Close()
	c = c.config("http.lowSpeedLimit=1", fmt.Sprint("http.lowSpeedTime=", httpPatience.Seconds())).with(
		"GIT_TRACE_PACKET="+signs.Name(), "GIT_TRACE_PACKFILE="+signs.Name(),
		"LANGUAGE=en") // git's words choose a hint, and tell its progress from its errors
	c.progress = signs
	moved := func() bool {
		info, err := signs.Stat()
		if err != nil || info.Size() == 0 {
			return false
		}
		_ = signs.Truncate(0) // or it would grow as large as a fetched pack
		return true
	}

	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	wait := c.patience
	if wait == nil {
		wait = forSilence(remotePatience)
	}
	go func() {
		if err := wait(ctx, moved); err != nil {
			giveUp(err)
		}
	}()
	out, err := c.run(ctx, args...)
	if exit, ok := errors.AsType[*proc.ExitError](err); ok {
		exit.Stderr = withoutProgress(exit.Stderr)
	}
	return out, err
}

// withoutProgress takes out what git and the remote print while objects are packed and sent.
func withoutProgress(said string) string {
	const meter = `(?:Enumerating|Counting|Compressing|Writing) objects: |Resolving deltas: |Delta compression |Total \d`
	progress := regexp.MustCompile(`^(?:remote: )?(?:` + meter + `)`)
	lines := strings.FieldsFunc(said, func(r rune) bool { return r == '\r' || r == '\n' })
	return strings.Join(slices.DeleteFunc(lines, progress.MatchString), "\n")
}
