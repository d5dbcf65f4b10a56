package credential

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/netaddr"
)

// signInTime is how long a person has to finish in their browser.
const signInTime = 10 * time.Minute

// A Client is the person's own OAuth application, and where it signs in. It is stored, so it holds no secret.
type Client struct {
	ID        string `json:"id"`
	Scope     string `json:"scope"`
	AuthURL   string `json:"auth_url"`
	TokenURL  string `json:"token_url"`
	DeviceURL string `json:"device_url,omitempty"`
}

// A grant is what the keyring holds for a sign-in. The access token would not fit in Windows's.
type grant struct {
	Refresh string `json:"refresh"`
	Secret  string `json:"secret,omitempty"` // the client's, which Google asks for though it is no secret there
}

// Discover asks an OpenID server where it signs in.
func Discover(ctx context.Context, issuer string) (c Client, err error) {
	address := strings.TrimRight(issuer, "/") + "/.well-known/openid-configuration"
	if err := checkEndpoint(address); err != nil {
		return c, err
	}
	var found struct {
		Auth   string `json:"authorization_endpoint"`
		Token  string `json:"token_endpoint"`
		Device string `json:"device_authorization_endpoint"`
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return c, err
	}
	response, err := oauthHTTP.Do(request)
	if err == nil {
		defer response.Body.Close()
		err = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&found)
	}
	if err != nil || found.Token == "" {
		return c, fault.Failed(display.Line(issuer)+" does not say where to sign in", "check --oauth-server, which is the issuer's address")
	}
	return Client{AuthURL: found.Auth, TokenURL: found.Token, DeviceURL: found.Device}, nil
}

// ReadClientFile reads the client_secret.json that Google's console gives.
func ReadClientFile(data []byte) (id, secret string, err error) {
	var file struct {
		Installed struct {
			ID     string `json:"client_id"`
			Secret string `json:"client_secret"`
		}
	}
	if json.Unmarshal(data, &file) != nil || file.Installed.ID == "" {
		return "", "", fault.Invalid("that is not the file of a Desktop client", "make a client of the type Desktop app, and download its JSON")
	}
	return file.Installed.ID, file.Installed.Secret, nil
}

// oauthHTTP follows no redirect, which could take a token elsewhere.
var oauthHTTP = &http.Client{Timeout: patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func checkEndpoint(address string) error {
	if u, err := url.Parse(address); err != nil || u.Scheme != "https" && (u.Scheme != "http" || !netaddr.Loopback(u.Hostname())) {
		return fault.Invalid(fmt.Sprintf("%.80q is not an https address to sign in at", address), "check --oauth-server")
	}
	return nil
}

func (c Client) config(ctx context.Context, secret string) (context.Context, *oauth2.Config) {
	return context.WithValue(ctx, oauth2.HTTPClient, oauthHTTP), &oauth2.Config{
		ClientID: c.ID, ClientSecret: secret, Scopes: strings.Fields(c.Scope),
		Endpoint: oauth2.Endpoint{AuthURL: c.AuthURL, TokenURL: c.TokenURL, DeviceAuthURL: c.DeviceURL, AuthStyle: oauth2.AuthStyleInParams},
	}
}

// A SignIn is one request for a person's consent.
type SignIn struct {
	Client
	Secret, User string
	ByDevice     bool
	// Send sends the person to an address, where by device they type a code.
	Send func(address, code string)
}

// Run waits for the person, and keeps the grant where a Ref says.
func (s SignIn) Run(ctx context.Context, keep Ref) error {
	// First, so that nobody signs in only to hear that there is no keyring.
	if _, err := keep.Fetch(ctx); err != nil {
		if err := keep.Store("{}"); err != nil && keep.File == "" {
			return fault.Failed("the OS keyring, which would keep the sign-in, is missing or locked", "unlock it, or add --token-file FILE")
		} else if err = cmp.Or(err, keep.Discard()); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, signInTime)
	defer cancel()
	ask := s.byBrowser
	if s.ByDevice {
		ask = s.byDevice
	}
	token, err := ask(s.config(ctx, s.Secret))
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		err = fault.Failed("the sign-in was not finished in time", "run this again")
	case err != nil:
		err = explainOAuth(err, "check the client's id and settings, and run this again")
	case token.RefreshToken == "":
		err = fault.Failed("the server gave no lasting access", "add offline_access to --oauth-scope")
	default:
		accessTokens.Lock()
		defer accessTokens.Unlock()
		delete(accessTokens.byGrant, keep)
		err = keep.storeGrant(grant{token.RefreshToken, s.Secret})
	}
	return err
}

func (s SignIn) byDevice(ctx context.Context, config *oauth2.Config) (*oauth2.Token, error) {
	if s.DeviceURL == "" {
		return nil, fault.Invalid("this provider does not let mail be read by a device code", "leave out --device-code, or use an app password")
	}
	if err := cmp.Or(checkEndpoint(s.DeviceURL), checkEndpoint(s.TokenURL)); err != nil {
		return nil, err
	}
	code, err := config.DeviceAuth(ctx)
	if err != nil {
		return nil, err
	}
	s.Send(display.Line(code.VerificationURI), display.Line(code.UserCode))
	return config.DeviceAccessToken(ctx, code)
}

// byBrowser has the browser bring a code back to a port of this machine. PKCE makes the code useless to anyone else.
func (s SignIn) byBrowser(ctx context.Context, config *oauth2.Config) (*oauth2.Token, error) {
	if err := cmp.Or(checkEndpoint(s.AuthURL), checkEndpoint(s.TokenURL)); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	config.RedirectURL = "http://" + listener.Addr().String()
	if strings.Contains(s.AuthURL, "microsoftonline") { // whose console takes only this name
		config.RedirectURL = strings.Replace(config.RedirectURL, "127.0.0.1", "localhost", 1)
	}
	state, verifier, answers := rand.Text(), oauth2.GenerateVerifier(), make(chan url.Values, 1)
	server := http.Server{ReadHeaderTimeout: patience, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.NotFound(w, r)
			return
		}
		fmt.Fprintln(w, "Mindful Harness has your answer. You can close this tab.")
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	go func() { _ = server.Serve(listener) }() // it ends with the shutdown
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = server.Shutdown(ctx)
	}()
	s.Send(config.AuthCodeURL(state, oauth2.AccessTypeOffline, oauth2.ApprovalForce, oauth2.S256ChallengeOption(verifier), oauth2.SetAuthURLParam("login_hint", s.User)), "")
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case answer := <-answers:
		if answer.Has("error") {
			return nil, &oauth2.RetrieveError{ErrorCode: answer.Get("error"), ErrorDescription: answer.Get("error_description")}
		}
		return config.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(verifier))
	}
}

func explainOAuth(err error, remedy string) error {
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	switch _, ours := errors.AsType[*fault.Error](err); {
	case ours || errors.Is(err, context.Canceled):
		return err
	case refused && refusal.ErrorCode != "":
		return fault.Failed("the sign-in was refused ("+display.Short(display.Line(strings.TrimSpace(refusal.ErrorCode+" "+refusal.ErrorDescription)), 200)+")", remedy)
	case refused: // whose text would quote the whole answer
		return fault.Failed("the sign-in server answered "+display.Line(refusal.Response.Status), "try again later")
	}
	return fault.Failed("the sign-in server cannot be reached ("+display.Short(display.Line(err.Error()), 160)+")", "check your network, and try again")
}

func (r Ref) storeGrant(g grant) error {
	encoded, _ := json.Marshal(g) // two strings
	return r.Store(string(encoded))
}

// accessTokens spares the server a refresh for each connection, and keeps two from spending one refresh token.
var accessTokens struct {
	sync.Mutex
	byGrant map[Ref]*oauth2.Token
}

// AccessToken returns one for the grant that a Ref keeps. It is not the one that a server has just refused, if there is such.
func (c Client) AccessToken(ctx context.Context, kept Ref, refused string) (string, error) {
	const signInAgain = "add the source again to sign in"
	accessTokens.Lock()
	defer accessTokens.Unlock()
	if token := accessTokens.byGrant[kept]; token.Valid() && token.AccessToken != refused {
		return token.AccessToken, nil
	}
	encoded, err := kept.Fetch(ctx)
	if err != nil {
		return "", err
	}
	var g grant
	if json.Unmarshal([]byte(encoded), &g) != nil || g.Refresh == "" {
		return "", fault.Failed("the sign-in was not finished", signInAgain)
	}
	ctx, config := c.config(ctx, g.Secret)
	token, err := config.TokenSource(ctx, &oauth2.Token{RefreshToken: g.Refresh}).Token()
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.ErrorCode == "invalid_grant" {
		return "", fault.Failed("the sign-in has expired or been revoked", signInAgain)
	} else if err != nil {
		return "", explainOAuth(err, signInAgain)
	}
	if token.RefreshToken != g.Refresh { // Microsoft gives a new one each time
		if err := kept.storeGrant(grant{token.RefreshToken, g.Secret}); err != nil {
			return "", err
		}
	}
	if accessTokens.byGrant == nil {
		accessTokens.byGrant = map[Ref]*oauth2.Token{}
	}
	accessTokens.byGrant[kept] = token
	return token.AccessToken, nil
}
