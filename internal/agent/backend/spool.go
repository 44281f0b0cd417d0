package backend

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"agent-team/internal/proc"
)

const (
	// maxSpool is the most that an agent may print in one call. It keeps one that never stops from filling the disk.
	maxSpool = 1 << 30
	// spoolPace is how often the spool is read while the agent runs.
	spoolPace = 10 * time.Millisecond
)

// spool is the file that an agent has as its stdout. A pipe would lose replies: a program that writes to one
// in the background, as Node does, can exit with its last events unwritten. A write to a file is done at once.
type spool struct {
	file   *os.File
	to     io.Writer
	limit  int64
	offset int64 // how much has been passed on
}

// runSpooled runs the command with a spool, from which its Stdout is fed while it runs.
// The file has no name by then, so nothing is left of it even if this process is killed.
func runSpooled(ctx context.Context, command proc.Command, limit int64) (proc.Exit, error) {
	file, err := namelessFile()
	if err != nil {
		return proc.Exit{}, fmt.Errorf("create a file for the agent's output: %w", err)
	}
	defer file.Close()
	s := spool{file: file, to: command.Stdout, limit: limit}
	command.Stdout = file

	running, end := context.WithCancel(ctx)
	defer end()
	exited, followed := make(chan struct{}), make(chan error)
	go func() {
		err := s.follow(exited)
		end()
		followed <- err
	}()
	exit, runErr := command.Run(running)
	close(exited)
	if err := <-followed; err != nil {
		return proc.Exit{}, err
	}
	return exit, runErr
}

// namelessFile returns a private file to which every write is appended, whichever process makes it.
func namelessFile() (*os.File, error) {
	named, err := os.CreateTemp("", "agent-team-*")
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(named.Name(), os.O_RDWR|os.O_APPEND, 0)
	return file, errors.Join(err, named.Close(), os.Remove(named.Name()))
}

// follow passes on all that is written before exited closes.
func (s *spool) follow(exited <-chan struct{}) error {
	ticker := time.NewTicker(spoolPace)
	defer ticker.Stop()
	for {
		select {
		case <-exited:
			return s.catchUp()
		case <-ticker.C:
			if err := s.catchUp(); err != nil {
				return err
			}
		}
	}
}

func (s *spool) catchUp() error {
	info, err := s.file.Stat()
	if err != nil {
		return fmt.Errorf("read the agent's output: %w", err)
	}
	size := info.Size()
	switch {
	case size > s.limit:
		return fmt.Errorf("the agent printed over %d bytes, so it was ended", s.limit)
	case size == s.offset:
		return nil
	case size < s.offset: // a script wrote to /dev/stdout, which on Linux empties the file first
		s.offset = 0
	}
	n, err := io.Copy(s.to, io.NewSectionReader(s.file, s.offset, size-s.offset))
	s.offset += n
	if err != nil {
		return fmt.Errorf("read the agent's output: %w", err)
	}
	return nil
}
