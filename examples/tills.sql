-- The office's tables for tills.yaml. The shop comes first in each key, so that a till's rows lie together.
CREATE TABLE receipt (
    shop    integer        NOT NULL,
    id      integer        NOT NULL,
    number  varchar(20)    NOT NULL,
    total   numeric(12, 2) NOT NULL,
    PRIMARY KEY (shop, id),
    UNIQUE (shop, number)
);

CREATE TABLE receipt_line (
    shop       integer     NOT NULL,
    id         integer     NOT NULL,
    receipt_id integer     NOT NULL,
    product    varchar(40) NOT NULL,
    quantity   integer     NOT NULL,
    PRIMARY KEY (shop, id),
    FOREIGN KEY (shop, receipt_id) REFERENCES receipt (shop, id)
);

CREATE INDEX receipt_line_receipt ON receipt_line (shop, receipt_id);
