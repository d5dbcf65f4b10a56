// Package oauthtest is an OAuth server on loopback, for tests.
package oauthtest

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"golang.org/x/oauth2"
)

// A Server consents to whatever it is asked. Like Microsoft's, it takes each refresh token only once.
type Server struct {
	URL string

	mu                         sync.Mutex
	access, challenge, refresh string
	refreshes                  int
}

// Start returns one that grants an access token.
func Start(t testing.TB, access string) *Server {
	s, routes := &Server{access: access}, http.NewServeMux()
	answer := func(path string, handle func(*http.Request) (status int, body map[string]any)) {
		routes.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			status, body := handle(r)
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(body)
		})
	}
	answer("/.well-known/openid-configuration", func(*http.Request) (int, map[string]any) {
		return http.StatusOK, map[string]any{"authorization_endpoint": s.URL + "/auth", "token_endpoint": s.URL + "/token", "device_authorization_endpoint": s.URL + "/device"}
	})
	answer("/device", func(*http.Request) (int, map[string]any) {
		return http.StatusOK, map[string]any{"device_code": "device", "user_code": "WXYZ", "verification_uri": s.URL + "/type", "interval": 1}
	})
	answer("/token", s.token)
	routes.HandleFunc("/auth", func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.challenge = r.FormValue("code_challenge")
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=code&state="+r.FormValue("state"), http.StatusFound)
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func (s *Server) token(r *http.Request) (int, map[string]any) {
	switch {
	case r.FormValue("device_code") == "device":
	case r.FormValue("code") == "code" && oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == s.challenge:
	case s.refresh != "" && r.FormValue("refresh_token") == s.refresh:
		s.refreshes++
	default:
		return http.StatusBadRequest, map[string]any{"error": "invalid_grant"}
	}
	s.refresh = rand.Text()
	return http.StatusOK, map[string]any{"access_token": s.access, "token_type": "Bearer", "expires_in": 3600, "refresh_token": s.refresh}
}

// Granted returns the refresh token that is valid, and how often one has been used.
func (s *Server) Granted() (refresh string, refreshes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.refresh, s.refreshes
}

// Revoke withdraws the consent.
func (s *Server) Revoke() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refresh = ""
}
