package roster

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"

	"agent-team/internal/fail"
	"agent-team/internal/sanitize"
	"agent-team/internal/store"
)

// Text is a team.json for a person to edit whole.
type Text struct {
	File    string `json:"file"`
	Text    string `json:"text"`    // of a file that does not exist, what a new one would begin as
	Version string `json:"version"` // of what is on disk; "" when nothing is
	Earlier string `json:"earlier"` // after Replace, the file that has the text from before; "" if there was none
}

// Text returns the HomeLayer's or the ProjectLayer's file, valid or not.
func (s Sources) Text(layer Layer) (Text, error) {
	s, file, blank := s.forEditing(layer)
	if layer == ProjectLayer {
		if err := s.checkInside(); err != nil {
			return Text{}, fail.Usage("read the project's roster: %w", err)
		}
	}
	data, err := readFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return Text{File: file, Text: string(blank)}, nil
	}
	var text string
	if err == nil {
		text, err = sanitize.Read(bytes.NewReader(data), maxBytes)
	}
	if err != nil {
		return Text{}, fail.Usage("read %s: %w", file, err)
	}
	return Text{File: file, Text: text, Version: digest(data)}, nil
}

// checkInside fails when the project's file is a link that leads out of it: the repository's author chose where.
func (s Sources) checkInside() error {
	if s.Root == "" {
		return errors.New("this is not a project")
	}
	root, err := os.OpenRoot(s.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	if _, err := root.Stat(".team/team.json"); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Replace puts text in place of the file that Text returned with this version, and returns it as saved.
// It keeps the promises of Edit, can also mend a broken file, and refuses one that has changed since.
// It also refuses a roster that could staff no run or that check refuses, and keeps a copy of the earlier text in the home.
func (s Sources) Replace(layer Layer, version, text string, check func(*Roster) error) (Text, error) {
	unlock, err := s.lock()
	if err != nil {
		return Text{}, err
	}
	defer unlock()
	old, err := s.Text(layer)
	if err != nil {
		return Text{}, err
	}
	// Judged between two looks at the version, so that the trust is that of the text which was edited.
	trust, broken := s.Trust()
	if again, err := s.Text(layer); err != nil || old.Version != version || again.Version != version {
		return Text{}, fail.Usage("%s has changed since it was opened", old.File).
			Hint("nothing was changed; copy your edit, and open the file again")
	}
	s, _, _ = s.forEditing(layer)
	data := []byte(text)
	after := s.read(map[string][]byte{old.File: data})
	r, err := after.result()
	if err == nil {
		err = cmp.Or(Staff{Roster: r, Hosted: true}.Check(), check(r))
	}
	if err != nil {
		return Text{}, fail.Usage("%s", err).Hint("nothing was changed")
	}
	saved := Text{File: old.File, Text: text, Version: digest(data)}
	if version != "" {
		saved.Earlier = s.Home.Path("earlier", "team-"+version[:12]+".json")
		if err := store.Write(saved.Earlier, []byte(old.Text)); err != nil {
			return Text{}, err
		}
	}
	if layer == HomeLayer {
		err = s.writeHome(data, after)
	} else {
		err = s.writeProject(data, broken == nil && (version == "" || trust != nil && trust.Granted()), after)
	}
	return saved, err
}
