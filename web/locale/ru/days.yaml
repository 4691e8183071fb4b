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
day_state.published_waived: Опубликован не весь
day_state.roster_changed: Реестр изменился
day_state.check_failed: Ошибка после публикации
day_state.ready_waived: Готов не весь
day_state.mixed: Разные комплекты
day_state.pruned: Не хранится
day_state.before_start: До начала учёта
day_about.published: Потребители получают этот комплект.
day_about.changed: После публикации поставки изменились; потребители получают прежнюю публикацию. Если файл перезаписан на месте, он уже не совпадает с опубликованной контрольной суммой.
day_about.ready: Все обязательные части на месте, все проверки пройдены.
day_about.expected: Пришли не все части, но срок ещё не вышел.
day_about.blocked: Не пройдена проверка, есть дубль или часть не из реестра. Ошибки отмечены ниже.
day_about.late: Срок обязательных частей вышел. Свяжитесь с ответственными или освободите ключи.
day_about.absent: Срок вышел, но ни одна часть не пришла.
day_about.silent: Ничего не требуется, и ничего не пришло.
day_about.published_waived: Потребители получают этот комплект. В нём нет освобождённых ключей.
day_about.roster_changed: Поставки те же, что опубликованы, и потребители по-прежнему получают их. Но реестр или освобождение с тех пор изменились, и комплект им больше не отвечает.
day_about.check_failed: Части те же, что опубликованы, и потребители по-прежнему получают их. Но одна из проверок теперь не проходит.
day_about.ready_waived: Все обязательные части на месте, кроме освобождённых.
day_about.mixed: Некоторые обязательные части пришли только в другом комплекте, а комплекты не смешиваются.
day_about.pruned: Поставки этого дня удалены по сроку хранения. День не публиковался.
day_about.before_start: В этот день набор данных ещё не вёлся.
key.received: Получен
key.empty: Получен, пуст
key.missing: Ожидается
key.late: Опаздывает
key.stale: В другом комплекте
key.duplicate: Дубль
key.extra: Нет в реестре
key.problem: С ошибкой
key.waived: Освобождён
key.unrecorded: Нет сведений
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
part_check.unreadable: Часть не читается
part_check.header: Неверный заголовок
part_check.total: Не пройдена проверка итога внутри части
part_check.no_manifest: Не пришёл манифест
part_check.date: Не пройдена проверка дат
part_check.key: Не пройдена проверка ключа
part_check.unique: Не пройдена проверка уникальности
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
day.deadline: срок {day}, {time} {zone}
day.other_set: из другого комплекта
day.whole: Весь день
day.publish: Опубликовать
day.waive: Освободить
day.waive_reason: Почему он не нужен в этот день?
day.unwaive: Снова требовать
day.withdraw: Отозвать
day.withdraw_question: Поставка не будет учитываться, пока не изменится или пока её не вернут. Публикации не изменятся.
day.withdrawals: Отозваны
day.restore: Вернуть
day.withdraw_manifest: Отозвать манифест
day.withdraw_manifest_question: Комплект будет проверяться без манифеста, пока его не пришлют снова.
day.changed_keys: "Отличаются от редакции {n}: {keys}"
day.not_as_published: не как в публикации
day.published_without: "Без ключа {key}; освобождение ({name}): {reason}"
day.count_total: Строк
day.unchecked: не проверен
day.unchecked_about: В итоги манифеста входит освобождённая часть, доля которой неизвестна.
day.waived_rows: Остальные заявленные строки приходятся на освобождённые части.
day.rows:
  one: "{n} строка"
  few: "{n} строки"
  many: "{n} строк"
day.late_owners: Кто опаздывает
day.no_owner: Без ответственного
day.totals: Итоги
day.total: Итог
day.no_manifest: У этого комплекта нет манифеста.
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
roster.deadline_about: Считается от конца дня по поясу {zone}. Пустое поле означает срок набора данных.
roster.add: Добавить ключи
roster.keys: Ключи, по одному в строке
roster.edit: Изменить
roster.effective: Действует до следующего запланированного изменения этого ключа. Реестр прошлых дней не меняется.
roster.remove_question: Больше не ждать {key}?
roster.key_and_owner: Ключ и ответственный
roster.from: С какого дня
roster.ahead: Предстоящие изменения
roster.nothing_ahead: После {day} реестр не меняется.
roster.no_match_ahead: Среди предстоящих изменений таких нет.
roster.joins: включается в реестр
roster.leaves: исключается из реестра
roster.edited_by: "правка: {name}"

# What the forms of these pages did, or why they did nothing
done.published: День опубликован.
done.waived: Ключ освобождён от поставки за этот день.
done.unwaived: Освобождение отменено.
done.withdrawn: Поставка отозвана.
done.restored: Поставка снова учитывается.
done.manifest_withdrawn: Манифест отозван.
refused.not_ready: День нельзя опубликовать.
refused.minutes: Срок должен быть целым числом минут.
refused.no_keys: Укажите хотя бы один ключ.
