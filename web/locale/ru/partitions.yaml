# Partitions
partitions.view: Вид
partitions.list: Список
partitions.tree: Дерево
partitions.days: По дням
partitions.path: Путь
partitions.all: Все
partitions.audit: Сверить снова
partitions.audit_all: Сверить всё снова
partitions.count:
  one: "{n} раздел"
  few: "{n} раздела"
  many: "{n} разделов"
partitions.in_flight:
  one: "{n} объект продолжал меняться"
  few: "{n} объекта продолжали меняться"
  many: "{n} объектов продолжали меняться"
partitions.none: Отчётов по разделам здесь ещё не было.
partitions.none.next: Запустите сверку или агентов на обеих сторонах.
partitions.no_days: Ни в одном пути раздела здесь нет даты.
partitions.no_days.next: Разбейте таблицу по дням в настройках агента, и здесь появится её история.
partitions.days_about: День показан худшим состоянием своих разделов. Число означает открытые и принятые расхождения; в пустой день разделов нет.
state.match: Совпадает
state.mismatch: Расходится
state.waiting: Ожидает
state.needs_items: Сверка списков
state.overdue: Просрочен
state.error: Не прочитан
waiting_for.source: ждёт источник
waiting_for.target: ждёт приёмник
task.report: запрошен новый отчёт
task.digests: запрошены свёртки
task.items: запрошены списки
task.recheck: запрошена перепроверка
task.bodies: запрошены копии
