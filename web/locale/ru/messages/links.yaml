"there is no link from source_id %q to target_id %q": "нет связи от источника {1} к приёмнику {2}"
"nothing has the id %q": "ничего с номером {1} нет"
"the id belongs to no link": "этот номер не относится ни к одной связи"

# Policies
"%q is not a setting": "настройки {1} нет"
"%q is not conflict, extra or missing": "{1} — не conflict, не extra и не missing"
"missing must be %s or %s": "правило для недостающих должно быть {1} или {2}"
"%s must be the name of a policy": "{1:message}: нужно название правила"
"conflict must be %s, %s or %s": "правило для различий должно быть {1}, {2} или {3}"
"extra must be %s, %s or %s": "правило для лишних должно быть {1}, {2} или {3}"
"on_unavailable must be %s or %s": "правило для недоступных ссылок должно быть {1} или {2}"
"max_auto_delete cannot be negative": "предел удалений не может быть отрицательным"
"entities must map each entity to {\"conflict\", \"extra\", \"missing\"} or to null": "каждой сущности в entities нужно {\"conflict\", \"extra\", \"missing\"} или null"
"entities, %q: %v": "сущность {1}: {2:message}"
"entities: the link has no entity %q, so that would protect nothing; did you mean %q?": "в связи нет сущности {1}, и такое правило ничего не защитит; может быть, {2}?"
"expected_version must be the version of the settings, or of a preview": "expected_version должно быть версией настроек или предпросмотра"
"the settings have changed since they were read; nothing was changed": "настройки изменились после того, как их прочитали; ничего не изменено"
"the change would now write other numbers of rows than its preview said; nothing was changed": "изменение теперь затронет другое число строк; ничего не изменено"
a name in entities: сущность

# Settings, as their fields are labelled
conflict: Если копии различаются
extra: Лишнее в приёмнике
missing: Недостающее в приёмнике
max_auto_delete: Предел автоудаления
on_unavailable: Если объект по ссылке недоступен
threshold: Порог
audit_period_seconds: Период сверки, секунд
report_timeout_seconds: Ожидание отчёта, секунд
max_depth: Глубина замыкания
max_closure_size: Размер замыкания
target_drain_seconds: Время на порцию, секунд
lease_seconds: Аренда порции, секунд
packet_timeout_seconds: Ожидание пакета, секунд

# The log
"%s: %s → %s": "{1:message}: {2:message} → {3:message}"
"conflict of %s: %s → %s": "Если копии различаются в {1}: {2:message} → {3:message}"
"extra of %s: %s → %s": "Лишнее в {1}: {2:message} → {3:message}"
"missing of %s: %s → %s": "Недостающее в {1}: {2:message} → {3:message}"
"partitions: %d": "разделов: {1}"
"prefix: %s": "путь начинается с {1}"
"partition: %s": "раздел {1}"
"entity: %s": "сущность {1}"
source_wins: прав источник
target_wins: прав приёмник
manual: спросить оператора
insert: добавлять
keep: оставлять
delete: удалять
block: задерживать зависимые
deliver: всё равно доставлять
