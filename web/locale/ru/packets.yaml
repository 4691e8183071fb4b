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
object_about.present: По последним сведениям он есть в приёмнике, поэтому не отправлялся.
object_about.unavailable: Источник сообщил, что такого объекта нет.
object_about.queued: Ждёт, пока его заберёт приёмник.
object_about.applied: Приёмник подтвердил его. Объект, который попал сюда только по ссылке, записывается, лишь если его не было.
object_about.held: Его расхождение принято или ждёт решения.
object_about.superseded: Более новая копия пришла раньше.
object_about.blocked: Не удалось доставить то, от чего он зависит.
object_about.failed: Он не был применён.
reason.ref_broken: В приёмнике нет того, на что он ссылается
reason.conflict: Мешает то, что сейчас есть в приёмнике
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
column.entities: Сущности
object.assumed: Не проверен
object.stopped: Остановлен
object.applied_later: Применён позже
object_about.assumed: Отправитель предположил, что он есть в приёмнике, и не отправил его. Этого никто не проверял.
object_about.stopped: Пакет прервался раньше, чем приёмник подтвердил этот объект.
packet.created: создан
packet.later: позже, в
packet.see_later: См. {packet}
packet.nothing_now: Ничего. Он уже доставлен.
packet.nothing_known: Помех не видно. То, чего он ждал, уже доставлено; отправьте его ещё раз.
packet.was_stopped_by: здесь ему помешал
packet.mended:
  one: "{n} объект, не дошедший с этим пакетом, применён позже, с другим."
  few: "{n} объекта, не дошедшие с этим пакетом, применены позже, с другими."
  many: "{n} объектов, не дошедших с этим пакетом, применены позже, с другими."
hold.unaudited: "Задержан: добавление ждёт оператора, а есть ли объект в приёмнике, неизвестно. После сверки он появится в очереди."
hold.parent_held: "Задержан: он ссылается на задержанный объект."
hold.moved: "Задержан: он переехал в другой раздел, поэтому не удаляется."
hold.accepted: "Задержан: его расхождение принято."
hold.undecided: "Задержан: его расхождение ждёт решения."
