-- +goose Up

-- Where items have their terms, so that a new entry reads only those that could make its shortlist.
-- It is derived from the items, and may lack any of them: those are found through item_terms.
CREATE TABLE concordance_runs (
    mind_id    BIGINT NOT NULL,
    first_item BIGINT NOT NULL,
    last_item  BIGINT NOT NULL,
    PRIMARY KEY (mind_id, first_item)
);

CREATE TABLE concordance (
    mind_id    BIGINT NOT NULL,
    page       BIGINT NOT NULL,
    first_item BIGINT NOT NULL,
    postings   BLOB NOT NULL,
    PRIMARY KEY (mind_id, page, first_item)
);
