# Discrepancies
discrepancies.count:
  one: "{n} расхождение"
  few: "{n} расхождения"
  many: "{n} расхождений"
discrepancies.search_all: Идентификатор, название или путь
discrepancies.search: Идентификатор или название
discrepancies.export: Выгрузить CSV
discrepancies.decide: К решениям по ним
discrepancies.moved: перемещён
discrepancies.seen:
  one: замечено {n} раз
  few: замечено {n} раза
  many: замечено {n} раз
discrepancies.none: Открытых расхождений нет.
discrepancies.none.next: Проверьте на вкладке «Разделы», что всё сверялось недавно.
discrepancies.show_all: Показать принятые и устранённые
discrepancies.column: Изменённый столбец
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
action.actualize: Добавить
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
discrepancy.unread: "Объект не попал под фильтр последней сверки. Расхождение останется, пока сверка его не прочитает."
guard.partly_compared: "Задержано: один из разделов этой сущности сверен лишь частично. Удаление ждёт конца его сверки."
guard.unread: "Задержано: объект не попал под фильтр последней сверки."
guard.acceptance_lapsed: Расхождение было принято, но с тех пор изменилось.
decided_by.approve: "решение: {name}"
decided_by.accept: "оставлено как есть: {name}"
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
event.approve: Привести к источнику
event.accept: Оставлено как есть
event.reset: Возвращено к правилу
event.lapsed: Решение утратило силу
event.cause: "При новых правилах: {rules}"
diff.title: По полям
diff.field: Поле
diff.whole: Объект целиком
diff.none: Брокер хранит хеши этого объекта, а не его поля.
diff.none.next: Получить их некому — нужен работающий агент на каждой стороне.
diff.gone: Копии этого объекта не сохранились.
diff.gone.next: Расхождения больше нет, поэтому запросить их нельзя.
diff.fetching: У агентов запрошены обе копии.
diff.fetching.next: Поля появятся здесь, когда они ответят. Агент, запущенный с --no-bodies, не ответит.
diff.request: Запросить обе копии к возвращению агентов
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
status.replaced: Заменено
discrepancy.replaced: Эта запись была нужна, только пока сверялись списки. У каждого отличающегося объекта есть своё расхождение.
