package gate

import (
	"os"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/testkit/meaningtest"
)

func TestMain(m *testing.M) { os.Exit(meaningtest.WithoutModels{M: m}.Run()) }
