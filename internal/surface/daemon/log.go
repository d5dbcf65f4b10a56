package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
)

// NewLog returns a log in the format "text" or "json". It masks keys, and cuts every address down to its host.
func NewLog(w io.Writer, format string) (*slog.Logger, error) {
	address := regexp.MustCompile(`(?i)([a-z][a-z0-9+.-]*://)(?:[^\s/"]*@)?([^\s/?#"]*)[^\s"]*`)
	options := &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if _, isError := a.Value.Any().(error); isError || a.Value.Kind() == slog.KindString {
			a.Value = slog.StringValue(display.Line(secret.Mask(address.ReplaceAllString(a.Value.String(), "$1$2"))))
		}
		return a
	}}
	switch format {
	case "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	}
	return nil, fault.Invalid(fmt.Sprintf("%q is not a log format", format), "use text or json")
}

// safely turns a panic into an error. The panic's own words may quote an item, so only the runtime's are kept.
func safely(do func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case runtime.Error:
			err = fmt.Errorf("a bug, worth reporting: %w\n%s", cause, debug.Stack())
		default:
			err = fmt.Errorf("a bug, worth reporting: a panic with a %T\n%s", cause, debug.Stack())
		}
	}()
	return do()
}

// A trouble logs a failure when it begins and when it ends, and is quiet between.
type trouble struct {
	log   *slog.Logger
	what  string
	cause string
}

func (t *trouble) note(err error) {
	if errors.Is(err, context.Canceled) {
		return
	}
	if err == nil {
		if t.cause != "" {
			t.log.Info(t.what + " works again")
		}
		t.cause = ""
		return
	}
	if cause, _, _ := strings.Cut(err.Error(), "\n"); cause != t.cause {
		t.cause = cause
		t.log.Warn(t.what+" failed", "cause", err)
	}
}
