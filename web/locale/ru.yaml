# The frame of every page
nav.skip: Перейти к содержимому
nav.main: Главное меню
nav.overview: Обзор
nav.users: Пользователи
nav.tokens: Токены
nav.link: Связь
nav.partitions: Разделы
nav.discrepancies: Расхождения
nav.decisions: Решения
nav.packets: Пакеты
nav.policies: Правила
nav.log: Журнал
nav.calendar: Календарь
nav.roster: Реестр
nav.preferences: Язык и тема
nav.language: Язык
nav.theme: Тема
nav.sign_out: Выйти
nav.offline: Брокер не отвечает. Данные на странице могли устареть.
theme.system: Системная
theme.light: Светлая
theme.dark: Тёмная
side.source: Источник
side.target: Приёмник
pager.first: В начало
pager.next: Дальше
list.more:
  one: и ещё {n}
  few: и ещё {n}
  many: и ещё {n}
filter.apply: Отобрать
filter.any: Все
filter.clear: Сбросить отбор
filter.no_match: Ничего не найдено.
filter.no_match.next: Уберите часть условий или расширьте их.
form.save: Сохранить
form.cancel: Назад
form.remove: Убрать
field.name: Имя
field.password: Пароль
csv.separator: ";"

# Headings of tables
column.tick: Отметить все на странице
column.actions: Действия
column.action: Что дальше
column.changed: Изменён
column.compared: Сверен
column.created: Создан
column.detail: Подробности
column.entity: Сущность
column.found: Найдено
column.key: Ключ
column.kind: Вид
column.month: Месяц
column.object: Объект
column.objects: Объекты
column.open: Открыто
column.packet: Пакет
column.partition: Раздел
column.state: Состояние
column.status: Статус
column.what: Что
column.when: Когда
column.who: Кто

# What a form did, or why it did nothing
done.saved: Сохранено.
done.signed_out: Вы вышли из консоли.
done.password: Пароль изменён. Все сеансы со старым паролем завершены.
done.user_added: Пользователь добавлен.
done.user_removed: Пользователь удалён.
done.token_revoked: Токен отозван.
done.audit:
  one: Запрошена повторная сверка {n} раздела.
  few: Запрошена повторная сверка {n} разделов.
  many: Запрошена повторная сверка {n} разделов.
done.bodies: Копии запрошены у обеих сторон. Поля появятся здесь, когда стороны ответят.
done.decided:
  one: Решение по {n} расхождению записано.
  few: Решение по {n} расхождениям записано.
  many: Решение по {n} расхождениям записано.
done.cancelled: Пакет отменён.
done.published: День опубликован.
done.waived: Ключ освобождён от поставки за этот день.
done.unwaived: Ключ снова обязателен.
done.withdrawn: Поставка отозвана.
refused.title: Не получилось
refused.go_home: Перейти к обзору
refused.403: Ваша роль или область доступа этого не позволяет.
refused.404: Здесь такого нет.
refused.409: В текущем состоянии это невозможно. Ничего не изменено.
refused.422: Данные указаны неверно. Ничего не изменено.
refused.500: Брокер не смог выполнить запрос, причина записана в его журнале. Повторите чуть позже.
refused.503: Брокер не может подключиться к своей базе данных. Повторите чуть позже.
refused.unreadable: Форма слишком велика или повреждена. Ничего не изменено.
refused.stale_form: "Форма устарела. Ничего не изменено: обновите страницу и отправьте её снова."
refused.sign_in: Неверное имя или пароль.
refused.too_many: Слишком много неудачных попыток. Повторите через пять минут.
refused.token_password: Вы вошли по токену, а у токена нет пароля.
refused.moved_on: "Пока вы читали, расхождения изменились. Решение не записано: проверьте новые числа и подтвердите ещё раз."
refused.type_count: Введите число строк, которые будут удалены. Решение не записано.
refused.not_sure: Чтобы разрешить удаление, поставьте отметку. Ничего не изменено.
refused.not_ready: День нельзя опубликовать.
refused.minutes: Срок должен быть целым числом минут.
refused.no_keys: Укажите хотя бы один ключ.

# Signing in, users and tokens
sign_in.title: Вход в Sverka
sign_in.motto: Убедитесь, что копия верна, или узнайте, где именно она расходится.
sign_in.submit: Войти
sign_in.with_token: Чтобы войти по токену, вставьте его сюда и оставьте имя пустым.
sign_in.no_user: "Ещё нет пользователя? Добавьте его там, где работает брокер:"
password.title: Сменить пароль
password.old: Текущий пароль
password.new: Новый пароль
password.rule:
  one: Не короче {n} символа.
  few: Не короче {n} символов.
  many: Не короче {n} символов.
users.about: Те, кто может войти в эту консоль.
users.none: Пользователей нет.
users.none.next: Заведите каждому своего, чтобы в журнале было видно, кто что решил.
users.add: Добавить пользователя
users.reset: Задать пароль
users.remove: Удалить
users.remove_question: Удалить пользователя {name}? Его сеансы сразу завершатся, а решения останутся в журнале.
tokens.about: Ключи к API для агентов, поставщиков и скриптов.
tokens.none: Токенов нет.
tokens.none.next: Создайте по токену на агента и ограничьте каждый его стороной и связью.
tokens.create: Создать токен
tokens.issued: Скопируйте токен {name} сейчас. Больше он показан не будет.
tokens.revoke: Отозвать
tokens.revoke_question: Отозвать токен {name}? Всё, что им пользуется, сразу перестанет работать.
grant.roles: Роли
grant.scope: Область доступа
grant.everywhere: Всё
grant.limit: Ограничить связью или набором данных
role.viewer: Наблюдатель
role.source: Источник
role.target: Приёмник
role.producer: Поставщик
role.operator: Оператор
role.admin: Администратор
role_may.viewer: Читает и ничего не меняет
role_may.source: Отчитывается за источник, отправляет пакеты
role_may.target: Отчитывается за приёмник, забирает порции
role_may.producer: Поставляет части, публикует дни
role_may.operator: Принимает решения, задаёт правила, публикует
role_may.admin: Всё, включая пользователей и токены

# Overview
overview.links: Связи
overview.datasets: Наборы данных
overview.no_links: Пока ничего не сверялось.
overview.no_links.next: Сверьте копию с источником, и связь появится здесь.
overview.no_datasets: Ни один набор данных не отслеживается.
overview.no_datasets.next: Проверьте файлы за день по реестру, и здесь появится календарь.
overview.source_heard: Источник на связи
overview.target_heard: Приёмник на связи
overview.ratio: Согласованность
overview.threshold: порог {share}
overview.coverage: Охват
overview.of_partitions:
  one: из {n} раздела
  few: из {n} разделов
  many: из {n} разделов
overview.open: Открыто
overview.accepted:
  one: "{n} принято"
  few: "{n} принято"
  many: "{n} принято"
overview.to_decide: Ждут решения
overview.overdue: Просрочено
overview.trend: Открыто после каждой сверки
overview.trend_about: Открытых расхождений было {from}, стало {to}
overview.peak: максимум {n}
overview.current: "Последняя публикация:"
overview.never_published: Публикаций ещё нет
standing.equal: Совпадают
standing.near: В пределах порога
standing.unequal: Расходятся
standing.unknown: Сверено не всё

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

# Discrepancies
discrepancies.count:
  one: "{n} расхождение"
  few: "{n} расхождения"
  many: "{n} расхождений"
discrepancies.all_open: Все открытые
discrepancies.search: Идентификатор или название
discrepancies.export: Выгрузить CSV
discrepancies.moved: перемещён
discrepancies.seen:
  one: замечено {n} раз
  few: замечено {n} раза
  many: замечено {n} раз
discrepancies.none: Открытых расхождений нет.
discrepancies.none.next: Проверьте на вкладке «Разделы», что всё сверялось недавно.
discrepancies.show_all: Показать принятые и устранённые
exact.partition_id: Раздел
exact.prefix: Путь начинается с
exact.source_uid: Идентификатор
exact.run_id: Запуск
kind.missing: Отсутствует
kind.extra: Лишний
kind.version_mismatch: Другая версия
kind.body_mismatch: Другие данные
kind.ref_broken: Битая ссылка
kind.duplicate: Дубль
kind.partition_mismatch: Раздел расходится
kind.report_error: Ошибка отчёта
kind_about.missing: Объект есть в источнике, но его нет в приёмнике.
kind_about.extra: Объект есть в приёмнике, но его нет в источнике.
kind_about.version_mismatch: Объект есть на обеих сторонах, но в разных версиях.
kind_about.body_mismatch: Объект есть на обеих сторонах, но данные различаются.
kind_about.ref_broken: Объект ссылается на то, чего нет.
kind_about.duplicate: У одной из сторон этот идентификатор встречается несколько раз.
kind_about.partition_mismatch: Отпечатки различаются, а списки пока не показали, в чём.
kind_about.report_error: Отчёты по этому разделу не удалось сравнить.
action.actualize: Отправить
action.repair: Перезаписать
action.delete: Удалить
action.decide: Решить
action.none: Ничего
action_about.actualize: При следующем исправлении объект уйдёт вместе со всем, на что ссылается.
action_about.repair: При следующем исправлении копия в приёмнике будет заменена.
action_about.delete: При следующем исправлении объект будет удалён из приёмника.
action_about.decide: До решения оператора ничего не произойдёт.
action_about.none: Исправление его не затрагивает. Расхождение закроет сверка, которая его не найдёт.
status.open: Открыто
status.accepted: Принято
status.resolved: Устранено
status.unresolved: Открыто или принято
status.all: Все
guard.empty_source: "Задержано: источник сообщил, что раздел пуст."
guard.max_auto_delete: "Задержано: удалений больше, чем связь разрешает без решения."
guard.similar_uid: "Задержано: у отсутствующего объекта тот же идентификатор с точностью до регистра и пробелов."
guard.acceptance_lapsed: Расхождение было принято, но с тех пор изменилось.
decided_by.approve: "одобрено: {name}"
decided_by.accept: "принято: {name}"
discrepancy.resolved: Расхождения больше нет. Ниже показано, что различалось.
discrepancy.id: Номер
discrepancy.moved: "Объект перемещён: в приёмнике он в разделе {from}, в источнике — в {to}."
discrepancy.both_halves: Показать обе стороны перемещения
discrepancy.ref: Ссылается на
discrepancy.needed_by: Нужен для
discrepancy.version: версия {version}
discrepancy.history: История
discrepancy.last_delivery: Последняя доставка
discrepancy.never_sent: Попыток отправить этот объект не записано.
found_on.source: ссылка битая в источнике
found_on.target: ссылка битая в приёмнике
event.opened: Найдено
event.changed: Изменилось
event.resolved: Устранено
event.reopened: Найдено снова
event.approve: Одобрено
event.accept: Принято
event.reset: Возвращено к правилу
event.lapsed: Решение утратило силу
diff.title: По полям
diff.field: Поле
diff.whole: Объект целиком
diff.none: Брокер хранит хеши этого объекта, а не его поля.
diff.none.next: Оператор может запросить обе копии у агентов. Разовая сверка загружает их для части найденных расхождений.
diff.request: Запросить обе копии
diff.equal: Поля обеих копий совпадают.
diff.equal.next: Различаются только версии, или объект изменился после сверки. Сверьте его раздел снова.
diff.more:
  one: Различается ещё {n} поле. Полный список есть в API.
  few: Различаются ещё {n} поля. Полный список есть в API.
  many: Различаются ещё {n} полей. Полный список есть в API.
diff.about: Совпадающие поля скрыты. ␣ — пробел, ⇥ — табуляция, ↵ — перевод строки.
value.absent: нет
value.null: "NULL"
value.empty: "\"\" пустая строка"
value.string: строка
value.number: число
value.boolean: логическое значение
value.nested: список или объект

# Decisions
decisions.queues: Очереди
decisions.none: Эта очередь пуста.
decisions.none.next: Какие расхождения ждут человека, определяют правила связи.
decisions.which: К чему применить
decisions.ticked: К отмеченным
decisions.matching: Ко всем по отбору
queue.decide: Ждут
queue.repair: К перезаписи
queue.delete: К удалению
queue.accepted: Принятые
queue_about.decide: Лишние объекты и конфликты, которые никто не тронет без вашего решения.
queue_about.repair: "Копии, которые перезапишет следующее исправление: по правилу или с одобрения."
queue_about.delete: "Объекты, которые удалит следующее исправление: по правилу или с одобрения."
queue_about.accepted: Расхождения, которые допустимы, пока одна из сторон не изменится.
decision.approve: Одобрить
decision.accept: Принять
decision.reset: Сбросить
decision_about.approve: Прав источник. Следующее исправление приведёт приёмник к нему.
decision_about.accept: Расхождения остаются. Если одна из сторон изменится, они снова будут ждать вас.
decision_about.reset: Решения отменяются, и снова действуют правила связи.
confirm.title: Подтверждение решения
confirm.approve:
  one: Одобрить исправление {n} расхождения?
  few: Одобрить исправление {n} расхождений?
  many: Одобрить исправление {n} расхождений?
confirm.accept:
  one: Принять {n} расхождение?
  few: Принять {n} расхождения?
  many: Принять {n} расхождений?
confirm.reset:
  one: Сбросить решение по {n} расхождению?
  few: Сбросить решения по {n} расхождениям?
  many: Сбросить решения по {n} расхождениям?
confirm.overwritten:
  one: В приёмнике будет перезаписана {n} строка.
  few: В приёмнике будут перезаписаны {n} строки.
  many: В приёмнике будет перезаписано {n} строк.
confirm.deleted:
  one: Из приёмника будет удалена {n} строка.
  few: Из приёмника будут удалены {n} строки.
  many: Из приёмника будет удалено {n} строк.
confirm.harmless: Ни одна строка не будет перезаписана или удалена.
confirm.comment: Комментарий для журнала
confirm.type_count: Введите {n}, чтобы подтвердить удаление
confirm.nothing: Решать нечего.
confirm.nothing.next: Отметьте строки или выберите все по отбору.
confirm.back: Вернуться к списку

# Policies and the log
policies.about: Изменение сразу действует на все неустранённые расхождения без решения.
policies.link: Для связи
policies.entities: Для отдельной сущности
policies.no_entities: Все сущности следуют правилам связи.
policies.as_link: Как у связи
policies.set: Задать
policies.remove_question: Вернуть {entity} к правилам связи?
policies.sure: Я понимаю, что исправления будут без вопросов удалять лишнее из приёмника, включая то, что ждёт решения сейчас.
policies.bounds: Пределы и сроки
conflict.source_wins: Прав источник
conflict.target_wins: Прав приёмник
conflict.manual: Спросить оператора
extra.manual: Спросить оператора
extra.keep: Оставлять
extra.delete: Удалять
on_unavailable.block: Задерживать зависимые
on_unavailable.deliver: Всё равно доставлять
setting.conflict: Если копии различаются
setting.extra: Лишнее в приёмнике
setting.max_auto_delete: Предел автоудаления
setting.on_unavailable: Если объект по ссылке недоступен
setting.threshold: Порог
setting.audit_period_seconds: Период сверки, секунд
setting.report_timeout_seconds: Ожидание отчёта, секунд
setting.max_depth: Глубина замыкания
setting.max_closure_size: Размер замыкания
setting.target_drain_seconds: Время на порцию, секунд
setting.lease_seconds: Аренда порции, секунд
setting.packet_timeout_seconds: Ожидание пакета, секунд
setting_about.conflict: Если прав источник, исправление перезаписывает без вопросов.
setting_about.extra: Объекты, которых нет в источнике.
setting_about.max_auto_delete: Если лишних больше, все они ждут оператора.
setting_about.on_unavailable: Доставляйте, только если приёмник терпит битые ссылки.
setting_about.threshold: Наименьшая допустимая согласованность, от 0 до 1.
setting_about.audit_period_seconds: Когда сверять раздел снова; 0 — никогда.
setting_about.report_timeout_seconds: После этого ожидающий раздел просрочен.
setting_about.max_depth: На сколько ссылок вглубь может уйти один пакет.
setting_about.max_closure_size: Сколько объектов может быть в одном пакете.
setting_about.target_drain_seconds: Размер порции подбирается под это время приёмника.
setting_about.lease_seconds: Сколько порция закреплена за одним получателем.
setting_about.packet_timeout_seconds: Открытый пакет без ответа так долго завершается ошибкой.
log.about: Кто и что менял в этой связи, сначала новое.
log.none: Здесь ещё никто ничего не менял.
log.none.next: Примите решение или измените правило, и здесь появится запись.
log_action.settings: Изменение правил
log_action.decision: Решение
log_action.audit: Запрос сверки
log_action.forget: Удаление разделов из учёта
log_action.cancel: Отмена пакета

# Packets
packets.about: Что отправлялось в приёмник, сначала новое.
packets.none: По этой связи ничего не отправлялось.
packets.none.next: Исправьте копию или запустите обоих агентов с --repair.
packet.cancel: Отменить пакет
packet.cancel_question: Из него больше ничего не уйдёт. Что приёмник уже применил, останется.
packet.empty: В этом пакете нет объектов.
packet.empty.next: Источник их ещё не прислал. Обновите страницу позже.
packet.load_order: Порядок загрузки
packet.order: "№"
packet.why: Почему он здесь
packet.obstacle: Что мешает
packet.root: Отправлен источником
packet.root_deleted: Источник просит его удалить
packet.referred_by: нужен для
packet.waits_for: зависит от
packet.needs: нужно отправить вместе с
packet.group: загружается разом с группой {name}
packet.its_discrepancies: Его расхождения
packet_status.open: Собирается
packet_status.ready: Готов
packet_status.delivered: Доставлен
packet_status.partial: Частично
packet_status.failed: Ошибка
phase.repair: исправление
phase.actualization: актуализация
phase_about.repair: "Исправление: объекты уходят в заданном порядке."
phase_about.actualization: "Актуализация: брокер идёт по ссылкам и сначала отправляет то, от чего зависят другие."
object.missing: Запрошен
object.present: Уже есть
object.unavailable: Недоступен
object.queued: В очереди
object.applied: Применён
object.held: Задержан
object.superseded: Устарел
object.blocked: Заблокирован
object.failed: Ошибка
object_about.missing: Брокер ждёт его от источника.
object_about.present: Он есть в приёмнике и не отправляется.
object_about.unavailable: Источник сообщил, что такого объекта нет.
object_about.queued: Ждёт, пока его заберёт приёмник.
object_about.applied: Приёмник подтвердил его.
object_about.held: Его расхождение принято или ждёт решения.
object_about.superseded: Более новая копия пришла раньше.
object_about.blocked: Не удалось доставить то, от чего он зависит.
object_about.failed: Он не был применён.
reason.ref_broken: В приёмнике нет того, на что он ссылается
reason.conflict: Копия в приёмнике успела измениться
reason.error: Приёмник его отклонил
reason.overtaken: Его обогнала более новая копия, нужно отправить снова
graph.title: Граф замыкания
graph.roots: Корни
graph.depth: Глубина {n}
graph.objects:
  one: "{n} объект"
  few: "{n} объекта"
  many: "{n} объектов"
graph.cycle: разом
graph.about: "Стрелка ведёт к тому, на что объект ссылается; # — место в порядке загрузки. Пунктир соединяет цикл, который загружается разом."
graph.folded: "Замыкание слишком велико, чтобы показать его целиком: откройте сущность, затем объект."
graph.show_all: Вернуться ко всему пакету

# Completeness
dataset.kind: Набор данных
dataset.timezone: Часовой пояс
dataset.set_by: Комплект
dataset.manifest: Манифест
set_by.snapshot_id: Один снимок
set_by.close_version: Одна версия закрытия
set_by.latest: Последнее по каждому ключу
required.true: Обязателен
required.false: Не обязателен
calendar.about: Получено частей из ожидаемых. Границы дней по поясу {zone}.
calendar.previous: Предыдущий месяц
calendar.next: Следующий месяц
calendar.keys: Ключи по дням
calendar.search: Ключ или ответственный
calendar.no_keys: В этом месяце таких ключей нет.
calendar.no_keys.next: Выберите другой месяц или перечислите ожидаемые ключи в реестре.
day_state.published: Опубликован
day_state.changed: Изменился
day_state.ready: Готов
day_state.expected: Неполный
day_state.blocked: Есть ошибки
day_state.late: Опоздание
day_state.absent: Не пришло
day_state.silent: Не ожидается
day_about.published: Потребители получают этот комплект.
day_about.changed: После публикации поставки изменились; потребители получают прежний комплект.
day_about.ready: Все обязательные части на месте, все проверки пройдены.
day_about.expected: Пришли не все части, но срок ещё не вышел.
day_about.blocked: Исправьте или отзовите поставки, отмеченные ниже.
day_about.late: Срок обязательных частей вышел. Свяжитесь с ответственными или освободите ключи.
day_about.absent: Срок вышел, но ни одна часть не пришла.
day_about.silent: Ничего не требуется, и ничего не пришло.
key.received: Получен
key.empty: Получен, пуст
key.missing: Ожидается
key.late: Опаздывает
key.stale: В другом комплекте
key.duplicate: Дубль
key.extra: Нет в реестре
key.problem: С ошибкой
key.waived: Освобождён
key.optional_missing: Не обязателен, нет
delivery.writing: Записывается
delivery.failed: Ошибка
check.no_roster: Нет реестра
check.no_manifest: Не пришёл манифест
check.not_in_manifest: Нет в манифесте
check.not_delivered: Есть в манифесте, но не поставлен
check.count: Число строк не совпадает с манифестом
check.checksum: Контрольная сумма не совпадает с манифестом
check.total: Итог не совпадает с манифестом
check.failed: Не пройдена проверка «{name}»
day.previous: Предыдущий день
day.next: Следующий день
day.keys: Ожидаемые и полученные ключи
day.no_keys: В этот день такие ключи не ожидаются и не поставлялись.
day.no_keys.next: Перечислите ожидаемые ключи в реестре.
day.coverage: по реестру
day.snapshot: снимок
day.close_version: версия закрытия
day.declared: В манифесте
day.delivered: Поставлено
day.deliveries: Поставки
day.deadline: срок
day.other_set: из другого комплекта
day.whole: Весь день
day.publish: Опубликовать
day.waive: Освободить
day.waive_reason: Почему он не нужен в этот день?
day.unwaive: Снова требовать
day.withdraw: Отозвать
day.withdraw_question: Эта поставка перестанет учитываться. Публикации не изменятся.
day.late_owners: Кто опаздывает
day.no_owner: Без ответственного
day.totals: Итоги
day.total: Итог
day.no_manifest: Поставщик не прислал манифест для этого комплекта.
day.publications: Публикации
day.not_published: Пока нет. День можно опубликовать, когда он готов.
day.revision: Редакция {n}
day.parts:
  one: "{n} часть"
  few: "{n} части"
  many: "{n} частей"
roster.about:
  one: На {day} ожидается {n} ключ.
  few: На {day} ожидаются {n} ключа.
  many: На {day} ожидается {n} ключей.
roster.date: Реестр на дату
roster.show: Показать
roster.none: В этот день реестр пуст.
roster.none.next: "Оператор может добавить здесь ключи: по одному на магазин, филиал или поставщика."
roster.owner: Ответственный
roster.duty: Обязательность
roster.deadline: Срок, минут
roster.deadline_about: Считается от конца дня. Пустое поле означает срок набора данных.
roster.add: Добавить ключи
roster.keys: Ключи, по одному в строке
roster.edit: Изменить
roster.effective: Действует с {day}. Реестр прошлых дней не меняется.
roster.remove_question: Не ждать {key} начиная с {day}?

# Time
time.now: только что
time.never: никогда
time.ago: "{span} назад"
time.ahead: через {span}
time.minutes:
  one: "{n} минуту"
  few: "{n} минуты"
  many: "{n} минут"
time.hours:
  one: "{n} час"
  few: "{n} часа"
  many: "{n} часов"
time.days:
  one: "{n} день"
  few: "{n} дня"
  many: "{n} дней"
month.01: Январь
month.02: Февраль
month.03: Март
month.04: Апрель
month.05: Май
month.06: Июнь
month.07: Июль
month.08: Август
month.09: Сентябрь
month.10: Октябрь
month.11: Ноябрь
month.12: Декабрь
month_of.01: января
month_of.02: февраля
month_of.03: марта
month_of.04: апреля
month_of.05: мая
month_of.06: июня
month_of.07: июля
month_of.08: августа
month_of.09: сентября
month_of.10: октября
month_of.11: ноября
month_of.12: декабря
weekday.0: Вс
weekday.1: Пн
weekday.2: Вт
weekday.3: Ср
weekday.4: Чт
weekday.5: Пт
weekday.6: Сб
