package api

import (
	"bytes"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/common/expfmt"

	"sverka/internal/broker"
	"sverka/internal/broker/replication"
	"sverka/internal/protocol"
)

var requestsServed = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "sverka_http_requests_total", Help: "Requests that this replica has answered.",
}, []string{"route", "status"})

func metricRoutes(s *broker.Services) []route {
	return []route{
		newRoute("GET /metrics", "Read Prometheus metrics of the links and datasets within the token's scope", datasetReaders,
			func(c call, _, _ none) (plainText, error) {
				g := gauges{registry: prometheus.NewRegistry(), byName: map[string]*prometheus.GaugeVec{}}
				if err := g.addLinks(c, s); err != nil {
					return nil, err
				}
				if err := g.addDatasets(c, s); err != nil {
					return nil, err
				}
				return g.text(c.Unscoped())
			}).withExample(`sverka_coverage{source_id="src-1c-prod",target_id="default"} 1`),
	}
}

// gauges are one scrape's values. They are read from the database each time, so replicas agree.
type gauges struct {
	registry *prometheus.Registry
	byName   map[string]*prometheus.GaugeVec
}

func (g gauges) set(name, help string, labels prometheus.Labels, value float64) {
	if g.byName[name] == nil {
		options := prometheus.GaugeOpts{Namespace: "sverka", Name: name, Help: help}
		g.byName[name] = promauto.With(g.registry).NewGaugeVec(options, slices.Collect(maps.Keys(labels)))
	}
	g.byName[name].With(labels).Set(value)
}

func (g gauges) text(withProcess bool) (plainText, error) {
	sources := prometheus.Gatherers{g.registry}
	if withProcess {
		sources = append(sources, prometheus.DefaultGatherer)
	}
	families, err := sources.Gather()
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(&text, family); err != nil {
			return nil, err
		}
	}
	return text.Bytes(), nil
}

func (g gauges) addLinks(c call, s *broker.Services) error {
	within, ok := c.LinkScope()
	if !ok || !c.May(linkReaders...) {
		return nil
	}
	links, err := s.Overviews(c, within, "")
	if err != nil {
		return err
	}
	queues, err := s.Replication.Queues(c)
	if err != nil {
		return err
	}
	queueOf := map[protocol.LinkKey]replication.Queue{}
	for _, queue := range queues {
		queueOf[queue.Link] = queue
	}
	for _, link := range links {
		g.addLink(link.LinkKey, link.Overview, queueOf[link.LinkKey])
		g.addActivity(link)
	}
	return nil
}

// addLink gives every state and kind a series, zero too, so that an alert ends rather than goes stale.
func (g gauges) addLink(key protocol.LinkKey, o protocol.Overview, queue replication.Queue) {
	link := prometheus.Labels{"source_id": key.SourceID, "target_id": key.TargetID}
	with := func(name, value string) prometheus.Labels {
		labels := maps.Clone(link)
		labels[name] = value
		return labels
	}
	g.set("consistent", "1 if the link's status is consistent.", link, oneIf(o.Consistent))
	if o.ConsistencyRatio != nil {
		g.set("consistency_ratio", "1 less open discrepancies a partition, at least 0.", link, *o.ConsistencyRatio)
	}
	if o.Rows != nil {
		g.set("matching_ratio", "Share of the compared rows that match.", link, o.Rows.Ratio)
	}
	g.set("consistency_threshold", "The least consistency ratio that passes.", link, o.Threshold)
	g.set("coverage", "Share of partitions with a fresh result.", link, o.Coverage)
	for _, state := range protocol.PartitionStates() {
		g.set("partitions", "Partitions by state.", with("state", string(state)), float64(o.Partitions[state]))
	}
	for _, kind := range protocol.Kinds() {
		g.set("discrepancies_open", "Open discrepancies by kind.", with("kind", string(kind)), float64(o.ByKind[kind]))
	}
	g.set("discrepancies_accepted", "Differences that are let stand.", link, float64(o.DiscrepanciesAccepted))
	g.set("decisions_waiting", "Discrepancies that wait for an operator.", link, float64(o.ByAction[protocol.ActionDecide]))
	g.set("queue_packets", "Unfinished packets.", link, float64(queue.Packets))
	g.set("queue_objects", "Objects queued in unfinished packets.", link, float64(queue.Objects))
	g.set("queue_age_seconds", "Age of the oldest unfinished packet.", link, queue.Age.Seconds())
}

// addActivity gives no series for what a link has never had, so that one with no agents, or no runs, raises no alert.
func (g gauges) addActivity(o protocol.LinkOverview) {
	link := prometheus.Labels{"source_id": o.SourceID, "target_id": o.TargetID}
	g.set("audit_period_seconds", "When a partition is due again; 0 is never.", link, o.AuditPeriodSeconds)
	if last := o.LastRun; last != nil {
		g.set("last_run_failed", "1 if the latest run failed or was interrupted.", link, oneIf(last.Outcome.BrokeOff()))
	}
	if o.Audited {
		g.set("last_success_timestamp_seconds", "When a run last compared all its tables, equal or not; 0 if none has.", link, unixSeconds(o.LastSuccessAt))
		g.set("last_equal_timestamp_seconds", "When a run last found its tables equal; 0 if none has.", link, unixSeconds(o.LastEqualAt))
	}
	for _, side := range []protocol.Side{protocol.Source, protocol.Target} {
		agent := o.Agents.Of(side)
		if agent == nil || agent.Heartbeat == nil {
			continue
		}
		labels := prometheus.Labels{"source_id": o.SourceID, "target_id": o.TargetID, "side": string(side)}
		g.set("agent_connected", "1 if the side's agent is connected.", labels, oneIf(agent.Connected))
		g.set("agent_heard_timestamp_seconds", "When the side's agent was last heard.", labels, unixSeconds(&agent.HeardAt))
	}
}

func oneIf(is bool) float64 {
	if is {
		return 1
	}
	return 0
}

func unixSeconds(when *time.Time) float64 {
	if when == nil {
		return 0
	}
	return float64(when.Unix())
}

func (g gauges) addDatasets(c call, s *broker.Services) error {
	only, ok := c.DatasetScope()
	if !ok {
		return nil
	}
	datasets, err := allPages(func(p protocol.Paging) (protocol.Page[protocol.Dataset], error) {
		return s.Completeness.Datasets(c, only, p)
	})
	if err != nil {
		return err
	}
	parts, err := s.Completeness.Overdue(c)
	if err != nil {
		return err
	}
	late := map[string]float64{}
	for _, part := range parts {
		if !c.MayDataset(part.Dataset) {
			continue
		}
		late[part.Dataset]++
		labels := prometheus.Labels{"dataset": part.Dataset, "date": string(part.Date), "key": part.Key, "owner": ""}
		if part.Owner != nil {
			labels["owner"] = *part.Owner
		}
		g.set("late_part_seconds", "How long a required part is past its deadline.", labels, time.Since(part.Deadline).Round(time.Second).Seconds())
	}
	for _, dataset := range datasets {
		g.set("late_parts", "Required parts of about the last week that are past their deadline.", prometheus.Labels{"dataset": dataset.Name}, late[dataset.Name])
	}
	return nil
}

func allPages[T any](list func(protocol.Paging) (protocol.Page[T], error)) ([]T, error) {
	var all []T
	for paging := (protocol.Paging{Limit: protocol.MaxLimit}); ; {
		page, err := list(paging)
		all = append(all, page.Items...)
		if err != nil || page.NextCursor == nil {
			return all, err
		}
		paging.Cursor = *page.NextCursor
	}
}
