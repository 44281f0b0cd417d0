package store

import "golang.org/x/sys/unix"

// FullFolder returns the first of the folders whose disk has next to no room, or "".
func FullFolder(dirs ...string) string {
	const leastBytes, leastFiles = 1 << 20, 16
	for _, dir := range dirs {
		var disk unix.Statfs_t
		if unix.Statfs(dir, &disk) != nil || disk.Blocks == 0 {
			continue
		}
		if disk.Bavail*uint64(disk.Bsize) < leastBytes || disk.Files > 0 && disk.Ffree < leastFiles {
			return dir
		}
	}
	return ""
}

// FreeBytes is how much room the folder's disk has, or 0 when that cannot be told.
func FreeBytes(dir string) int64 {
	var disk unix.Statfs_t
	if unix.Statfs(dir, &disk) != nil {
		return 0
	}
	return int64(disk.Bavail * uint64(disk.Bsize))
}
