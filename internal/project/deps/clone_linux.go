package deps

import "io/fs"

// cloneFile leaves it to copy_file_range, which Go uses here, and which shares blocks on btrfs and XFS.
func cloneFile(from, to string) (fs.FileInfo, error) { return copyBytes(from, to) }
