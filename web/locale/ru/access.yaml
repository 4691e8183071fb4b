# Signing in, users and tokens
sign_in.title: Вход в Sverka
sign_in.motto: Убедитесь, что копия верна, или узнайте, где именно она расходится.
sign_in.submit: Войти
sign_in.with_token: Чтобы войти по токену, вставьте его сюда и оставьте имя пустым.
sign_in.no_user: "Ещё нет пользователя? Добавьте его там, где работает брокер:"
password.title: Сменить пароль
password.old: Текущий пароль
password.new: Новый пароль
password.rule:
  one: Не короче {n} символа.
  few: Не короче {n} символов.
  many: Не короче {n} символов.
users.about: Те, кто может войти в эту консоль.
users.none: Пользователей нет.
users.none.next: Заведите каждому своего, чтобы в журнале было видно, кто что решил.
users.add: Добавить пользователя
users.reset: Задать пароль
users.remove: Удалить
users.remove_question: Удалить пользователя {name}? Его сеансы сразу завершатся, а решения останутся в журнале.
tokens.about: Ключи к API для агентов, поставщиков и скриптов.
tokens.none: Токенов нет.
tokens.none.next: Создайте по токену на агента и ограничьте каждый его стороной и связью.
tokens.create: Создать токен
tokens.issued: Скопируйте токен {name} сейчас. Больше он показан не будет.
tokens.revoke: Отозвать
tokens.revoke_question: Отозвать токен {name}? Всё, что им пользуется, сразу перестанет работать.
grant.roles: Роли
grant.scope: Область доступа
grant.everywhere: Всё
grant.limit: Ограничить связью или набором данных
role.viewer: Наблюдатель
role.source: Источник
role.target: Приёмник
role.producer: Поставщик
role.operator: Оператор
role.admin: Администратор
role_may.viewer: Читает и ничего не меняет
role_may.source: Отчитывается за источник, отправляет пакеты
role_may.target: Отчитывается за приёмник, забирает порции
role_may.producer: Поставляет части, публикует дни
role_may.operator: Принимает решения, задаёт правила, публикует
role_may.admin: Всё, включая пользователей и токены
