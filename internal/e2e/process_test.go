package e2e

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// binary is sverka, built for this run of the tests unless SVERKA_BIN names one.
var binary = os.Getenv("SVERKA_BIN")

// dataDir takes the undo journals of all runs that are given no folder of their own.
var dataDir string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "sverka-e2e-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	dataDir = filepath.Join(dir, "data")
	if binary == "" {
		binary = filepath.Join(dir, "sverka")
		if out, err := exec.CommandContext(context.Background(), "go", "build", "-o", binary, "sverka/cmd/sverka").CombinedOutput(); err != nil {
			panic(fmt.Sprintf("build sverka: %v\n%s", err, out))
		}
	}
	m.Run()
}

// output collects a stream of a running process.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// process is a running program. It is killed when the test ends, and its standard error is logged if the test has failed.
type process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr output
	ended          chan struct{}
}

// start runs sverka with no SVERKA_ variable but those given, and its data folder.
func start(t testing.TB, env []string, args ...string) *process {
	t.Helper()
	if slices.Contains(args, "--broker") { // no private PostgreSQL will lie there
		env = append([]string{"SVERKA_DATA_DIR=" + dataDir}, env...)
	}
	return startProgram(t, env, binary, args...)
}

func startProgram(t testing.TB, env []string, program string, args ...string) *process {
	t.Helper()
	p := &process{t: t, cmd: exec.CommandContext(context.Background(), program, args...), ended: make(chan struct{})}
	p.cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SVERKA_") }), env...)
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = &p.stdout, &p.stderr, time.Second
	require.NoError(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.ended)
	}()
	t.Cleanup(func() {
		p.kill()
		if t.Failed() {
			t.Logf("%s said:\n%.4000s", args[0], p.stderr.String())
		}
	})
	return p
}

// wait answers the exit status.
func (p *process) wait() int {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(5 * time.Minute):
		p.t.Fatal("the process does not end")
	}
	return p.cmd.ProcessState.ExitCode()
}

// kill is kill -9.
func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	<-p.ended
}

// eventually waits for something that another process brings about.
func eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !happened(); time.Sleep(25 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "waited in vain for %s", what)
	}
}
