package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

const environmentHelp = `
Each flag has a variable: --data-dir is SVERKA_DATA_DIR. The flag wins. A repeatable one takes a list with commas.
`

// applyEnvironment fills the flags that were not given from their variables. These are not the flags'
// defaults, or --help would print the secrets among them.
func applyEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := "SVERKA_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		text := os.Getenv(variable)
		if flag.Changed || text == "" {
			return
		}
		values := []string{text}
		if _, repeats := flag.Value.(pflag.SliceValue); repeats {
			values = strings.Split(text, ",")
			for i := range values {
				values[i] = strings.TrimSpace(values[i])
			}
		}
		for _, value := range values {
			if failure := flags.Set(flag.Name, value); failure != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", variable, failure))
			}
		}
	})
	return err
}
