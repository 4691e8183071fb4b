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
time.seconds_short: "{n} с"
time.minutes_short: "{n} мин"
