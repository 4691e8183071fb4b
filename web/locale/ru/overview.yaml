# Overview
overview.links: Связи
overview.datasets: Наборы данных
overview.no_links: Пока ничего не сверялось.
overview.no_links.next: Сверьте копию с источником, и связь появится здесь.
overview.no_datasets: Ни один набор данных не отслеживается.
overview.no_datasets.next: Проверьте файлы за день по реестру, и здесь появится календарь.
overview.source_heard: Отчёт источника
overview.target_heard: Отчёт приёмника
overview.matching: Строки совпадают
overview.of_rows:
  one: "{matching} из {n} строки"
  few: "{matching} из {n} строк"
  many: "{matching} из {n} строк"
overview.search: Источник или приёмник
overview.last_run: Последний запуск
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
standing.qualified: Сверенное совпадает
standing.near: В пределах порога
standing.unequal: Расходятся
standing.unknown: Сверено не всё
overview.broken.failed: Последний запуск завершился ошибкой, поэтому эти числа могли устареть.
overview.broken.interrupted: Последний запуск прерван, поэтому эти числа могли устареть.
overview.written:
  one: После сверки apply или undo изменили {n} таблицу. Сверьте снова.
  few: После сверки apply или undo изменили {n} таблицы. Сверьте снова.
  many: После сверки apply или undo изменили {n} таблиц. Сверьте снова.
