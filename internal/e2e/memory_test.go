package e2e

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// peakMemory returns the peak of a running process's resident memory in MiB, or 0 where there is no /proc.
// The figure in its resource usage would not do: it starts from the test's own, which a child inherits until its exec.
func (p *process) peakMemory() float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, _ = fmt.Sscan(peak, &kibibytes)
	return kibibytes / 1024
}

// watchMemory returns the peak once the process has ended.
func (p *process) watchMemory() (mebibytes float64) {
	for {
		mebibytes = max(mebibytes, p.peakMemory())
		select {
		case <-p.ended:
			return mebibytes
		case <-time.After(20 * time.Millisecond):
		}
	}
}
