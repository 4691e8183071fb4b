# The office's agent for two shops, both ways: sverka agent --links links.yaml
# A key is a flag of `sverka agent`, and ${NAME} is a variable of the environment.
defaults:
  broker: https://sverka.example.com
  db: ${OFFICE_DB}
  repair: true

# The catalog goes from the office to each shop, and is audited at night.
source-defaults:
  source-id: office
  token: ${OFFICE_TOKEN}
  table: [product, price]
  schedule: "CRON_TZ=Europe/Berlin 0 2 * * *"

# Each shop's receipts come to the office.
target-defaults:
  target-id: office
  table: [receipt, receipt_line]
  undo: required

links:
  - side: source
    target-id: shop-12

  - side: source
    target-id: shop-14
    schedule: "CRON_TZ=Europe/Lisbon 30 2 * * *"

  - side: target
    source-id: shop-12
    token: ${SHOP_12_TOKEN}

  - side: target
    source-id: shop-14
    token: ${SHOP_14_TOKEN}
    repair: false
