-- +goose Up
CREATE INDEX items_by_thread ON items (mind_id, thread, at, id) WHERE thread <> '';
CREATE INDEX items_by_source ON items (mind_id, source);
