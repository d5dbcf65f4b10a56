package store

import "database/sql"

// Settings returns every stored setting by name.
func (t *Tx) Settings() (map[string]string, error) {
	settings := map[string]string{}
	_, err := list(t, func(rows *sql.Rows) (name string, err error) {
		var value string
		err = rows.Scan(&name, &value)
		settings[name] = value
		return name, err
	}, "SELECT name, value FROM settings WHERE mind_id = $1")
	return settings, err
}

// SetSetting stores one setting.
func (t *Tx) SetSetting(name, value string) error {
	t.Mark()
	return t.exec("INSERT INTO settings (mind_id, name, value) VALUES ($1, $2, $3) ON CONFLICT (mind_id, name) DO UPDATE SET value = $3", name, value)
}
