"an agent of this link is connected; stop it first": "к этой связи подключён агент; сначала остановите его"
"a run of this link is under way; let it end first": "по этой связи идёт запуск; дождитесь его окончания"
