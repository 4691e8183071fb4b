# The config of the shop that `sverka demo` runs on. For your own tables, pass one like it to --config.
tables:
  # Documents are compared by shop and day, so "audit again" for one day of a shop reads only its rows.
  orders:
    partition: documents/{shop}/{created_at:day}
    label: Order {number}
    version: row_version
    ignore: [exported_at] # each side keeps its own
  order_lines:
    partition: documents/{shop}/{sold_on:day}
    label: Line {line} of order {order_id}

  # A catalog is small enough to be one partition.
  addresses:
    partition: catalogs/addresses
    label: "{street}, {city}"
  contracts:
    partition: catalogs/contracts
    label: Contract {number}
  counterparties:
    partition: catalogs/counterparties
    label: "{name}"
  products:
    partition: catalogs/products
    label: "{name}"
  shops:
    partition: catalogs/shops
    label: "{name}"
  units:
    partition: catalogs/units
    label: "{name}"
