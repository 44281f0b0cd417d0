package deps

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// cloneFile shares blocks on APFS, and copies them to another volume.
func cloneFile(from, to string) (fs.FileInfo, error) {
	if unix.Clonefile(from, to, 0) != nil {
		return copyBytes(from, to)
	}
	return os.Stat(from)
}
