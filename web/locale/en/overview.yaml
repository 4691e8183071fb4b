# Overview
overview.links: Links
overview.datasets: Datasets
overview.no_links: Nothing has been compared yet.
overview.no_links.next: Audit a copy against its source, and the link will appear here.
overview.no_datasets: No dataset is being watched.
overview.no_datasets.next: Check a day's files against a roster, and its calendar will appear here.
overview.source_heard: Source reported
overview.target_heard: Target reported
overview.matching: Rows that match
overview.of_rows:
  one: "{matching} of {n} row"
  other: "{matching} of {n} rows"
overview.search: Source or target
overview.last_run: Last run
overview.coverage: Coverage
overview.of_partitions:
  one: of {n} partition
  other: of {n} partitions
overview.open: Open
overview.accepted:
  one: "{n} accepted"
  other: "{n} accepted"
overview.to_decide: Wait for a decision
overview.overdue: Overdue
overview.trend: Open after each audit
overview.trend_about: Open discrepancies went from {from} to {to}
overview.peak: at most {n}
overview.current: "Latest published:"
overview.never_published: Nothing published yet
standing.equal: Equal
standing.qualified: Equal as compared
standing.near: Within the threshold
standing.unequal: Different
standing.unknown: Not fully compared
overview.broken.failed: The latest run failed, so these figures may be out of date.
overview.broken.interrupted: The latest run was interrupted, so these figures may be out of date.
overview.written:
  one: An apply or an undo has changed {n} table since it was compared. Audit again.
  other: An apply or an undo has changed {n} tables since they were compared. Audit again.
