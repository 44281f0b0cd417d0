// Package store writes state so that a crash loses none of it: files are
// replaced atomically, logs grow by whole lines, and only the owner can read either.
package store

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// MakeDir creates a private folder and its parents.
func MakeDir(dir string) error { return os.MkdirAll(dir, 0o700) }

// Write replaces the file at path, creating its folder.
func Write(path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := MakeDir(dir); err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(dir), renameio.WithStaticPermissions(0o600))
}

// WriteJSON replaces the file at path with v as indented JSON.
func WriteJSON(path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return Write(path, append(data, '\n'))
}

// Log is a JSON Lines file that is open for appending. The caller holds the lock that makes it the only writer.
type Log struct {
	file *os.File
}

// OpenLog opens or creates the log at path. It ends a torn last line, so that the tear costs that line alone.
func OpenLog(path string) (*Log, error) {
	if err := MakeDir(filepath.Dir(path)); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	if err := endLine(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Log{file}, nil
}

func endLine(file *os.File) error {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return err
	}
	var last [1]byte
	if _, err := file.ReadAt(last[:], info.Size()-1); err != nil || last[0] == '\n' {
		return err
	}
	_, err = file.WriteString("\n")
	return err
}

// Append adds v as one line, in one write. After an error the log must be opened again.
func (l *Log) Append(v any) error {
	encoder := json.NewEncoder(l.file)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// Sync returns once what was appended would survive a power cut.
func (l *Log) Sync() error { return l.file.Sync() }

// Close closes the log.
func (l *Log) Close() error { return l.file.Close() }

// Lines calls each with every complete line of r, however long, and returns the bytes that those lines took.
// A last line without its newline is still being written, or was torn, and is left unread.
func Lines(r io.Reader, each func(line []byte) error) (int64, error) {
	var read int64
	reader := bufio.NewReader(r)
	for {
		line, err := reader.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return read, nil
		}
		if err == nil {
			err = each(line)
		}
		if err != nil {
			return read, err
		}
		read += int64(len(line))
	}
}
