package gate

import (
	"encoding/json"
	"net/http"
)

// ProblemType is the media type of a Problem.
const ProblemType = "application/problem+json"

// A Problem is a refusal or failure in the form of RFC 9457.
type Problem struct {
	Status  int      `json:"status"`
	Title   string   `json:"title"`
	Detail  string   `json:"detail"`
	Cause   string   `json:"cause"`
	Remedy  string   `json:"remedy"`
	Missing []string `json:"missing,omitempty"` // the fields that would mend a broken lock
}

// Refuse answers with a Problem.
func Refuse(w http.ResponseWriter, status int, cause, remedy string, missing ...string) {
	w.Header().Set("Content-Type", ProblemType)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(Problem{status, http.StatusText(status), cause + "; " + remedy, cause, remedy, missing}) // the caller may have gone
}
