package proc

import (
	"os"
	"os/exec"
	"syscall"
)

// Detached is a program that must outlive its caller, the caller's process group and its session.
type Detached struct {
	Argv []string
	Env  []string
	Log  *os.File // takes its stdout and stderr
	Keep *os.File // becomes its descriptor 3
}

// Start returns once the program has been started. It is nobody's child, so ending the caller's tree misses it too.
func (d Detached) Start() error {
	cmd := exec.Command("/bin/sh", append([]string{"-c", `"$@" &`, "sh"}, d.Argv...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = "/", d.Env, d.Log, d.Log, []*os.File{d.Keep}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd.Run()
}

// Kept returns the file that a Detached program was handed. Its own children do not get it.
func Kept() *os.File {
	const descriptor = 3
	syscall.CloseOnExec(descriptor)
	return os.NewFile(descriptor, "kept")
}
