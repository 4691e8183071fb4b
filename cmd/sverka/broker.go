package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"sverka/internal/client"
	"sverka/internal/protocol"
	"sverka/internal/server"
)

// brokerFlags choose the broker of a command that is its client.
type brokerFlags struct{ server.Choice }

func addBrokerFlags(cmd *cobra.Command) *brokerFlags {
	f := &brokerFlags{}
	flags := cmd.Flags()
	flags.StringVar(&f.URL, "broker", "", "the broker's `URL`")
	flags.StringVar(&f.Token, "token", "", "the `TOKEN` for --broker; prefer SVERKA_TOKEN, which other users cannot see")
	flags.StringVar(&f.CAFile, "broker-ca", "", "PEM `FILE` of the private authority that signed the broker's certificate")
	return f
}

// allowOwn adds the flags of the broker that a one-off command runs when it is given none.
func (f *brokerFlags) allowOwn(flags *pflag.FlagSet) {
	flags.Lookup("broker").Usage += "; without it, one runs inside this command"
	addStorageFlags(flags, &f.Storage)
	addRetentionFlags(flags, &f.Retention)
}

// withClient runs work with a client of the chosen broker, and then stops whatever it had to start.
func (f *brokerFlags) withClient(ctx context.Context, work func(*client.Client) error) error {
	connection, err := server.Connect(ctx, f.Choice)
	if err != nil {
		return err
	}
	c := client.New(connection.URL, connection.Token, connection.TLS)
	err = work(c)
	c.Close()
	return orFailure(err, connection.Close())
}

// withBroker runs work on the broker's own database.
func withBroker(ctx context.Context, storage server.Storage, adminToken string, work func(*server.Broker) error) error {
	b, err := server.Open(ctx, storage, adminToken)
	if err != nil {
		return err
	}
	err = work(b)
	return orFailure(err, b.Close())
}

// orFailure joins a command's result with a failure to clean up, which the silent errDiffers must not hide.
func orFailure(result, failure error) error {
	if failure != nil && errors.Is(result, errDiffers) {
		return failure
	}
	return errors.Join(result, failure)
}

func addStorageFlags(flags *pflag.FlagSet, storage *server.Storage) {
	flags.StringVar(&storage.DatabaseURL, "database-url", "", "`URL` of the broker's PostgreSQL; without it, a private one runs in --data-dir")
	flags.StringVar(&storage.Embedded.Dir, "data-dir", "", "`FOLDER` of the private PostgreSQL (default ~/.local/share/sverka; for root /var/lib/sverka)")
	addPostgresBinFlag(flags, &storage.Embedded.Bin)
}

func addPostgresBinFlag(flags *pflag.FlagSet, bin *string) {
	flags.StringVar(bin, "postgres-bin", "", "`FOLDER` of initdb and postgres, if they are in an unusual place")
}

func addRetentionFlags(flags *pflag.FlagSet, keep *protocol.Retention) {
	*keep = server.DefaultRetention()
	flags.DurationVar(&keep.Bodies, "keep-bodies", keep.Bodies, "how long the broker keeps rows that it has delivered")
	flags.DurationVar(&keep.History, "keep-history", keep.History, "how long the broker keeps ended packets and resolved discrepancies")
}
