// Command sverka proves that a copy of data is right, or names each difference and repairs it.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // datasets name time zones, and Windows and small containers have no zone files

	"github.com/spf13/cobra"
)

// The exit statuses are those of diff.
const (
	exitClean   = 0
	exitDiffers = 1
	exitFailed  = 2
)

// errDiffers ends a command with status 1 and no message: it did its job, and has reported what is open.
var errDiffers = errors.New("differences remain")

// heapFloor is memory that is never touched, and so takes none. It keeps Go's collector from running several times
// a batch while little else is in use, which costs a large run a tenth of its time.
var heapFloor []byte //nolint:unused // it only has to exist

func main() {
	heapFloor = make([]byte, 32<<20)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "sverka",
		Short: "Prove that a copy of data is right, or name each difference and repair it",

		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return applyEnvironment(cmd.Flags()) },
	}
	root.SetUsageTemplate(root.UsageTemplate() + environmentHelp)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		newDemoCommand(),
		newAuditCommand(),
		newSyncCommand(),
		newApplyCommand(),
		newUndoCommand(),
		newAgentCommand(),
		newRunsCommand(),
		newCheckCommand(),
		newServeCommand(),
		newTokenCommand(),
		newUserCommand(),
		newConfigSchemaCommand(),
		newVersionCommand(),
	)
	return root
}

// run is the one place where an error is printed and becomes an exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return exitClean
	case errors.Is(err, errDiffers):
		return exitDiffers
	default:
		fmt.Fprintln(stderr, "sverka:", err)
		return exitFailed
	}
}

// newGroup is a command that only holds others. Unlike cobra's own, it fails on a word that it does not know.
func newGroup(name, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	group.AddCommand(commands...)
	return group
}
