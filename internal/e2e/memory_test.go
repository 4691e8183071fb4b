package e2e

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// watchMemory answers, once the process has ended, the peak of its resident memory in MiB, or 0 where there is no /proc.
// The figure in its resource usage would not do: it starts from the test's own, which a child inherits until its exec.
func (p *process) watchMemory() (mebibytes float64) {
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
		if _, peak, found := strings.Cut(string(status), "VmHWM:"); found {
			var kibibytes float64
			_, _ = fmt.Sscan(peak, &kibibytes)
			mebibytes = kibibytes / 1024
		}
		select {
		case <-p.ended:
			return mebibytes
		case <-time.After(20 * time.Millisecond):
		}
	}
}
