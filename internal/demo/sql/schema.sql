CREATE TABLE addresses (
    id       integer PRIMARY KEY,
    city     text NOT NULL,
    street   text NOT NULL,
    postcode text
);

CREATE TABLE shops (
    code       text PRIMARY KEY,
    name       text NOT NULL,
    address_id integer NOT NULL REFERENCES addresses
);

CREATE TABLE counterparties (
    id               integer PRIMARY KEY,
    name             text NOT NULL,
    email            text,
    note             text,
    credit_limit     numeric(12, 2) NOT NULL,
    address_id       integer NOT NULL REFERENCES addresses,
    main_contract_id integer NOT NULL
);

CREATE TABLE contracts (
    id              integer PRIMARY KEY,
    number          text NOT NULL UNIQUE,
    counterparty_id integer NOT NULL REFERENCES counterparties,
    days_to_pay     integer NOT NULL
);

-- A cycle of NOT NULL keys: neither row can be inserted before the other.
ALTER TABLE counterparties ADD FOREIGN KEY (main_contract_id) REFERENCES contracts;

CREATE TABLE units (
    code text PRIMARY KEY,
    name text NOT NULL
);

CREATE TABLE products (
    id    integer PRIMARY KEY,
    name  text NOT NULL,
    unit  text NOT NULL REFERENCES units,
    price numeric(10, 2) NOT NULL
);

CREATE TABLE orders (
    id               integer PRIMARY KEY,
    number           text NOT NULL UNIQUE,
    shop             text NOT NULL REFERENCES shops,
    counterparty_id  integer NOT NULL REFERENCES counterparties,
    created_at       timestamptz NOT NULL,
    status           text NOT NULL,
    discount_percent integer NOT NULL DEFAULT 0,
    comment          text,
    row_version      integer NOT NULL DEFAULT 1,
    exported_at      timestamptz
);
CREATE INDEX ON orders (shop, created_at);

-- A line repeats its order's shop and day, so that both fall under one partition id.
CREATE TABLE order_lines (
    order_id   integer REFERENCES orders,
    line       integer,
    shop       text NOT NULL,
    sold_on    date NOT NULL,
    product_id integer NOT NULL REFERENCES products,
    quantity   numeric(10, 3) NOT NULL,
    price      numeric(10, 2) NOT NULL,
    PRIMARY KEY (order_id, line)
);
CREATE INDEX ON order_lines (shop, sold_on);
