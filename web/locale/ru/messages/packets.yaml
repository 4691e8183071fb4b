"there is no packet with this packet_id": "пакета с таким номером нет"
"source_id or target_id differs from what %s was started with": "{1} начат с другим источником или приёмником"
"status must be %s or one of %v": "статус должен быть {1} или один из {2}"
"%s has ended as %s, so there is nothing to cancel": "{1} уже завершён ({2:message}), отменять нечего"
"%s[%d]: %s is not in this batch": "{1}[{2}]: {3} нет в этой порции"
delivered: доставлен
partial: доставлен частично

# Why a packet or an object did not arrive
"cancelled by %s": "отменил(а) {1}"
"%s before the target acknowledged it": "{1:message} до подтверждения от приёмника"
"the packet heard nothing for longer than packet_timeout_seconds, which is %g": "о пакете не было вестей дольше допустимого ({1} с)"
"the closure has %d objects; max_closure_size is %d": "объектов в замыкании — {1}, а предел — {2}"
"%s is %d references away from a root; max_depth is %d": "{1} лежит на глубине {2} от корня, а предел — {3}"
"%s %q has failed": "{1} {2} не удалось применить"
"%s %q is unavailable": "объект {1} {2} недоступен"
"the target lacks %s": "в приёмнике нет {1}"
"the source does not have it": "в источнике его нет"
"a newer copy has been applied": "применена более новая копия"
"a newer copy went out as an insert, which may have changed nothing; send the object again": "более новая копия ушла как вставка и могла ничего не изменить; отправьте объект ещё раз"
"it refers to %s %s, which the target lacks": "ссылается на {1} {2}, которого нет в приёмнике"
