report.title: Отчёт о сверке
report.verdict.equal: Данные совпадают
report.verdict.qualified: Всё, что сверялось, совпадает
report.verdict.accepted: Расхождения есть, но все приняты
report.verdict.uncompared: Выполнено; сверка не проводилась
report.verdict.differs: Есть расхождения
report.verdict.failed: Запуск завершился ошибкой
report.verdict.interrupted: Запуск прерван
report.verdict.running: Запуск ещё не завершён
report.tables: {one: "{n} таблица", few: "{n} таблицы", many: "{n} таблиц"}
report.in_tables: {one: "в {n} таблице", few: "в {n} таблицах", many: "в {n} таблицах"}
report.rows: {one: "{n} строка", few: "{n} строки", many: "{n} строк"}
report.differences: {one: "{n} расхождение", few: "{n} расхождения", many: "{n} расхождений"}
report.open: {one: "Открыто {n} расхождение {tables}.", few: "Открыто {n} расхождения {tables}.", many: "Открыто {n} расхождений {tables}."}
report.accepted_count: {one: "Принято {n} расхождение.", few: "Принято {n} расхождения.", many: "Принято {n} расхождений."}
report.compared: "Сверено: {tables}, {rows} в источнике."
report.applied: "Записано строк в приёмник: {rows}."
report.applied_none: В приёмник ничего не записано.
report.in_doubt: "Ещё строк, которые могли быть записаны в момент сбоя: {rows}."
report.refused: "Не доставлено строк: {rows}."
report.override: "{name} = {value}, в настройках связи {link}"
report.fact.source: Источник
report.fact.target: Приёмник
report.fact.link: Связь
report.fact.command: Команда
report.fact.started: Начало
report.fact.ended: Окончание
report.fact.by: Запустил
report.fact.version: Версия Sverka
report.fact.override: Заменена политика
report.section.tables: Таблицы
report.section.not_compared: Что не сверялось
report.section.written: Что записано
report.section.planned: Что записала бы синхронизация
report.section.accepted: Принятые расхождения
report.section.differences: Чем различаются строки
report.head.table: Таблица
report.head.source_rows: Строк в источнике
report.head.target_rows: Строк в приёмнике
report.head.missing: Нет в приёмнике
report.head.changed: Изменены
report.head.extra: Лишние
report.head.other: Прочее
report.head.state: Итог
report.head.what: Что
report.head.detail: Подробности
report.head.inserted: Добавлено
report.head.updated: Изменено
report.head.deleted: Удалено
report.head.kind: Вид
report.head.rows: Строк
report.head.by: Кто принял
report.head.when: Когда
report.head.comment: Комментарий
report.head.column: Столбец
report.head.pattern: Закономерность
report.head.sampled: В выборке
report.head.rule: Правило, которое это допустит
report.head.key: Ключ
report.head.source: Источник
report.head.target: Приёмник
report.state.equal: совпадает
report.state.qualified: сверенное совпадает
report.state.accepted: расхождения приняты
report.state.differs: расходится
report.state.uncompared: не сверялась
report.left.failed: Вся таблица
report.left.unaudited: Вся таблица; в неё только писали
report.left.resumed: Изменения после того, как таблицу прочитал прежний запуск
report.resumed: "Результат на {when}, запуск {run}"
report.left.columns: Столбцы
report.left.filter: Строки вне этого фильтра
report.left.rule: Различия, которые допускает правило
report.left.in_flight: Строки, которые всё время менялись
report.left.unread: Прежние расхождения, которые не перечитывались
report.left.partial: Разделы, срок сверки которых не подошёл
report.left.excluded: Невыбранные таблицы
report.left.target_only: Таблицы, которые есть только в приёмнике
report.left.warning: Предупреждение
report.left.everything: Ни одна таблица не сверена.
report.left.nothing: Сверены все строки и столбцы таблиц источника, видимых его пользователю.
report.by_policy: политика
report.accepted_unnamed: Здесь не перечислены; они есть в консоли.
report.range.missing: "Нет в приёмнике: {rows} — все строки источника, где {column} от {first} до {last}."
report.range.extra: "Лишние: {rows} — все строки приёмника, где {column} от {first} до {last}."
report.schema: "Схема: {detail}"
report.share: "{rows} из {sampled}"
report.sample: "Показано строк: {shown} из {all}."
report.moved: В другом разделе
report.pattern.shift: постоянный сдвиг
report.pattern.rounding: округление
report.pattern.null: NULL с одной стороны
report.pattern.whitespace: пробелы
report.pattern.case: регистр букв
report.pattern.truncation: усечение
report.pattern.encoding: кодировка
report.pattern.other: закономерности нет
report.sign.name: Проверил
report.sign.date: Дата
report.sign.signature: Подпись
report.silent: Запуск перестал выходить на связь, поэтому неизвестно, что он нашёл и записал.
