package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"sverka/internal/protocol"
	"sverka/internal/server"
)

func newUserCommand() *cobra.Command {
	var storage server.Storage
	var fromStdin bool
	add := &cobra.Command{
		Use:     "add NAME --role ROLE",
		Short:   "Add a user of the console",
		Example: "  sverka user add analyst --role viewer --password-stdin < password.txt",
		Args:    cobra.ExactArgs(1),
	}
	grant := addGrantFlags(add)
	add.Flags().BoolVar(&fromStdin, "password-stdin", false, "take the password from the first line of standard input, in place of asking")
	addStorageFlags(add.Flags(), &storage)
	add.RunE = func(cmd *cobra.Command, args []string) error {
		password, err := readPassword(cmd, fromStdin)
		if err != nil {
			return err
		}
		return withBroker(cmd.Context(), storage, "", func(b *server.Broker) error {
			user, err := b.Auth.AddUser(cmd.Context(), protocol.NewUser{Name: args[0], Password: password, Grant: grant()})
			if err == nil {
				cmd.PrintErrf("Added the user %s.\n", user.Name)
			}
			return err
		})
	}
	return newGroup("user", "Manage users of the console, on the broker's database", add)
}

func readPassword(cmd *cobra.Command, fromStdin bool) (string, error) {
	if fromStdin {
		line, err := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return "", fmt.Errorf("read the password: %w", err)
		}
		// Windows editors and shells add the mark and the carriage return.
		return strings.TrimRight(strings.TrimPrefix(line, "\uFEFF"), "\r\n"), nil
	}
	terminal := int(os.Stdin.Fd())
	if !term.IsTerminal(terminal) {
		return "", errors.New("there is no terminal to ask for the password on; pipe it in with --password-stdin")
	}
	cmd.PrintErr("Password: ")
	password, err := term.ReadPassword(terminal)
	cmd.PrintErrln()
	return string(password), err
}
