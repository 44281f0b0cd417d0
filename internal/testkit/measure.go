package testkit

import (
	"os/exec"
	"runtime"
	"slices"
	"syscall"
)

// PeakMB is the peak memory of the largest process of a command that has ended.
func PeakMB(cmd *exec.Cmd) float64 {
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // which counts bytes, where Linux counts kilobytes
		peak /= 1024
	}
	return peak
}

// Median needs at least one sample.
func Median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
