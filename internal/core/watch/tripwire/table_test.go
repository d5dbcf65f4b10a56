package tripwire

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

func TestEachListHasOneWholeKind(t *testing.T) {
	var rules Rules
	for kind, list := range rules.Listed {
		*list = []string{kind.Example}
		rule := Tripwire{Kind: kind.Name, Arg: kind.Example}
		if err := rule.Check(); err != nil || kind.Usage == "" || rule.String() == "" {
			t.Errorf("%s: its example gives %v", kind.Name, err)
		}
		if kind.ReadsFiles() == (kind.Compile != nil) || kind.ReadsFiles() != (kind.TestFiles != nil) || !kind.ReadsFiles() && kind.Label == "" {
			t.Errorf("%s must read items or files, and have a label if a form can take it", kind.Name)
		}
		if encoded, _ := json.Marshal(rules); !strings.Contains(string(encoded), strconv.Quote(kind.Field)+":") {
			t.Errorf("%s is not stored as %s", kind.Name, kind.Field)
		}
	}
	if given, lists := len(rules.Texts()), reflect.TypeFor[Rules]().NumField(); given != lists {
		t.Errorf("the kinds fill %d of %d lists", given, lists)
	}
}
