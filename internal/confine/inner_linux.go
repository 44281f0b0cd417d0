package confine

import (
	"encoding/json"
	"fmt"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Landlock binds one thread, and Go runs init on one thread only. Every program that can write an Inner's prefix
// can also obey it in this way.
func init() {
	if len(os.Args) > 3 && os.Args[1] == innerFlag {
		err := becomeInner(os.Args[2], os.Args[3:])
		fmt.Fprintf(os.Stderr, "team: error: confine %s: %v\n", os.Args[3], err)
		os.Exit(126)
	}
}

// becomeInner returns only when the command could not be started.
func becomeInner(limits string, argv []string) error {
	var in Inner
	if err := json.Unmarshal([]byte(limits), &in); err != nil {
		return err
	}
	writeRights := uint64(folderRights) // a ruleset that does not grant them lets no file move to another folder
	if version, _ := abi(); version < abiTruncate {
		writeRights &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: writeRights | readRight}
	size := unsafe.Sizeof(attr.Handled_access_fs)
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), size, 0)
	if errno != 0 {
		return fmt.Errorf("create a Landlock ruleset: %w", errno)
	}
	// What cannot be opened here could not be used by the command.
	for _, path := range in.Read.Allowed() {
		_ = addRule(ruleset, path, readRight)
	}
	for _, path := range in.Write.Allowed() {
		_ = addRule(ruleset, path, writeRights)
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return fmt.Errorf("enter a Landlock ruleset: %w", errno)
	}
	return syscall.Exec(argv[0], argv, os.Environ())
}
