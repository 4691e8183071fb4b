# Runs and agents
nav.runs: Runs
runs.about: Each command, and each session of the agents, newest first.
runs.title: Run {id}
runs.outcome: Outcome
runs.took: Took
runs.written: Rows written
runs.unknown: unknown
runs.report: Report
runs.partial: Only the partitions that were due. Others have differences.
runs.none: No run is recorded.
runs.none.next: Each audit and repair that uses this broker will be listed here.
runs.undo: To take this run back
runs.undo_about: Run it on the machine that wrote to the target, with the same --data-dir, where the journal is kept for a limited time. Stop an agent that has --repair first, or it will write the rows again. Add --dry-run to see the rows. It cannot restore sequences, or what triggers did.
runs.open: Open the run
outcome.running: Running
outcome.equal: Nothing open
outcome.differs: Differences
outcome.failed: Failed
outcome.interrupted: Interrupted
outcome.written: Done
outcome.refused: Some rows refused
agents.title: Agents
agents.none: No agents
agents.connected: Agents connected
agent.none: no agent
agent.connected: agent connected
agent.troubled: agent cannot work
agent.stopped: agent stopped
agent.silent: agent is silent
agents.heard: last heard
agents.no_repair: It runs without --repair, so the agents write nothing.
agents.forget: Forget this agent
agents.forget_about: For an agent that was retired. The link stops showing it as a fault, and its silence raises no alert.
agents.absent: No agents to answer
agents.run_once: "Run an audit, with the flags and the token that you use for this link:"
agents.start: "Or keep an agent running beside each database:"
agents.anyway: Ask anyway
agents.anyway_about: The request can wait until the agents are back. Until then its partitions do not count as covered.
refused.no_agents: "Nothing was asked: that takes a working agent on each side."
done.agent_forgotten: The agent is forgotten.
