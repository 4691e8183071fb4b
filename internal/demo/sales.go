package demo

import (
	"context"
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"sverka/internal/client"
	"sverka/internal/protocol"
)

const (
	dataset  = "daily-sales"
	producer = "sales-export"
)

var roster = []protocol.Member{
	{Key: "airport", Owner: "travel-retail-team"},
	{Key: "harbour", Owner: "coast-team"},
	{Key: "old-town", Owner: "city-team"},
	{Key: "riverside", Owner: "city-team"},
	{Key: "station", Owner: "travel-retail-team"},
}

// The days that did not go plainly, by how long ago they were. Every other is delivered whole and published.
const (
	stillArriving = 0
	readyForYou   = 1
	oneShopLate   = 2
	cutShort      = 4
	sentTwice     = 6
	waived        = 9
	exportedAgain = 15
	silent        = 20
)

// deliverSales plays five weeks of a nightly export of each shop's sales.
func (s *story) deliverSales(ctx context.Context) error {
	if _, err := s.operator.PutDataset(ctx, dataset, protocol.DatasetSettings{}); err != nil {
		return err
	}
	if err := s.operator.PutRoster(ctx, dataset, protocol.Roster{Members: roster}); err != nil {
		return err
	}
	exporter, err := s.as(ctx, producer, protocol.Grant{Roles: protocol.Roles{protocol.RoleProducer}, Dataset: dataset})
	if err != nil {
		return err
	}
	sales, err := s.shop.sales(ctx)
	if err != nil {
		return err
	}
	for day := range slices.Chunk(sales, len(roster)) {
		if err := s.deliverDay(ctx, exporter, day); err != nil {
			return fmt.Errorf("deliver the sales of %s: %w", day[0].Date, err)
		}
	}
	return nil
}

func (s *story) deliverDay(ctx context.Context, exporter *client.Client, sales []takings) error {
	day := protocol.DayKey{Dataset: dataset, Date: protocol.Date(sales[0].Date)}
	listing := export("nightly", sales)
	switch parts := listing.Parts; sales[0].DaysAgo {
	case stillArriving:
		parts[2].Status = protocol.DeliveryWriting
		listing.Parts = parts[:3]
		listing.Manifest = nil
	case readyForYou:
		_, err := exporter.ReplaceParts(ctx, day, listing)
		return err
	case oneShopLate:
		listing.Parts = slices.Delete(parts, 1, 2)
	case cutShort:
		half := *parts[3].Count / 2
		parts[3].Count = &half
	case sentTwice:
		again := parts[0]
		again.DeliveryID += ".retry"
		again.Location += ".retry"
		listing.Parts = append(listing.Parts, again)
	case waived:
		listing = export("nightly", sales[:4])
		if err := s.operator.Waive(ctx, day, sales[4].Shop, "The till's disk failed; its day is being entered from paper."); err != nil {
			return err
		}
	case exportedAgain:
		if err := publishIfReady(ctx, exporter, day, listing); err != nil {
			return err
		}
		listing = export("rerun", sales)
	case silent:
		return nil
	}
	return publishIfReady(ctx, exporter, day, listing)
}

func publishIfReady(ctx context.Context, exporter *client.Client, day protocol.DayKey, listing protocol.PartListing) error {
	verdict, err := exporter.ReplaceParts(ctx, day, listing)
	if err == nil && verdict.Ready {
		_, err = exporter.Publish(ctx, day, protocol.PublishRequest{})
	}
	return err
}

// export is one run's parts for a day, with the manifest that declares them.
func export(run string, sales []takings) protocol.PartListing {
	snapshot := protocol.Text(run + "-" + sales[0].Date)
	listing := protocol.PartListing{Prefix: run + "/", Manifest: &protocol.Manifest{SnapshotID: snapshot}}
	var revenue decimal.Decimal
	for _, t := range sales {
		path := fmt.Sprintf("%s/%s/%s.csv", run, t.Date, t.Shop)
		listing.Parts = append(listing.Parts, protocol.Part{
			Key: protocol.Text(t.Shop), SnapshotID: snapshot, DeliveryID: protocol.Text(path), Location: path,
			Count: &t.Lines, Checksum: t.Checksum, Totals: protocol.Totals{"revenue": protocol.Text(t.Revenue.StringFixed(2))},
		})
		listing.Manifest.Parts = append(listing.Manifest.Parts, protocol.ManifestPart{Key: protocol.Text(t.Shop), Count: &t.Lines, Checksum: t.Checksum})
		revenue = revenue.Add(t.Revenue)
	}
	listing.Manifest.Totals = protocol.Totals{"revenue": protocol.Text(revenue.StringFixed(2))}
	return listing
}
