# Signing in, users and tokens
sign_in.title: Sign in to Sverka
sign_in.motto: See that the copy is right, or exactly where it is not.
sign_in.submit: Sign in
sign_in.with_token: To use a token, paste it here and leave the name empty.
sign_in.no_user: "No user yet? Add one where the broker runs:"
password.title: Change password
password.old: Present password
password.new: New password
password.rule:
  one: At least {n} character.
  other: At least {n} characters.
users.about: People who can sign in to this console.
users.none: There are no users.
users.none.next: Add one for each person, so that the log shows who decided what.
users.add: Add a user
users.reset: Set a password
users.remove: Remove
users.remove_question: Remove {name}? They are signed out at once. Their decisions stay on record.
tokens.about: Keys to the API for agents, producers and scripts.
tokens.none: There are no tokens.
tokens.none.next: Make one for each agent, limited to its side and its link.
tokens.create: Make a token
tokens.issued: Copy the token of {name} now. It will not be shown again.
tokens.revoke: Revoke
tokens.revoke_question: Revoke {name}? Whatever uses it stops working at once.
grant.roles: Roles
grant.scope: Scope
grant.everywhere: Everything
grant.limit: Limit to a link or a dataset
role.viewer: Viewer
role.source: Source
role.target: Target
role.producer: Producer
role.operator: Operator
role.admin: Admin
role_may.viewer: Reads, and changes nothing
role_may.source: Reports for the source, sends packets
role_may.target: Reports for the target, takes batches
role_may.producer: Delivers parts, publishes days
role_may.operator: Decides, sets policies, publishes
role_may.admin: Everything, users and tokens too
