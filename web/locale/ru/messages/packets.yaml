"there is no packet with this packet_id": "пакета с таким номером нет"
"source_id or target_id differs from what %s was started with": "{1} начат с другим источником или приёмником"
"status must be %s or one of %v": "статус должен быть {1} или один из {2}"
"%s has ended as %s, so there is nothing to cancel": "{1} уже завершён ({2:message}), отменять нечего"
"%s[%d]: %s is not in this batch": "{1}[{2}]: {3} нет в этой порции"
delivered: доставлен
partial: доставлен частично
