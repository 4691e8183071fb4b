package localpg

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// postmaster is what a server says of itself in its pid file, which outlives a crash.
type postmaster struct {
	pid          int
	port, status string
}

func (s *Server) pidPath() string { return filepath.Join(s.cluster, "postmaster.pid") }

// pidFile is the zero value while the file is absent or incomplete.
func (s *Server) pidFile() postmaster {
	const pidLine, portLine, statusLine = 0, 3, 7
	text, _ := os.ReadFile(s.pidPath())
	lines := strings.Split(string(text), "\n")
	if len(lines) <= statusLine {
		return postmaster{}
	}
	pid, _ := strconv.Atoi(strings.TrimSpace(lines[pidLine]))
	return postmaster{pid: pid, port: strings.TrimSpace(lines[portLine]), status: strings.TrimSpace(lines[statusLine])}
}

// isZombie finds a killed process that nobody has collected, as happens in a container with no init.
func isZombie(pid int) bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return bytes.Contains(status, []byte("\nState:\tZ"))
}
