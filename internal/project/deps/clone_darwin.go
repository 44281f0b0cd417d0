package deps

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// cloneFile shares blocks on APFS, and copies them to another volume.
func cloneFile(from, to string) (fs.FileInfo, error) {
	info, err := os.Stat(from) // first, so that a write during the copy shows as a change
	if err != nil || unix.Clonefile(from, to, 0) != nil {
		return copyBytes(from, to)
	}
	return info, nil
}
