package deps

import (
	"context"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"agent-team/internal/project/toolchain"
)

// Stock says where a run keeps its own copy of what the owner has installed. Its worktrees are
// given copies of that, so the owner may install again, or remove a folder, while the run goes on.
type Stock struct {
	Dir     string // of the copy, which may be removed between commands
	Records string // a folder for a few small files that describe the copy, and outlive it

	// Follow says that gates now run on the owner's present files, so what is installed for their manifests fits.
	Follow bool
}

// stock is the Stock in use. It writes nothing until a worktree needs a copy.
type stock struct {
	Stock
	shelves map[string]*shelf // by the folder's path in a worktree

	background context.Context
	stop       context.CancelFunc
	copying    sync.WaitGroup

	mu   sync.Mutex
	sets map[string]Files
}

// open takes up what an earlier command of the run has kept. That counts as installed, even if the owner's is gone.
func (in *Installed) open(where Stock, files []string) {
	s := &stock{Stock: where, shelves: map[string]*shelf{}, sets: map[string]Files{}}
	s.background, s.stop = context.WithCancel(context.Background())
	in.stock = s
	records := readRecords(s.Records)
	for _, record := range records {
		in.restore(record)
	}
	for _, f := range in.Folders {
		sh := newShelf(where, f, in.manifestsOf(f, files))
		if i := slices.IndexFunc(records, func(record listing) bool { return record.Folder == f }); i >= 0 {
			sh.last.Store(&records[i])
		} else {
			sh.last.Store(new(glance(f, sh.manifests)))
		}
		s.shelves[f.Path] = sh
	}
	in.Files = slices.Compact(slices.Sorted(slices.Values(append(in.Files, namesIn(s.setDir(installersFiles))...))))
}

// readRecords passes over a record that cannot be read. Its folder is then copied again.
func readRecords(dir string) (records []listing) {
	for _, file := range glob(dir, "*.json") {
		var record listing
		data, err := os.ReadFile(file)
		if err == nil && json.Unmarshal(data, &record) == nil {
			records = append(records, record)
		}
	}
	return records
}

// restore adds the record's folder, unless the owner has another in its place.
func (in *Installed) restore(record listing) {
	dir, name := path.Dir(record.Folder.Path), path.Base(record.Folder.Path)
	if in.Holds(record.Folder.Path) || record.Virtualenv && in.Python.Virtualenv[dir] != "" {
		return
	}
	in.Folders = append(in.Folders, record.Folder)
	if record.Virtualenv {
		in.Python.Virtualenv[dir] = name
		clear(in.Python.Editable) // that is for a project with no virtualenv
	}
}

// manifestsOf lists the owner's manifests and lock files that lie beside the folder or above it.
func (in *Installed) manifestsOf(f Folder, files []string) (manifests []string) {
	for _, file := range files {
		if dir := path.Dir(file); (dir == "." || within(f.Path, dir)) && toolchain.IsManifest(file) {
			manifests = append(manifests, filepath.Join(in.root, file))
		}
	}
	return manifests
}

// fill makes the run's copy of folders that a worktree has just had straight from the owner.
// A few files take no time. Many are copied in the background, so that nobody waits for two copies.
// Whoever needs a copy next repeats what has failed here, and reports it.
func (s *stock) fill(ctx context.Context, shelves []*shelf) {
	const few = 2000
	var files int64
	for _, sh := range shelves {
		sh.begun.Store(true)
		files += sh.last.Load().Tally.Files
	}
	keepAll := func(ctx context.Context) {
		for _, sh := range shelves {
			_ = sh.keep(ctx)
		}
	}
	if files <= few {
		keepAll(ctx)
		return
	}
	s.copying.Go(func() { keepAll(s.background) })
}

// Close ends any copy that is still being made in the background.
func (in *Installed) Close() {
	in.stock.stop()
	in.stock.copying.Wait()
}
