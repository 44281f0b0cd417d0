package proc

import "golang.org/x/sys/unix"

// dropMonitoring takes from this thread the two capabilities with which root reads any process's environment in
// /proc, whatever Landlock says. Under no_new_privs no program gets them back.
func dropMonitoring() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	before := sets
	for _, capability := range []int{unix.CAP_SYS_ADMIN, unix.CAP_PERFMON} {
		set, bit := &sets[capability/32], uint32(1)<<(capability%32)
		set.Effective &^= bit
		set.Permitted &^= bit
		set.Inheritable &^= bit
	}
	if sets == before {
		return nil
	}
	return unix.Capset(&header, &sets[0])
}
