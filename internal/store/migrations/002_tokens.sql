-- +goose Up

-- A token is kept only as digests: its own, and that of its browser's cookie.
CREATE TABLE tokens (
    mind_id BIGINT NOT NULL,
    id      TEXT NOT NULL,
    digest  TEXT NOT NULL UNIQUE,
    login   TEXT NOT NULL UNIQUE,
    name    TEXT NOT NULL,
    role    TEXT NOT NULL,
    created BIGINT NOT NULL,
    revoked BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (mind_id, id)
);

-- The calls of each quarter of an hour, so that the caps need not add up the day's. Every zone's midnight begins one.
CREATE TABLE call_tallies (
    mind_id BIGINT NOT NULL,
    quarter BIGINT NOT NULL,
    calls   BIGINT NOT NULL,
    cost    BIGINT NOT NULL,
    PRIMARY KEY (mind_id, quarter)
);
INSERT INTO call_tallies SELECT mind_id, at / 900000000, COUNT(*), SUM(cost) FROM calls GROUP BY mind_id, at / 900000000;

-- How long workers leave a Mind's jobs alone, after a cap or a fault of its provider.
CREATE TABLE pauses (
    mind_id  BIGINT PRIMARY KEY,
    ends     BIGINT NOT NULL,
    length   BIGINT NOT NULL,
    timeouts INTEGER NOT NULL
);

-- When workers next do each recurring duty for a Mind: from earliest if it has changed, and otherwise at latest.
CREATE TABLE duties (
    mind_id  BIGINT NOT NULL,
    duty     TEXT NOT NULL,
    version  TEXT NOT NULL,
    earliest BIGINT NOT NULL,
    latest   BIGINT NOT NULL,
    PRIMARY KEY (mind_id, duty)
);
