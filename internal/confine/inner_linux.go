package confine

import (
	"encoding/json"
	"fmt"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Landlock binds one thread, and Go runs init on one thread only. In this way every program that can call Inner
// also obeys its words.
func init() {
	if len(os.Args) > 3 && os.Args[1] == innerFlag {
		err := becomeInner(os.Args[2], os.Args[3:])
		fmt.Fprintf(os.Stderr, "team: error: confine %s: %v\n", os.Args[3], err)
		os.Exit(126)
	}
}

// becomeInner returns only when the command could not be started.
func becomeInner(limits string, argv []string) error {
	var sight Sight
	if err := json.Unmarshal([]byte(limits), &sight); err != nil {
		return err
	}
	const moveRight = unix.LANDLOCK_ACCESS_FS_REFER // a ruleset that does not grant it lets no file change folders
	writeRights, writable := uint64(moveRight), []string{"/"}
	if sight.Writes != nil {
		writeRights, writable = folderRights, sight.Writes.Allowed()
	}
	if version, _ := abi(); version < abiTruncate {
		writeRights &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: writeRights | readRight}
	size := unsafe.Sizeof(attr.Handled_access_fs)
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), size, 0)
	if errno != 0 {
		return fmt.Errorf("create a Landlock ruleset: %w", errno)
	}
	for _, path := range writable {
		_ = addRule(ruleset, path, writeRights) // what cannot be opened here could not be written there
	}
	for _, path := range sight.Allowed() {
		_ = addRule(ruleset, path, readRight) // what cannot be opened here could not be read there
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return fmt.Errorf("enter a Landlock ruleset: %w", errno)
	}
	return syscall.Exec(argv[0], argv, os.Environ())
}
