# The checks that any field may fail
"%s is required": "{1:message}: нужно заполнить"
"%s is required and cannot be empty": "{1:message}: нужно заполнить"
"%s is %d bytes long; the limit is %d": "{1:message}: длина в байтах — {2}, а предел — {3}"
"%s is not valid UTF-8": "{1:message}: это не текст в UTF-8"
"%s cannot hold a NUL character": "{1:message}: символ NUL недопустим"
"%s cannot be negative": "{1:message}: значение не может быть отрицательным"
"%s has %d entries; the limit is %d": "{1:message}: элементов — {2}, а предел — {3}"
"%s must be between 0 and %d": "{1:message}: нужно число от 0 до {2}"
"%s must be a number from %g to %.0f": "{1:message}: нужно число от {2} до {3}"
"%s must be a whole number from %v to %v": "{1:message}: нужно целое число от {2} до {3}"
"%s must be a day such as 2026-09-15": "{1:message}: нужна дата вида 2026-09-15"
"side must be %q or %q": "сторона должна быть {1} или {2}"
"status must be %s, %s or %s": "статус должен быть {1}, {2} или {3}"
"cursor is not one that this list gave": "такой страницы в этом списке нет"

# The fields of forms
name: имя
comment: комментарий
date: дата
dataset: набор данных
entity: сущность
key: ключ
owner: ответственный
reason: причина
source_id: источник
target_id: приёмник
"the answer would be over the limit of %d MiB; ask for less": "ответ превысил бы предел в {1} МиБ; запросите меньше"
