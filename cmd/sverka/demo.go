package main

import (
	"log/slog"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"sverka/internal/demo"
	"sverka/internal/server"
)

func newDemoCommand() *cobra.Command {
	var options demo.Options
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run everything on a sample shop whose copy has drifted",
		Long: "Audit and repair a sample shop, then leave the console and the agents running, so that what you approve is applied.\n" +
			"It runs on a PostgreSQL of its own in a throwaway folder, and never reads SVERKA_DATABASE_URL.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// No later run would adopt this server, so a closed terminal or pipe must not end the process before it is stopped.
			signal.Ignore(syscall.SIGPIPE)
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP)
			defer stop()
			options.Out = cmd.OutOrStdout()
			options.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
			return demo.Run(ctx, options)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Listen, "listen", server.DefaultConfig().Listen, "`ADDRESS` of the API and the console")
	flags.StringVar(&options.Postgres.Dir, "data-dir", "", "`FOLDER` in which to make the throwaway one (default: the temporary folder)")
	addPostgresBinFlag(flags, &options.Postgres.Bin)
	return cmd
}
