package roster

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"agent-team/internal/fail"
	"agent-team/internal/store"
)

// Draft is a team.json that is being edited.
type Draft struct {
	*Document
	Roster *Roster // as it was before the edit, from this layer and those below; it may be invalid

	layer Layer
	below *Roster // from the layers below alone

	origins map[string]origin
}

// Edited is what an edit did.
type Edited struct {
	File    string `json:"file"`
	Changed bool   `json:"changed"`
}

// Edit changes the HomeLayer's or the ProjectLayer's file, which need not exist
// yet. Nothing is written unless the roster that results is valid. A project's
// file that could take effect before still can, and one that could not gains no trust.
func (s Sources) Edit(layer Layer, change func(*Draft) error) (Edited, error) {
	s, file, blank := s.forEditing(layer)
	edited := Edited{File: file}
	unlock, err := s.lock()
	if err != nil {
		return edited, err
	}
	defer unlock()

	old, err := readFile(file)
	absent := errors.Is(err, fs.ErrNotExist)
	if absent {
		old = blank
	} else if err != nil {
		return edited, fail.Usage("read the roster: %w", err)
	}
	before := s.read(map[string][]byte{file: old})
	text, err := before.draft(old, change)
	if err != nil {
		return edited, err
	}
	after := s.read(map[string][]byte{file: text})
	if _, err := after.result(); err != nil {
		return edited, fail.Usage("%w", err).Hint("nothing was changed")
	}
	edited.Changed = absent || !bytes.Equal(text, old)
	if !edited.Changed {
		return edited, nil
	}
	if layer == HomeLayer {
		return edited, s.writeHome(text, after)
	}
	return edited, s.writeProject(text, s.judge(before).Granted(), after)
}

// forEditing returns the sources that must stay valid, the layer's file, and what that begins as.
func (s Sources) forEditing(layer Layer) (_ Sources, file string, blank []byte) {
	file, blank = s.ProjectFile(), []byte("{\n  \"version\": 1\n}\n")
	if layer == HomeLayer {
		s.Root = "" // the home's file serves every project, so it must be valid alone
		file = s.Home.Roster()
		if len(s.read(nil).layers) == 0 { // the starter would override a plugin's seats
			blank = Starter()
		}
	}
	return s, file, blank
}

// lock makes edits take turns, so that none is lost. It locks the folder, since a write replaces the file.
func (s Sources) lock() (unlock func(), err error) {
	if err := store.MakeDir(string(s.Home)); err != nil {
		return nil, err
	}
	lock := flock.New(string(s.Home), flock.SetFlag(os.O_RDONLY))
	return func() { _ = lock.Close() }, lock.Lock()
}

// draft applies change to the last layer, whose bytes are data.
func (l *loader) draft(data []byte, change func(*Draft) error) ([]byte, error) {
	if l.origins == nil { // a file did not parse, so nothing was merged
		return nil, l.failure()
	}
	document, err := newDocument(data)
	if err != nil {
		return nil, err
	}
	last := len(l.layers) - 1
	below := &merged(l.layers[:last]).roster
	if err := change(&Draft{document, &l.roster, l.layers[last].kind, below, l.origins}); err != nil {
		return nil, err
	}
	return document.bytes()
}

// writeHome also keeps the copy of the schema current, if the file refers to one.
func (s Sources) writeHome(text []byte, after *loader) error {
	target, err := follow(s.Home.Roster())
	if err != nil {
		return err
	}
	reference := after.layers[len(after.layers)-1].top().child("$schema").label()
	if reference == schemaFile || reference == "./"+schemaFile {
		if err := store.Write(s.Home.Path(schemaFile), Schema()); err != nil {
			return err
		}
	}
	return replace(target, text, 0o600)
}

func (s Sources) writeProject(text []byte, wasGranted bool, after *loader) error {
	file := s.ProjectFile()
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	target, err := follow(file)
	if err != nil {
		return err
	}
	// The repository's author chose where its links lead.
	root, _ := filepath.EvalSymlinks(s.Root)
	if inside, err := filepath.Rel(root, target); err != nil || !filepath.IsLocal(inside) {
		return fail.Usage("%s leads out of the project, to %s", file, target).
			Hint("nothing was changed; edit that file yourself")
	}
	if now := s.judge(after); wasGranted && !now.Granted() {
		if err := now.Record(); err != nil {
			return err
		}
	}
	return replace(target, text, 0o644)
}

// follow resolves the links on the way to a file, which itself need not exist.
func follow(file string) (string, error) {
	if _, err := os.Lstat(file); err != nil {
		dir, err := filepath.EvalSymlinks(filepath.Dir(file))
		return filepath.Join(dir, filepath.Base(file)), err
	}
	target, err := filepath.EvalSymlinks(file)
	if err != nil {
		return "", fail.Usage("follow the link %s: %w", file, err)
	}
	return target, nil
}

// replace gives mode to a new file only.
func replace(file string, text []byte, mode fs.FileMode) error {
	if err := renameio.WriteFile(file, text, mode, renameio.WithTempDir(filepath.Dir(file))); err != nil {
		return fmt.Errorf("write %s: %w", file, err)
	}
	return nil
}
