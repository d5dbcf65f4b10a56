-- +goose Up

-- Sentences and numbers are cut differently from this format on. Later ingests fill these again.
DELETE FROM concordance;
DELETE FROM concordance_runs;
