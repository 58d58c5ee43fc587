package proctest

import (
	"runtime"
	"syscall"
)

// PeakResidentBytes is the most memory that the process ever held, as the kernel recorded it. Call it after Stop or Kill.
func (p *Process) PeakResidentBytes() int64 {
	peak := p.cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}
