# Many tills into one office. Every till has the same tables and the same ids, and runs this one file with its own number:
#
#   sverka sync --source sqlite:/var/lib/till/till.db --target postgres://sverka@office/sales \
#     --config tills.yaml --var SHOP=12 --extra delete
#
# The office's tables, in tills.sql, have one column more: shop. A till reads, repairs and deletes only the rows with its
# own number there, and writes that number into each row that it inserts. All tills may run at once.
tables:
  receipt:
    label: Receipt {number}
    ignore: [printed] # the till's own business
    target:
      constants: &till {shop: "${SHOP}"}
  receipt_line:
    target:
      constants: *till
