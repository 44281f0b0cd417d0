package confine

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"agent-team/internal/proc"
)

// Where tools keep their files on this system.
const (
	userCache  = "~/.cache"
	userData   = "~/.local/share"
	userConfig = "~/.config"
	pnpmConfig = "~/.config/pnpm"
)

// canDeny says that no rule can take back part of what another has allowed.
const canDeny = false

// The versions of Landlock's interface that matter here.
const (
	abiRefer    = 2 // Linux 5.19; before it, no file could be moved to another folder
	abiTruncate = 3 // Linux 6.2
)

// Sets of Landlock's rights.
const (
	fileRights   = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	folderRights = fileRights | unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR |
		unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO
	readRight = unix.LANDLOCK_ACCESS_FS_READ_FILE
	// Granted nowhere: a device node of root's own making would reach the whole disk.
	deviceRights = unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK | unix.LANDLOCK_ACCESS_FS_MAKE_CHAR
)

// sharedTemp is for programs that ignore TMPDIR.
var sharedTemp = []Place{{Path: "/tmp"}, {Path: "/var/tmp"}, {Path: "/dev/shm"}}

var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts"}

var abi = sync.OnceValues(func() (int, unix.Errno) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return int(version), errno
})

func probe() error {
	switch version, errno := abi(); {
	case errno == unix.EOPNOTSUPP:
		return errors.New("this kernel was started with Landlock switched off")
	case errno != 0:
		return fmt.Errorf("this kernel or container offers no Landlock (%w)", errno)
	case version < abiRefer:
		return errors.New("this kernel's Landlock is too old: it takes Linux 5.19")
	}
	return nil
}

// Mechanism names what confines commands, where that is Available.
func Mechanism() string {
	version, _ := abi()
	if version < abiTruncate {
		return fmt.Sprintf("Landlock ABI %d, which cannot stop a file from being truncated", version)
	}
	return fmt.Sprintf("Landlock ABI %d", version)
}

// restricted looks for the flag that Landlock requires, since the kernel does not say whether a process has a ruleset.
func restricted() bool {
	set, _ := unix.PrctlRetInt(unix.PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0)
	return set == 1
}

// enforce builds the ruleset here, where an error can be explained. The supervisor only has to enter it.
func enforce(c *proc.Command, grants []string, sight Sight) error {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: folderRights | deviceRights}
	if version, _ := abi(); version < abiTruncate {
		attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if len(sight.Hidden) > 0 { // folders can still be listed, or nobody could list the home directory
		attr.Handled_access_fs |= readRight
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr.Handled_access_fs), 0)
	if errno != 0 {
		return fmt.Errorf("create a Landlock ruleset: %w", errno)
	}
	ruleset := os.NewFile(fd, "ruleset")
	for _, device := range devices {
		_ = addRule(fd, device, attr.Handled_access_fs&fileRights) // a container may lack one
	}
	for _, path := range grants {
		if err := addRule(fd, path, attr.Handled_access_fs&folderRights); err != nil && !errors.Is(err, unix.ENOENT) {
			return errors.Join(fmt.Errorf("grant %s: %w", path, err), ruleset.Close())
		}
	}
	if len(sight.Hidden) > 0 {
		for _, path := range sight.Allowed() {
			_ = addRule(fd, path, readRight) // what cannot be opened here could not be read there
		}
	}
	c.Ruleset = ruleset
	return nil
}

func addRule(ruleset uintptr, path string, rights uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC|unix.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights | readRight
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
