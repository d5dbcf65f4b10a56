package gate

import (
	"fmt"
	"net/http"
)

// Limit keeps a request's body within most bytes. One that is announced as longer is refused unread.
func Limit(most int64, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > most {
			RefuseSize(w, most)
			return
		}
		http.MaxBytesHandler(next, most).ServeHTTP(w, r)
	})
}

// RefuseSize answers a request whose body is longer than most bytes.
func RefuseSize(w http.ResponseWriter, most int64) {
	w.Header().Set("Connection", "close") // or the server would read on, to use it again
	Refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is larger than %d MiB", most>>20), "send less at a time")
}
