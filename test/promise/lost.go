package promise

import (
	"fmt"
	"slices"
	"strings"
)

// lost lists what an earlier answer had, and a later one lacks or gives otherwise. Fields may be added.
func lost(earlier, later any, path string) (losses []string) {
	switch earlier := earlier.(type) {
	case map[string]any:
		if later, ok := later.(map[string]any); ok {
			for name, value := range earlier {
				losses = append(losses, lost(value, later[name], path+"."+name)...)
			}
			return losses
		}
	case []any:
		if later, ok := later.([]any); ok && len(later) == len(earlier) {
			if isRanking(path) {
				later = inOrderOf(earlier, later)
			}
			for i, value := range earlier {
				losses = append(losses, lost(value, later[i], fmt.Sprintf("%s[%d]", path, i))...)
			}
			return losses
		}
	default:
		if earlier == later {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %.300s, and is %.300s", path, fmt.Sprint(earlier), fmt.Sprint(later))}
}

// isRanking reports whether a list's order is a judgement, which a later version may improve.
func isRanking(path string) bool {
	return strings.HasSuffix(path, ".evidence") || strings.HasSuffix(path, ".alerts") || strings.HasSuffix(path, ".results")
}

// inOrderOf puts each element of later where its like stands in earlier.
func inOrderOf(earlier, later []any) []any {
	later = slices.Clone(later)
	for i, value := range earlier {
		if j := slices.IndexFunc(later[i:], func(other any) bool { return lost(value, other, "") == nil }); j > 0 {
			later[i], later[i+j] = later[i+j], later[i]
		}
	}
	return later
}
