package board

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/store"
)

const draftFolder = "drafts"

// draft is something that the user has typed and not yet sent. Only the page knows what its value means.
// Each has a file of its own, so that two tabs or two boards overwrite only a draft that both edit.
type draft struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value,omitempty"` // without one, the draft is forgotten
}

// draftFile puts a draft whose key begins with a run's id in that run's folder, so that it is forgotten with the run.
func (b *Board) draftFile(key string) string {
	home := b.config.Sources.Home
	owner := home.Path()
	if id, _, _ := strings.Cut(key, " "); id == filepath.Base(id) && filepath.IsLocal(id) {
		run := filepath.Join(home.Runs(), id)
		if _, err := os.Stat(journal.Path(run)); err == nil {
			owner = run
		}
	}
	return filepath.Join(owner, draftFolder, engine.Digest(key)+".json")
}

// readDrafts passes over a file that cannot be read, since the page must open without it.
func (b *Board) readDrafts(*http.Request) ([]draft, error) {
	home := os.DirFS(b.config.Sources.Home.Path())
	drafts := []draft{}
	for _, owner := range []string{"", "runs/*/"} {
		names, _ := fs.Glob(home, owner+draftFolder+"/*.json") // it fails only for a bad pattern
		for _, name := range names {
			var d draft
			data, err := fs.ReadFile(home, name)
			if err == nil && json.Unmarshal(data, &d) == nil {
				drafts = append(drafts, d)
			}
		}
	}
	return drafts, nil
}

func (b *Board) saveDraft(r *http.Request) (none struct{}, _ error) {
	d, err := decode[draft](r)
	if err != nil {
		return none, err
	}
	b.acting.RLock() // so that a board which is closing finishes the write
	defer b.acting.RUnlock()
	if d.Value != nil {
		return none, store.WriteJSON(b.draftFile(d.Key), d)
	}
	if err := os.Remove(b.draftFile(d.Key)); !errors.Is(err, fs.ErrNotExist) {
		return none, err
	}
	return none, nil
}
