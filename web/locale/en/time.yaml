# Time
time.now: just now
time.never: never
time.ago: "{span} ago"
time.ahead: in {span}
time.minutes:
  one: "{n} minute"
  other: "{n} minutes"
time.hours:
  one: "{n} hour"
  other: "{n} hours"
time.days:
  one: "{n} day"
  other: "{n} days"
month.01: January
month.02: February
month.03: March
month.04: April
month.05: May
month.06: June
month.07: July
month.08: August
month.09: September
month.10: October
month.11: November
month.12: December
month_of.01: January
month_of.02: February
month_of.03: March
month_of.04: April
month_of.05: May
month_of.06: June
month_of.07: July
month_of.08: August
month_of.09: September
month_of.10: October
month_of.11: November
month_of.12: December
weekday.0: Sun
weekday.1: Mon
weekday.2: Tue
weekday.3: Wed
weekday.4: Thu
weekday.5: Fri
weekday.6: Sat
time.seconds_short: "{n} s"
time.minutes_short: "{n} min"
