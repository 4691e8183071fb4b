package demo

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"sverka/examples"
	"sverka/internal/agent"
	"sverka/internal/agent/journal"
	"sverka/internal/broker/auth"
	"sverka/internal/client"
	"sverka/internal/config"
	"sverka/internal/connector"
	"sverka/internal/connector/engines"
	"sverka/internal/display"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// story is what happens to the shop, played by clients of the broker at url.
type story struct {
	Options

	shop  shop
	url   string
	admin *auth.Credential

	config   *config.Config
	operator *client.Client
	clients  []*client.Client
}

// play tells the story, prints the sign-in, and keeps the agents running until ctx ends.
func (s *story) play(ctx context.Context) (err error) {
	defer func() {
		for _, c := range s.clients {
			c.Close()
		}
	}()
	s.config, err = config.Parse("examples/shop.yaml", examples.Shop)
	if err != nil {
		return err
	}
	if err := s.shop.create(ctx); err != nil {
		return err
	}
	grant := protocol.Grant{Roles: protocol.Roles{protocol.RoleOperator, protocol.RoleSource, protocol.RoleTarget}}
	s.operator, err = s.as(ctx, "data-team", grant)
	if err != nil {
		return err
	}

	agents, ctx := errgroup.WithContext(ctx)
	agents.Go(func() error {
		for _, act := range []func(context.Context) error{s.deliverSales, s.failToConnect, s.drift, s.audit, s.repair} {
			if err := act(ctx); err != nil {
				return err
			}
		}
		if err := s.startAgents(ctx, agents); err != nil {
			return err
		}
		s.invite()
		return nil
	})
	return agents.Wait()
}

// as makes a client with a token of its own, whose name the console shows beside what it does.
func (s *story) as(ctx context.Context, name string, grant protocol.Grant) (*client.Client, error) {
	admin := client.New(s.url, s.admin.Token, nil)
	defer admin.Close()
	issued, err := admin.CreateToken(ctx, protocol.NewToken{Name: name, Grant: grant})
	if err != nil {
		return nil, err
	}
	c := client.New(s.url, issued.Token, nil)
	s.clients = append(s.clients, c)
	return c, nil
}

func linkTo(target string) protocol.LinkKey {
	return protocol.LinkKey{SourceID: headOffice, TargetID: target}
}

func (s *story) opener(database string) agent.Opener {
	return func(ctx context.Context) (connector.Database, error) { return engines.Open(ctx, s.shop.URL(database)) }
}

// complete adds to a run's options what a command would: the config, the databases' addresses, and a journal in the demo's folder.
func (s *story) complete(options agent.Options, target string) (agent.Options, error) {
	var sourceErr, targetErr error
	options.SourceAddress, sourceErr = engines.Identity(s.shop.URL(headOffice))
	options.TargetAddress, targetErr = engines.Identity(s.shop.URL(target))
	options.Config = s.config
	options.Progress = display.Log{Logger: s.Log}
	folder := journal.Folder{DataDir: func() (string, error) { return s.Postgres.Dir, nil }}
	options.Journal = journal.Options{Mode: journal.On, Folder: folder, Target: options.TargetAddress}
	return options, errors.Join(sourceErr, targetErr)
}

// once does to the warehouse what `sverka audit` or `sverka sync` would.
func (s *story) once(ctx context.Context, options agent.Options) (*agent.Result, error) {
	return s.onceOn(ctx, warehouse, options)
}

func (s *story) onceOn(ctx context.Context, database string, options agent.Options) (*agent.Result, error) {
	options, err := s.complete(options, database)
	if err != nil {
		return nil, err
	}
	return agent.Run(ctx, s.operator.Link(linkTo(warehouse)), s.opener(headOffice), s.opener(database), options)
}

// failToConnect begins the link's history with a run that names a database which is not there.
func (s *story) failToConnect(ctx context.Context) error {
	if _, err := s.onceOn(ctx, "depot", agent.Options{}); err == nil {
		return errors.New("an audit of a database that does not exist has passed")
	}
	return ctx.Err()
}

// drift spoils the warehouse's copy in steps. The audits between them begin the link's trend.
func (s *story) drift(ctx context.Context) error {
	policies := protocol.SettingsPatch{
		"entities": jsontext.Value(`{"public.orders": {"conflict": "manual"}, "public.counterparties": {"conflict": "manual"}}`),
	}
	if err := s.operator.Link(linkTo(warehouse)).Configure(ctx, policies); err != nil {
		return err
	}
	for _, script := range []string{"edits.sql", "outage.sql"} {
		if _, err := s.once(ctx, agent.Options{NoBodies: true}); err != nil {
			return err
		}
		if err := s.shop.run(ctx, warehouse, script); err != nil {
			return err
		}
	}
	return nil
}

func (s *story) audit(ctx context.Context) error {
	s.heading("sverka audit", "The warehouse's copy has drifted from the head office's database.")
	result, err := s.once(ctx, agent.Options{})
	if err != nil {
		return err
	}
	display.Summary(s.Out, result, agent.Options{})

	one := int64(1)
	return s.operator.Link(linkTo(warehouse)).Decide(ctx, protocol.DecisionRequest{
		Filter: &protocol.DiscrepancyFilter{Entity: "public.products", SourceUID: "901"}, ExpectedCount: &one,
		Decision: protocol.Accept, Comment: "Packing material: only the warehouse stocks it.",
	})
}

func (s *story) repair(ctx context.Context) error {
	s.heading("sverka sync --table order_lines", "Each missing line brings what it refers to: its order, customer, address, product and unit.")
	options := agent.Options{Repair: true, Selection: pairing.Selection{Include: []string{"order_lines"}}}
	result, err := s.once(ctx, options)
	if err != nil {
		return err
	}
	fmt.Fprintln(s.Out, display.Applied(result))

	s.heading("sverka sync", "The rest is mended, but for what the warehouse refuses and what the link's policies leave to an operator.")
	options.Selection = pairing.Selection{}
	result, err = s.once(ctx, options)
	if err != nil {
		return err
	}
	for i := range result.Tables {
		result.Tables[i].Rows = nil // the audit has named them
	}
	display.Troubles(s.Out, result)
	fmt.Fprintln(s.Out)
	display.Summary(s.Out, result, options)
	return nil
}

func (s *story) heading(command, what string) {
	fmt.Fprintf(s.Out, "\n== %s\n%s\n\n", command, what)
}

func (s *story) invite() {
	s.heading("sverka agent", "Agents now serve both sides. Decide on something under Decisions in the console, and they apply it.\n"+
		"To add drift of your own, open a database with psql, then press \"Audit all again\" under Partitions.")
	for _, database := range []string{headOffice, warehouse} {
		if address, err := url.Parse(s.shop.URL(database)); err == nil {
			fmt.Fprintf(s.Out, "  %-12s %s\n", database+":", address.Redacted())
		}
	}
	fmt.Fprintf(s.Out, "  data-dir:    %s\n", s.Postgres.Dir)
	fmt.Fprintf(s.Out, "\n  console:     %s\n  user:        %s\n  password:    %s\n  token:       %s\n\nCtrl-C stops the demo and removes its data.\n",
		s.url, s.admin.Name, s.admin.Password, s.admin.Token)
}
