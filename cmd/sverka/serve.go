package main

import (
	"log/slog"

	"github.com/spf13/cobra"

	"sverka/internal/server"
	"sverka/internal/version"
)

func newServeCommand() *cobra.Command {
	var storage server.Storage
	var adminToken string
	var logs *logFlags
	config := server.DefaultConfig()
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the broker and its console",
		Long: "Run the broker and its console. It migrates its database at start, and finishes running calls on SIGTERM.\n" +
			"With no token and no user yet, it makes an admin and shows the credential once.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			config.Log, err = logs.open(cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			slog.SetDefault(config.Log)
			return withBroker(cmd.Context(), storage, adminToken, func(b *server.Broker) error {
				return b.Serve(cmd.Context(), config, func(url string) error {
					config.Log.Info("listening", "url", url, "version", version.String())
					return showFirstAdmin(cmd, b, url)
				})
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&config.Listen, "listen", config.Listen, "`ADDRESS` of the API and the console")
	flags.StringVar(&adminToken, "admin-token", "", "an admin's `TOKEN`, never stored; prefer SVERKA_ADMIN_TOKEN, which other users cannot see")
	flags.StringVar(&config.TLSCert, "tls-cert", "", "PEM `FILE` of the certificate chain; serves HTTPS")
	flags.StringVar(&config.TLSKey, "tls-key", "", "PEM `FILE` of the certificate's key")
	flags.DurationVar(&config.ShutdownTimeout, "shutdown-timeout", config.ShutdownTimeout, "how long running calls may take after SIGTERM")
	flags.Uint32Var(&config.CallMemoryMiB, "call-memory", config.CallMemoryMiB, "`MIB` that running calls share; beyond it they take turns")
	flags.DurationVar(&config.PruneEvery, "prune-every", config.PruneEvery, "how often retention runs; 0 is never")
	logs = addLogFlags(flags)
	addStorageFlags(flags, &storage)
	addRetentionFlags(flags, &config.Retention)
	return cmd
}

// showFirstAdmin writes to standard output, apart from the log.
func showFirstAdmin(cmd *cobra.Command, b *server.Broker, url string) error {
	first, err := b.Auth.Bootstrap(cmd.Context())
	if first != nil && err == nil {
		cmd.Printf("This broker had no users, so it made an admin. This is shown once.\n"+
			"  console:  %s\n  user:     %s\n  password: %s\n  token:    %s\n", url, first.Name, first.Password, first.Token)
	}
	return err
}
