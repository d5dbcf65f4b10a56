package store

import (
	"cmp"

	"github.com/jackc/pgx/v5"
)

// Every index starts with mind_id. If the planner believes that a Mind has one
// row, all of them look as good, and it may read the whole Mind for each look-up.
// It believes that of a new table, and of a Mind that is newer than its statistics.

// planned returns a configuration under which one plan, by index, serves every Mind.
func planned(config *pgx.ConnConfig) pgx.ConnConfig {
	ours := config.Copy()
	for name, value := range map[string]string{
		"plan_cache_mode": "force_generic_plan", "enable_seqscan": "off", "enable_hashjoin": "off", "enable_mergejoin": "off",
		"random_page_cost": "1.1", "jit": "off",
	} {
		ours.RuntimeParams[name] = cmp.Or(ours.RuntimeParams[name], value)
	}
	return *ours
}

// firstStatistics shows the planner a typical Mind, in the transaction that
// makes the tables, and empties them again. Real statistics replace these.
const firstStatistics = `
-- +goose StatementBegin
DO $$
DECLARE t RECORD;
BEGIN
	FOR t IN SELECT table_name AS name, string_agg(CASE
			WHEN column_name IN ('mind_id', 'kind', 'status') THEN '0'
			WHEN column_name IN ('label', 'state') THEN 'n % 5'
			WHEN column_name = 'key' AND table_name = 'evidence' THEN '0'
			WHEN data_type = 'boolean' THEN 'n = 1'
			WHEN data_type = 'text' THEN 'n || ' || quote_literal(column_name)
			ELSE 'n' END, ', ' ORDER BY ordinal_position) AS sample
		FROM information_schema.columns WHERE table_schema = current_schema GROUP BY 1
		HAVING bool_or(column_name = 'mind_id')
	LOOP
		EXECUTE format('INSERT INTO %1$I SELECT %2$s FROM generate_series(1, 20) n; ANALYZE %1$I; DELETE FROM %1$I', t.name, t.sample);
	END LOOP;
END $$;
-- +goose StatementEnd
`
