package main

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"sverka/internal/client"
	"sverka/internal/daycheck"
)

func newCheckCommand() *cobra.Command {
	var options daycheck.Options
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check DIR --date DAY",
		Short: "Check that a day's files are a whole set, and publish it",
		Long: "Read a day's CSV, JSON Lines, Parquet or xlsx files and judge them against the roster of expected parts.\n" +
			"Exit status: 0 the day is ready, 1 it is not, 2 it could not be checked.",
		Example: "  sverka check exports --date 2026-09-15 --roster shops.csv --key-column shop --unique order_no --wait 2h --publish",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("check takes one folder: sverka check DIR --date DAY")
			}
			return nil
		},
	}
	addCheckFlags(cmd.Flags(), &options)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the verdict as JSON")
	encoding := addEncodingFlag(cmd, "the parts, the roster and the manifest")
	broker := addBrokerFlags(cmd)
	broker.allowOwn(cmd.Flags())

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options.Dir = args[0]
		options.Waiting = func(awaited string) { fmt.Fprintln(cmd.ErrOrStderr(), "waiting:", awaited) }
		decoder, err := encoding.decoder()
		if err != nil {
			return err
		}
		options.Content.Charset = decoder
		options.RosterChanged = func(note string) { fmt.Fprintln(cmd.ErrOrStderr(), note) }
		check, err := daycheck.New(options)
		if err != nil {
			return err
		}
		return broker.withClient(cmd.Context(), func(c *client.Client) error {
			result, err := check.Run(cmd.Context(), c)
			if err == nil {
				err = printCheck(cmd, result, asJSON)
			}
			if err == nil && !result.Passed() {
				return errDiffers
			}
			return err
		})
	}
	return cmd
}

func addCheckFlags(flags *pflag.FlagSet, o *daycheck.Options) {
	flags.StringVar((*string)(&o.Date), "date", "", "the `DAY` of the data, as 2026-09-15")
	flags.StringVar(&o.Pattern, "pattern", daycheck.DefaultPattern, "where parts lie under DIR: a `PATH` with {date}, {key}, {snapshot} and *")
	flags.StringVar(&o.Roster, "roster", "", "CSV `FILE` with key, and optionally owner, required, from, to (default: the dataset's roster)")
	flags.StringVar(&o.Manifest, "manifest", "", "JSON `FILE` in which the supplier declares parts, counts, checksums and totals")
	flags.StringVar(&o.Dataset, "dataset", "", "the dataset's `NAME` (default: derived from the path of DIR)")
	flags.StringVar(&o.Timezone, "timezone", "", "set the dataset's time `ZONE`, such as Europe/Berlin; a new dataset has UTC")
	flags.DurationVar(&o.Wait, "wait", 0, "keep looking for this long until the day is ready")
	flags.BoolVar(&o.Publish, "publish", false, "publish the day if it is ready")

	content := &o.Content
	flags.StringVar(&content.DateColumn, "date-column", "", "`COLUMN` that must hold the day in every row")
	flags.StringVar(&content.KeyColumn, "key-column", "", "`COLUMN` that must hold the part's key in every row")
	flags.StringArrayVar(&content.Unique, "unique", nil, "`COLUMN` of the business key, which no two rows of the day may share; repeat for a key of several")
	flags.StringArrayVar(&content.Totals, "total", nil, "`COLUMN` to add up exactly, for the manifest's total of that name; repeats")
	flags.StringArrayVar(&content.TotalSkips, "total-skip", nil, "leave the rows that match `COLUMN=GLOB` out of the totals; repeats")
	flags.StringVar((*string)(&content.DateOrder), "date-order", "", "`ORDER` of dates such as 01/02/2026: dmy or mdy")
	flags.StringVar((*string)(&content.DecimalMark), "decimal-mark", "", "decimal `MARK` of numbers such as 1,234: . or ,")
}

func printCheck(cmd *cobra.Command, result daycheck.Result, asJSON bool) error {
	if !asJSON {
		return result.Print(cmd.OutOrStdout())
	}
	for _, note := range result.Notes() {
		fmt.Fprintln(cmd.ErrOrStderr(), note)
	}
	verdict, err := json.Marshal(result.Verdict, json.Deterministic(true))
	if err == nil {
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", verdict)
	}
	return err
}
