# What a form did, or why it did nothing
done.saved: Saved.
done.signed_out: You have signed out.
done.password: The password is changed. Every sign-in made with the old one has ended.
done.user_added: The user is added.
done.user_removed: The user is removed.
done.token_revoked: The token is revoked.
done.audit:
  one: Both sides are asked to report {n} partition again.
  other: Both sides are asked to report {n} partitions again.
done.bodies: Both sides are asked for their copies. The fields will appear here when they answer.
done.decided:
  one: The decision on {n} discrepancy is recorded.
  other: The decision on {n} discrepancies is recorded.
done.cancelled: The packet is cancelled.
refused.title: That did not work
refused.go_home: Go to the overview
refused.403: Your role or scope does not allow this.
refused.404: There is no such thing here.
refused.409: The present state does not allow this. Nothing was changed.
refused.422: The input is not valid. Nothing was changed.
refused.500: The broker could not finish this request; its log says why. Try again in a moment.
refused.503: The broker cannot reach its database. Try again in a moment.
refused.busy: The broker is busy with other large requests. Nothing was changed. Try again in a moment.
refused.unreadable: The form is too large or damaged. Nothing was changed.
refused.stale_form: This form is out of date, so nothing was decided or changed. Open it anew and send it again.
refused.sign_in: The name or the password is wrong.
refused.too_many: Too many failed attempts. Wait five minutes and try again.
refused.token_password: You signed in with a token, which has no password.
refused.moved_on: "The discrepancies changed while you were reading, so this confirmation did nothing. Check them as they are now, and confirm again."
refused.type_count: Type the number of rows that will be deleted. Nothing was changed.
refused.signed_out: Your sign-in had ended, so nothing was decided or changed. Sign in to return to the form, with what you typed.
refused.resumed: Nothing has been decided or changed yet. What you typed is back in its form; check it and send it again.
refused.go_back: Back to the form, with what you typed
refused.too_late: The decision came too late, and was not recorded.
refused.stale_policies: The policies or their effect changed while your page was open, so nothing was saved. These are the present values; the log says who set them.
