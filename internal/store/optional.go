package store

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
)

// An optionalColumn holds a value as JSON, or empty text for nil.
type optionalColumn[T any] struct{ value **T }

func optional[T any](value **T) optionalColumn[T] { return optionalColumn[T]{value} }

func (c optionalColumn[T]) Value() (driver.Value, error) {
	if *c.value == nil {
		return "", nil
	}
	encoded, err := json.Marshal(*c.value)
	return string(encoded), err
}

func (c optionalColumn[T]) Scan(stored any) error {
	var text sql.NullString
	if err := text.Scan(stored); err != nil || text.String == "" {
		return err
	}
	return decode([]byte(text.String), c.value)
}
