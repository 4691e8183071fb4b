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
