-- +goose Up

-- The alternative, or the trigger, that a judge found the quote to bear out.
ALTER TABLE evidence ADD COLUMN points_to TEXT NOT NULL DEFAULT '';

-- The tables below are derived from the items and entries, and are never exported.

-- Items that the local models have yet to read. A row is written with its item, so none can be missed.
CREATE TABLE unjudged_items (
    mind_id  BIGINT NOT NULL,
    item     BIGINT NOT NULL,
    at       BIGINT NOT NULL,
    by_words BOOLEAN NOT NULL, -- its candidates have been found, by words alone
    PRIMARY KEY (mind_id, item)
);
CREATE INDEX unjudged_items_by_time ON unjudged_items (mind_id, by_words, at, item);
INSERT INTO unjudged_items SELECT mind_id, id, at, FALSE FROM items;

-- Each pair of an entry and an item that could undercut it: first as work for a judge, and then with its verdict.
CREATE TABLE verdicts (
    mind_id    BIGINT NOT NULL,
    key        TEXT NOT NULL,
    item       BIGINT NOT NULL,
    seq        BIGINT NOT NULL,
    wording    TEXT NOT NULL, -- a digest of the entry as it was judged
    quote      TEXT NOT NULL,
    found      TEXT NOT NULL, -- JSON: what made the pair likely
    likelihood DOUBLE PRECISION NOT NULL,
    stage      INTEGER NOT NULL, -- 0 waiting, 1 judged locally, 2 judged by the person's model
    label      TEXT NOT NULL,
    judge_name TEXT NOT NULL,
    score      DOUBLE PRECISION NOT NULL,
    points_to  TEXT NOT NULL,
    reason     TEXT NOT NULL,
    found_at   BIGINT NOT NULL,
    PRIMARY KEY (mind_id, key, item)
);
CREATE INDEX verdicts_by_item ON verdicts (mind_id, item);
CREATE INDEX verdicts_by_stage ON verdicts (mind_id, stage, likelihood);
CREATE INDEX verdicts_by_score ON verdicts (mind_id, key, score);

-- The embedder that a Mind's vectors are from. Those of two embedders cannot be compared.
CREATE TABLE embedders (
    mind_id  BIGINT PRIMARY KEY,
    embedder TEXT NOT NULL
);

-- The embeddings of an item's subject line and sentences. Any item may lack them.
CREATE TABLE vectors (
    mind_id BIGINT NOT NULL,
    item    BIGINT NOT NULL,
    packed  BLOB NOT NULL,
    PRIMARY KEY (mind_id, item)
);

-- Rough summaries of the vectors, a page of items to a row, so that a search can read them all.
CREATE TABLE vector_sketches (
    mind_id  BIGINT NOT NULL,
    page     BIGINT NOT NULL,
    sketches BLOB NOT NULL,
    PRIMARY KEY (mind_id, page)
);
