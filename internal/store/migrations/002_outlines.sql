-- +goose Up

-- These let a hook find what may be in doubt without reading every entry.
-- A query uses one only if it repeats the condition word for word.
CREATE INDEX revisions_linked ON revisions (mind_id, seq) WHERE body LIKE '%"rests_on":%' OR body LIKE '%"expects":%';
CREATE INDEX evidence_doubts ON evidence (mind_id, key, seq, label) WHERE label IN ('tripped', 'challenged');
