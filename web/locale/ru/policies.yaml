# Policies and the log
policies.about: Изменение сразу действует на все неустранённые расхождения без решения.
policies.link: Для связи
policies.entities: Для отдельной сущности
policies.no_entities: Все сущности следуют правилам связи.
policies.as_link: Как у связи
policies.set: Задать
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
setting_about.threshold: "Наименьшая допустимая согласованность, от 0 до 1. Она равна 1 − открытые расхождения ÷ разделы."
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
policies.unchanged: Не менять
policies.change: Изменить
policies.unknown: Не сверялась
policies.unknown_about: Ни одна сверка не сообщала о сущности {entity}, поэтому правило пока ничего не защищает. Имя должно быть точным, со схемой.
policies.confirm: Изменить правила?
policies.confirm_about: Числа относятся к уже известным расхождениям. Правила будут без вопросов действовать и на всё, что найдут следующие сверки.
missing.insert: Добавлять
missing.manual: Спросить оператора
setting.missing: Недостающее в приёмнике
setting_about.missing: Объекты, которые есть только в источнике. Ждущий объект задерживает и те, что на него ссылаются.
log.rows: Строки этого решения
log.rows_about: Каждая в нынешнем состоянии. История — на её странице.
actor.user: пользователь
actor.token: токен
