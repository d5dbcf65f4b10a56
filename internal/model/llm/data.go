package llm

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Data writes v as JSON for a prompt. No text in it can close a delimiter, name
// a file to attach or hide a character. It panics if JSON cannot carry v.
func Data(v any) string {
	encoded, err := json.Marshal(v) // escapes <, > and &
	if err != nil {
		panic(err)
	}
	var b strings.Builder
	for _, r := range string(encoded) {
		if r != '@' && !invisible(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}

func invisible(r rune) bool {
	return !unicode.IsGraphic(r) || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
