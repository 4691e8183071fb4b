package main

import (
	"strings"

	"github.com/spf13/cobra"

	"sverka/internal/protocol"
	"sverka/internal/server"
)

func newTokenCommand() *cobra.Command {
	var storage server.Storage
	var name string
	create := &cobra.Command{
		Use:     "create --name NAME --role ROLE",
		Short:   "Make an API token and print it, once",
		Example: "  SVERKA_TOKEN=$(sverka token create --name erp-agent --role source --source-id erp)",
		Args:    cobra.NoArgs,
	}
	grant := addGrantFlags(create)
	create.Flags().StringVar(&name, "name", "", "the `NAME` that stands for its holder in logs and decisions")
	_ = create.MarkFlagRequired("name") // it fails only for an unknown flag
	addStorageFlags(create.Flags(), &storage)
	create.RunE = func(cmd *cobra.Command, _ []string) error {
		return withBroker(cmd.Context(), storage, "", func(b *server.Broker) error {
			issued, err := b.Auth.CreateToken(cmd.Context(), protocol.NewToken{Name: name, Grant: grant()})
			if err == nil {
				cmd.PrintErrf("Made the token %s. It cannot be shown again.\n", issued.ID)
				cmd.Println(issued.Token)
			}
			return err
		})
	}
	return newGroup("token", "Manage API tokens, on the broker's database", create)
}

// addGrantFlags gives a function that reads the role and the scope once the flags are parsed.
func addGrantFlags(cmd *cobra.Command) func() protocol.Grant {
	var grant protocol.Grant
	var roles, known []string
	for _, role := range protocol.AllRoles() {
		known = append(known, string(role))
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&roles, "role", nil, "`ROLE`, repeatable: "+strings.Join(known, ", "))
	flags.StringVar(&grant.SourceID, "source-id", "", "only links with this source `ID`")
	flags.StringVar(&grant.TargetID, "target-id", "", "only links with this target `ID`")
	flags.StringVar(&grant.Dataset, "dataset", "", "only the dataset of this `NAME`")
	_ = cmd.MarkFlagRequired("role") // these two fail only for an unknown flag
	_ = cmd.RegisterFlagCompletionFunc("role", cobra.FixedCompletions(known, cobra.ShellCompDirectiveNoFileComp))
	return func() protocol.Grant {
		for _, role := range roles {
			grant.Roles = append(grant.Roles, protocol.Role(role))
		}
		return grant
	}
}
