"""An Airflow 3 DAG that waits until yesterday's parts are whole, publishes them, and only then builds the report.

It needs a connection named `sverka`, whose password is a producer's token:

    airflow connections add sverka --conn-uri 'http://:TOKEN@127.0.0.1:8080'

Set the connection's schema to `https` for a broker behind TLS. docs/completeness.md says how the parts get there.
"""

import json
import logging
from datetime import date, datetime, timedelta
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen
from zoneinfo import ZoneInfo

from airflow.sdk import Connection, PokeReturnValue, dag, get_current_context, task

DATASET = "sales"
TIMEZONE = ZoneInfo("UTC")  # the dataset's
OBSTACLES = ("missing", "stale", "extra", "duplicates", "problems", "late")

log = logging.getLogger(__name__)


def data_date() -> date:
    """The day before the run's own, so that a backfill checks its day and not yesterday."""
    run = get_current_context()["dag_run"]
    moment: datetime = run.logical_date or run.run_after
    return moment.astimezone(TIMEZONE).date() - timedelta(days=1)


def call_day(method: str, tail: str = "", body: dict[str, Any] | None = None) -> dict[str, Any]:
    """Calls the broker about the data date. A refusal raises, with the broker's own words."""
    broker = Connection.get("sverka")
    address = f"{broker.schema or 'http'}://{broker.host}" + (f":{broker.port}" if broker.port else "")
    request = Request(
        f"{address}/datasets/{quote(DATASET, safe='')}/days/{data_date()}{tail}",
        method=method,
        data=None if body is None else json.dumps(body).encode(),
        headers={"Authorization": f"Bearer {broker.password}"},
    )
    try:
        with urlopen(request, timeout=60) as response:
            answer: dict[str, Any] = json.load(response)
            return answer
    except HTTPError as refusal:
        raise RuntimeError(f"the broker answered {refusal.code}: {refusal.read().decode(errors='replace')}") from None


@dag(
    schedule="@daily",
    start_date=datetime(2026, 1, 1, tzinfo=TIMEZONE),
    catchup=False,
    default_args={"retries": 3, "retry_delay": timedelta(minutes=1)},
)
def daily_sales() -> None:
    @task.sensor(mode="reschedule", poke_interval=60, timeout=12 * 60 * 60)
    def wait_for_whole_day() -> PokeReturnValue:
        verdict = call_day("GET")
        for name in OBSTACLES:
            if verdict[name]:
                log.info("%s: %s", name, verdict[name])
        whole_set = {name: verdict[name] for name in ("snapshot_id", "close_version")}
        return PokeReturnValue(is_done=verdict["ready"], xcom_value=whole_set)

    @task
    def publish(whole_set: dict[str, Any]) -> dict[str, Any]:
        """Names the set that was seen whole, in case a newer one has begun. A retry returns the same publication."""
        return call_day("POST", "/publish", whole_set)

    @task
    def build_report(publication: dict[str, Any]) -> None:
        """Replace this with the report. It reads the publication's parts, never whatever the folder holds by now."""
        for part in publication["parts"]:
            log.info("revision %s, %s: %s rows at %s", publication["revision"], part["key"], part["count"], part.get("location"))

    build_report(publish(wait_for_whole_day()))


daily_sales()
