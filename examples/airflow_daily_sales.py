"""An Airflow 3 DAG that waits until yesterday's parts are whole, publishes them, and only then builds the report.

It needs a connection named `sverka`, whose password is a producer's token:

    airflow connections add sverka --conn-uri 'http://:TOKEN@127.0.0.1:8080'

Set the connection's schema to `https` for a broker behind TLS. docs/guides/completeness.md says how the parts get there.
Each part needs a `location` under EXPORTS and a `checksum` of the form `sha256:HEX`, as `sverka check` reports them.
"""

import hashlib
import json
import logging
import shutil
from datetime import date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen
from zoneinfo import ZoneInfo

from airflow.sdk import Connection, PokeReturnValue, dag, get_current_context, task

DATASET = "sales"
EXPORTS = Path("/data/exports")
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


def verified_copy(part: dict[str, Any], folder: Path) -> Path:
    """Copies a published part, and verifies the copy: a re-export in place may change the file at any moment."""
    location = Path(part["location"])
    if location.is_absolute() or ".." in location.parts:
        raise RuntimeError(f"{location} does not lie under {EXPORTS}")
    copy = folder / location
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(EXPORTS / location, copy)
    digest = hashlib.sha256()
    with copy.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    found = f"sha256:{digest.hexdigest()}"
    if found != part.get("checksum", "").lower():
        raise RuntimeError(f"{location} is not the file that was published: it has {found}, and the publication {part.get('checksum')}")
    return copy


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
        """Replace the last loop with the report. It reads verified copies of the publication's parts, never the folder."""
        for waiver in publication["waivers"]:
            log.warning("%s is left out, waived by %s: %s", waiver["key"], waiver["by"], waiver["reason"])
        with TemporaryDirectory() as folder:
            copies = [verified_copy(part, Path(folder)) for part in publication["parts"]]
            for part, copy in zip(publication["parts"], copies):
                log.info("revision %s, %s: %s rows in %s", publication["revision"], part["key"], part["count"], copy)

    build_report(publish(wait_for_whole_day()))


daily_sales()
