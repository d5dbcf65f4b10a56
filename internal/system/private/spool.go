package private

import (
	"io"
	"os"
)

// Spool keeps what fill writes in a temporary file, not in memory, while use reads it.
func Spool(fill func(io.Writer) error, use func(*io.SectionReader) error) error {
	file, err := os.CreateTemp("", ".mindful-harness-*")
	if err != nil {
		return Explain(err)
	}
	// Without a name, not even a kill leaves it behind. Windows removes no open file.
	if os.Remove(file.Name()) != nil {
		defer os.Remove(file.Name())
	}
	defer file.Close()
	if err := fill(file); err != nil {
		return Explain(err)
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return Explain(err)
	}
	return use(io.NewSectionReader(file, 0, size))
}
