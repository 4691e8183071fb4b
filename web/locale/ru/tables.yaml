# A link's tables, and its deletion
nav.tables: Таблицы
column.table: Таблица
tables.search: Таблица
tables.columns: Изменённые столбцы
tables.none: Здесь ещё не сверялась ни одна таблица.
tables.none.next: Запустите сверку или по агенту на каждой стороне.
tables.last_run: последний запуск
tables.written_since: После сверки её изменили apply или undo
tables.ignored: Не сверяются
tables.filters: Только строки
tables.rules: Правила сравнения
tables.sampled: ({rows} из {sampled} в выборке)
tables.rule: Это допустило бы правило
tables.ratio: "Согласованность: {ratio} при пороге {threshold}. Это 1 − открытые расхождения ÷ разделы, а не доля строк: если разделов мало, несколько расхождений сводят её к нулю."
tables.forget: Забыть
tables.forget_about: "Забыть удалённую или исключённую таблицу {entity}? Её разделы исчезнут из списков и итогов, а расхождения закроются вместе с решениями по ним. Базы не изменятся; если таблицу снова сверят, она вернётся."
table_state.equal: Совпадает
table_state.qualified: Сверенное совпадает
table_state.accepted: Расхождения приняты
table_state.partly: Сверено не всё
table_state.differs: Расходится
table_state.failed: Сверить не удалось
counted.status.accepted: {one: принято, few: приняты, many: принято}
done.table_forgotten: Таблица забыта.
delete.link: Удалить связь
delete.title: Удалить эту связь?
delete.about: Базы не изменятся. Отменить удаление нельзя.
delete.loses: "Будут удалены её запуски, пакеты, решения, журнал и расхождения: открытых — {open}, принятых — {accepted}."
delete.policies: Её правила тоже будут удалены. Следующий запуск с теми же идентификаторами создаст связь с правилами по умолчанию, а по ним исправление перезаписывает изменения в приёмнике.
delete.type: Для подтверждения введите идентификатор источника
done.link_deleted: Связь удалена.
refused.type_source: Введите идентификатор источника так, как он показан. Ничего не удалено.
