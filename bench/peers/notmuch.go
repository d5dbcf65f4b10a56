package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mindful-harness/mindful-harness/bench/internal/ask"
	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

func (b *bench) notmuch(ctx context.Context, items int) (measure.Cost, error) {
	maildir, config := b.Path("maildir"), b.Path("notmuch-config")
	if err := errors.Join(writeMaildir(maildir, items), os.WriteFile(config, []byte("[database]\npath="+maildir+"\n"), 0o600)); err != nil {
		return measure.Cost{}, err
	}
	out, cost, err := measure.Run(exec.CommandContext(ctx, "notmuch", "--config", config, "new"))
	if err == nil && !strings.Contains(string(out), fmt.Sprintf("Added %d new", items)) {
		err = fmt.Errorf("notmuch did not add %d messages: %s", items, out)
	}
	return cost, err
}

func writeMaildir(dir string, items int) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	for _, folder := range []string{"cur", "new", "tmp"} {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o700); err != nil {
			return err
		}
	}
	for position, m := range ask.Messages(seed, items) {
		if err := os.WriteFile(filepath.Join(dir, "new", fmt.Sprintf("%08d.mail", position)), corpus.Mail(m), 0o600); err != nil {
			return err
		}
	}
	return nil
}
