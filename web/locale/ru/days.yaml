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

# What the forms of these pages did, or why they did nothing
done.published: День опубликован.
done.waived: Ключ освобождён от поставки за этот день.
done.unwaived: Ключ снова обязателен.
done.withdrawn: Поставка отозвана.
refused.not_ready: День нельзя опубликовать.
refused.minutes: Срок должен быть целым числом минут.
refused.no_keys: Укажите хотя бы один ключ.
