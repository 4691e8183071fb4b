# The word that follows a count of states
counted.state.match: {one: совпадает, few: совпадают, many: совпадают}
counted.state.mismatch: {one: расходится, few: расходятся, many: расходятся}
counted.state.waiting: {one: ожидает, few: ожидают, many: ожидают}
counted.state.needs_items: {one: сверяется, few: сверяются, many: сверяются}
counted.state.overdue: {one: просрочен, few: просрочены, many: просрочено}
counted.state.error: {one: не прочитан, few: не прочитаны, many: не прочитано}
counted.kind.missing: {one: отсутствует, few: отсутствуют, many: отсутствуют}
counted.kind.extra: {one: лишний, few: лишних, many: лишних}
counted.kind.version_mismatch: {one: с другой версией, few: с другой версией, many: с другой версией}
counted.kind.body_mismatch: {one: с другими данными, few: с другими данными, many: с другими данными}
counted.kind.ref_broken: {one: битая ссылка, few: битые ссылки, many: битых ссылок}
counted.kind.duplicate: {one: дубль, few: дубля, many: дублей}
counted.kind.partition_mismatch: {one: раздел расходится, few: раздела расходятся, many: разделов расходятся}
counted.kind.report_error: {one: ошибка отчёта, few: ошибки отчёта, many: ошибок отчёта}
counted.object.missing: {one: запрошен, few: запрошены, many: запрошено}
counted.object.present: {one: уже есть, few: уже есть, many: уже есть}
counted.object.assumed: {one: не проверен, few: не проверены, many: не проверено}
counted.object.unavailable: {one: недоступен, few: недоступны, many: недоступно}
counted.object.queued: {one: в очереди, few: в очереди, many: в очереди}
counted.object.stopped: {one: остановлен, few: остановлены, many: остановлено}
counted.object.applied: {one: применён, few: применены, many: применено}
counted.object.held: {one: задержан, few: задержаны, many: задержано}
counted.object.superseded: {one: устарел, few: устарели, many: устарело}
counted.object.blocked: {one: заблокирован, few: заблокированы, many: заблокировано}
counted.object.failed: {one: с ошибкой, few: с ошибкой, many: с ошибкой}
counted.key.received: {one: получен, few: получены, many: получено}
counted.key.empty: {one: пустой, few: пустых, many: пустых}
counted.key.missing: {one: ожидается, few: ожидаются, many: ожидаются}
counted.key.late: {one: опаздывает, few: опаздывают, many: опаздывают}
counted.key.stale: {one: в другом комплекте, few: в другом комплекте, many: в другом комплекте}
counted.key.duplicate: {one: с дублями, few: с дублями, many: с дублями}
counted.key.extra: {one: вне реестра, few: вне реестра, many: вне реестра}
counted.key.problem: {one: с ошибкой, few: с ошибкой, many: с ошибкой}
counted.key.unrecorded: {one: без сведений, few: без сведений, many: без сведений}
counted.key.waived: {one: освобождён, few: освобождены, many: освобождено}
counted.key.optional_missing: {one: необязательный не пришёл, few: необязательных не пришли, many: необязательных не пришло}
counted.all: {one: всего, few: всего, many: всего}
