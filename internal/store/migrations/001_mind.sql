-- +goose Up

-- Times that are compared are Unix microseconds. Times that are shown keep
-- their zone, as RFC 3339 text.

CREATE TABLE minds (
    id        BIGINT PRIMARY KEY,
    name      TEXT NOT NULL UNIQUE,
    seq       BIGINT NOT NULL DEFAULT 0, -- the last number given to a revision, evidence or act
    last_item BIGINT NOT NULL DEFAULT 0,
    items     BIGINT NOT NULL DEFAULT 0,
    watch     BIGINT NOT NULL DEFAULT 0, -- moves when a standing query changes
    rewrites  BIGINT NOT NULL DEFAULT 0, -- moves when a stored item changes
    last_job  BIGINT NOT NULL DEFAULT 0,
    tickets   BIGINT NOT NULL DEFAULT 0  -- the last number given to a try at a job or to a call
);
INSERT INTO minds (id, name) VALUES (1, 'default');

CREATE TABLE settings (
    mind_id BIGINT NOT NULL,
    name    TEXT NOT NULL,
    value   TEXT NOT NULL,
    PRIMARY KEY (mind_id, name)
);

CREATE TABLE revisions (
    mind_id BIGINT NOT NULL,
    seq     BIGINT NOT NULL,
    key     TEXT NOT NULL,
    at      BIGINT NOT NULL,
    actor   TEXT NOT NULL,
    undoes  BIGINT NOT NULL,
    body    TEXT NOT NULL,
    PRIMARY KEY (mind_id, seq)
);
CREATE INDEX revisions_by_key ON revisions (mind_id, key, seq);
CREATE INDEX revisions_by_time ON revisions (mind_id, at);

-- A pointer to each entry's current revision, with the fields that queries filter on.
CREATE TABLE entries (
    mind_id  BIGINT NOT NULL,
    key      TEXT NOT NULL,
    revision BIGINT NOT NULL,
    kind     TEXT NOT NULL,
    status   TEXT NOT NULL,
    project  TEXT NOT NULL,
    watched  BOOLEAN NOT NULL,
    on_files BOOLEAN NOT NULL,
    born     BIGINT NOT NULL,
    seen     BIGINT NOT NULL,
    linked   BOOLEAN NOT NULL, -- it rests on something, or awaits word
    outline  TEXT NOT NULL,
    PRIMARY KEY (mind_id, key)
);
CREATE INDEX entries_on_files ON entries (mind_id, born) WHERE on_files;
CREATE INDEX entries_linked ON entries (mind_id, born) WHERE linked;

CREATE TABLE items (
    mind_id     BIGINT NOT NULL,
    id          BIGINT NOT NULL,
    version     INTEGER NOT NULL,
    identity    TEXT NOT NULL,
    digest      TEXT NOT NULL,
    external_id TEXT NOT NULL,
    source      TEXT NOT NULL,
    location    TEXT NOT NULL,
    title       TEXT NOT NULL,
    author      TEXT NOT NULL,
    thread      TEXT NOT NULL,
    written     TEXT NOT NULL,
    at          BIGINT NOT NULL, -- written, for sorting
    read_at     BIGINT NOT NULL, -- when its first version was read
    bulk        BOOLEAN NOT NULL,
    event_from  BIGINT NOT NULL, -- an event's occurrences lie between these two, which are 0 for other items
    event_until BIGINT NOT NULL,
    details     TEXT NOT NULL,
    body        TEXT NOT NULL,
    PRIMARY KEY (mind_id, id)
);
CREATE UNIQUE INDEX items_by_identity ON items (mind_id, identity);
-- Mail has no versions, so its digest is its identity and needs no second index.
CREATE INDEX items_by_digest ON items (mind_id, digest) WHERE digest <> identity;
CREATE INDEX items_by_time ON items (mind_id, at, id);
CREATE INDEX items_by_event ON items (mind_id, event_until, event_from) WHERE event_until <> 0;
CREATE INDEX items_by_thread ON items (mind_id, thread, at, id) WHERE thread <> '';
CREATE INDEX items_by_source ON items (mind_id, source);

-- Versions that a later one has replaced.
CREATE TABLE item_versions (
    mind_id     BIGINT NOT NULL,
    id          BIGINT NOT NULL,
    version     INTEGER NOT NULL,
    digest      TEXT NOT NULL,
    replaced_at BIGINT NOT NULL,
    body        TEXT NOT NULL,
    PRIMARY KEY (mind_id, id, version)
);

-- How many items were read in each minute, so that no count has to scan them.
CREATE TABLE item_tallies (
    mind_id BIGINT NOT NULL,
    minute  BIGINT NOT NULL,
    items   BIGINT NOT NULL,
    PRIMARY KEY (mind_id, minute)
);

-- Which items hold which terms, and nothing more: ranking is done in Go.
-- The rowid is mind_id << 40 | item id.
CREATE VIRTUAL TABLE item_terms USING fts5(
    terms, content='', contentless_delete=1, detail=none, tokenize='ascii'
);

CREATE TABLE evidence (
    mind_id  BIGINT NOT NULL,
    seq      BIGINT NOT NULL,
    key      TEXT NOT NULL,
    label    TEXT NOT NULL,
    story    TEXT NOT NULL,
    item     BIGINT NOT NULL, -- 0 for a file
    rule     TEXT NOT NULL,
    score    DOUBLE PRECISION NOT NULL,
    differs  TEXT NOT NULL,
    found_at BIGINT NOT NULL,
    judge    TEXT NOT NULL,
    judge_name TEXT NOT NULL,
    reason   TEXT NOT NULL,
    quote    TEXT NOT NULL,
    proposal TEXT NOT NULL,
    PRIMARY KEY (mind_id, seq)
);
CREATE UNIQUE INDEX evidence_by_story ON evidence (mind_id, key, story, label);
CREATE INDEX evidence_by_label ON evidence (mind_id, key, label, seq);
CREATE INDEX evidence_doubts ON evidence (mind_id, key, seq, label) WHERE label IN ('tripped', 'challenged');
CREATE INDEX evidence_by_item ON evidence (mind_id, item);
CREATE INDEX evidence_arrivals ON evidence (mind_id, key) WHERE label = 'related' AND rule <> '';

CREATE TABLE acts (
    mind_id   BIGINT NOT NULL,
    seq       BIGINT NOT NULL,
    signature TEXT NOT NULL,
    context   TEXT NOT NULL,
    approved  BOOLEAN NOT NULL,
    actor     TEXT NOT NULL,
    at        BIGINT NOT NULL,
    PRIMARY KEY (mind_id, seq)
);
CREATE INDEX acts_by_signature ON acts (mind_id, signature, seq);

-- Small JSON records of many kinds, which are read by id, state or entry.
CREATE TABLE records (
    mind_id BIGINT NOT NULL,
    kind    TEXT NOT NULL,
    id      TEXT NOT NULL,
    seq     BIGINT NOT NULL,
    state   TEXT NOT NULL,
    key     TEXT NOT NULL,
    item    BIGINT NOT NULL,
    body    TEXT NOT NULL,
    PRIMARY KEY (mind_id, kind, id)
);
CREATE INDEX records_in_order ON records (mind_id, kind, seq);
CREATE INDEX records_by_state ON records (mind_id, kind, state, seq);
CREATE INDEX records_by_key ON records (mind_id, kind, key, seq);
CREATE INDEX records_by_item ON records (mind_id, item);

-- Model work that is not done yet. A finished job is deleted.
CREATE TABLE jobs (
    mind_id  BIGINT NOT NULL,
    id       BIGINT NOT NULL,
    kind     TEXT NOT NULL,
    item     BIGINT NOT NULL,
    version  INTEGER NOT NULL,
    run      TEXT NOT NULL,
    urgent   BOOLEAN NOT NULL,
    model    TEXT NOT NULL,
    why      TEXT NOT NULL,
    state    TEXT NOT NULL DEFAULT 'waiting', -- or running, or parked
    failures INTEGER NOT NULL DEFAULT 0,
    due      BIGINT NOT NULL DEFAULT 0,       -- the end of its back-off
    desk     INTEGER NOT NULL DEFAULT 0,      -- where it is running
    ticket   BIGINT NOT NULL DEFAULT 0,       -- of its last try
    outcome  TEXT NOT NULL DEFAULT '',        -- likewise, in a word
    cause    TEXT NOT NULL DEFAULT '',        -- and in full
    PRIMARY KEY (mind_id, id)
);
CREATE UNIQUE INDEX jobs_by_work ON jobs (mind_id, item, version, kind, run);
CREATE INDEX jobs_in_order ON jobs (mind_id, state, urgent DESC, failures, id);

-- Every call to a model. Until it ends, its cost is what was reserved for it.
CREATE TABLE calls (
    mind_id       BIGINT NOT NULL,
    id            BIGINT NOT NULL,
    at            BIGINT NOT NULL,
    role          TEXT NOT NULL,
    model         TEXT NOT NULL,
    outcome       TEXT NOT NULL,
    input_tokens  BIGINT NOT NULL DEFAULT 0,
    output_tokens BIGINT NOT NULL DEFAULT 0,
    cost          BIGINT NOT NULL, -- in millionths of a US dollar, so that sums are exact
    PRIMARY KEY (mind_id, id)
);
CREATE INDEX calls_by_time ON calls (mind_id, at);
