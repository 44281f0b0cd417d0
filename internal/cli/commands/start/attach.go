package start

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/sanitize"
)

// maxAttached bounds all of a run's attachments, since each call is handed a copy.
const maxAttached = 64 << 20

// attachments are files for the members to read, by the names that they have in the run.
type attachments map[string][]byte

// read adds the file at path.
func (all attachments) read(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return fail.Usage("attach %s: it is not a file", path).Hint("give --attach once for each file")
	}
	if err == nil && info.Size()+all.size() > maxAttached {
		return fail.Usage("attach %s: the attachments are larger than the limit of %d MB", path, maxAttached>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return fail.Usage("attach: %w", err)
	}
	all.add(filepath.Base(path), data)
	return nil
}

// add returns the name that the data gets. Two files of one name are told apart by a number.
func (all attachments) add(name string, data []byte) string {
	name = sanitize.Flat(name) // macOS puts a narrow space in a screenshot's name, which no model types back
	extension := filepath.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	for n := 2; all.holdsOther(name, data); n++ {
		name = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
	all[name] = data
	return name
}

// holdsOther reports whether other data has the name. On a Mac, names that differ only in case are one file.
func (all attachments) holdsOther(name string, data []byte) bool {
	for taken, held := range all {
		if strings.EqualFold(taken, name) && !bytes.Equal(held, data) {
			return true
		}
	}
	return false
}

func (all attachments) size() (total int64) {
	for _, data := range all {
		total += int64(len(data))
	}
	return total
}
