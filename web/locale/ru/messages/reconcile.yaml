# What a comparison found
"the reports differ in %s": "отчёты различаются: {1}"
"the reports differ in %s, which the lists lack": "отчёты различаются: {1}, а в списках этого нет"
"%s, which the lists lack": "{1:message}, а в списках этого нет"
"the two sides' body_hash values are of different schemes, so the bodies were not compared": "стороны считают body_hash по разным схемам, поэтому данные не сверены"
"outside the source's filter": "не проходит фильтр источника"
"outside the target's filter": "не проходит фильтр приёмника"

# Refusals
"%s must be one of %v": "{1:message}: допустимы только {2}"
search: поиск
path_search: путь
"decision is required: one of %v": "нужно выбрать решение: {1}"
"comment is %d bytes long; the limit is %d": "длина комментария в байтах — {1}, а предел — {2}"
"discrepancy %s is resolved; nothing was decided": "расхождение {1} уже устранено; ничего не решено"
"expected_count goes with a filter, not with ids": "expected_count задают вместе с отбором, а не с номерами"
"expected_count is %d, but %d discrepancies match; nothing was decided": "ожидалось расхождений: {1}, а по отбору их {2}; ничего не решено"
"expected_count is required with a filter, and cannot be negative": "вместе с отбором нужно неотрицательное expected_count"
"give either ids, or a filter with source_id and expected_count": "укажите либо номера, либо отбор с source_id и expected_count"
"ids has %d entries; the limit is %d": "отмечено расхождений: {1}, а предел — {2}"
"ids is required": "не указано ни одного расхождения"
"ids: %s is a %s, which has no bodies": "у расхождения {1} вида {2} нет копий"
"partition %q has been forgotten": "раздел {1} забыт"
"there is no discrepancy %.100q": "расхождения {1} нет"
"there is no task %.100q": "задания {1} нет"
"the discrepancies are not as expected_version had them; nothing was decided": "расхождения изменились; решение не принято"
"the request holds text that is not UTF-8": "в запросе есть текст не в UTF-8"
"it is too late for %d of these: the target has written them, or is writing them now. They include %s. Nothing was decided; skip_too_late decides the others": "слишком поздно для части строк ({1}): приёмник уже записал их или записывает сейчас. Среди них {2}. Решение не принято"
