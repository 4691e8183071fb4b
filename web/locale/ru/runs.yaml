# Runs and agents
nav.runs: Запуски
runs.about: Каждая команда и каждый сеанс агентов, сначала новые.
runs.title: Запуск {id}
runs.outcome: Итог
runs.took: Длился
runs.written: Записано строк
runs.unknown: неизвестно
runs.report: Отчёт
runs.partial: Только разделы, срок которых подошёл. В других есть расхождения.
runs.none: Запусков не записано.
runs.none.next: Здесь появится каждая сверка и каждое исправление через этот брокер.
runs.undo: Как отменить этот запуск
runs.undo_about: Выполните команду на машине, которая писала в приёмник, — журнал отмены хранится там ограниченное время. С --dry-run она сначала покажет строки. Последовательности и действия триггеров не восстанавливаются.
runs.open: Открыть запуск
outcome.running: Идёт
outcome.equal: Открытых нет
outcome.differs: Есть расхождения
outcome.failed: Ошибка
outcome.interrupted: Прерван
outcome.written: Выполнен
outcome.refused: Записано не всё
agents.title: Агенты
agents.none: Агентов нет
agents.connected: Агенты подключены
agent.none: агента нет
agent.connected: агент подключён
agent.troubled: агент не может работать
agent.stopped: агент остановлен
agent.silent: агент молчит
agents.heard: выходил на связь
agents.no_repair: Запущен без --repair, поэтому агенты ничего не записывают.
agents.forget: Забыть агента
agents.forget_about: Для агента, выведенного из работы. Связь перестанет показывать его как неполадку, а его молчание не вызовет оповещения.
agents.absent: Ответить некому
agents.run_once: "Запустите сверку с теми же флагами и токеном, что обычно для этой связи:"
agents.start: "Или держите запущенного агента рядом с каждой базой:"
agents.anyway: Всё равно запросить
agents.anyway_about: Запрос может подождать возвращения агентов. До тех пор его разделы не входят в охват.
refused.no_agents: "Ничего не запрошено: для этого нужен работающий агент на каждой стороне."
done.agent_forgotten: Агент забыт.
