package feishu

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/wakeup"
	"github.com/hermesgateway/hermes-gateway/platforms/internal/wire"
)

// An app is what createApp made.
type app struct {
	ID, Secret string
	// OwnerID is the open id of the person who scanned. Feishu may withhold it.
	OwnerID string
	// Domain is "feishu" or "lark".
	Domain string
}

// addons are the scopes and events that the adapter uses and Feishu's template lacks.
const addons = `{"scopes":{"tenant":["im:message.group_msg","im:chat:readonly"]},` +
	`"events":{"items":{"tenant":["im.message.recalled_v1"]}}}`

var errCodeExpired = errors.New("the QR code expired; start again for a new one")

// createApp makes a bot app, set up for this adapter, in the tenant of the
// person who scans a QR code. It passes the code's URL to show, and waits until
// they confirm or the code expires. An empty accountsURL means Feishu's own
// accounts service, and Lark's for a person who is on Lark.
func createApp(ctx context.Context, accountsURL, proxyURL string, show func(url string)) (app, error) {
	proxy, err := wire.ParseProxy(proxyURL)
	if err != nil {
		return app{}, fmt.Errorf("create a Feishu app: %w", err)
	}
	// The SDK's version prints to stdout, has no deadline and gives up at one bad answer.
	r := &registrar{
		http:    newHTTPClient(proxy),
		url:     cmp.Or(accountsURL, "https://accounts.feishu.cn"),
		larkURL: cmp.Or(accountsURL, "https://accounts.larksuite.com"),
	}
	defer r.http.CloseIdleConnections()
	created, err := r.register(ctx, show)
	if err != nil {
		return app{}, fmt.Errorf("create a Feishu app: %w", err)
	}
	return created, nil
}

type registrar struct {
	http         *http.Client
	url, larkURL string
}

type registration struct {
	DeviceCode string `json:"device_code"`
	Link       string `json:"verification_uri_complete"`
	Interval   int
	ExpiresIn  int    `json:"expires_in"`
	ExpireIn   int    `json:"expire_in"` // as the Go SDK spells it
	ID         string `json:"client_id"`
	Secret     string `json:"client_secret"`
	User       struct {
		OpenID string `json:"open_id"`
		Brand  string `json:"tenant_brand"`
	} `json:"user_info"`
	Error  string
	Detail string `json:"error_description"`
}

func (r *registrar) register(ctx context.Context, show func(string)) (app, error) {
	begun, err := r.ask(ctx, url.Values{
		"action": {"begin"}, "archetype": {"PersonalAgent"}, "auth_method": {"client_secret"}, "request_user_info": {"open_id"},
	})
	if err != nil {
		return app{}, err
	}
	link, err := url.Parse(begun.Link)
	if err != nil || begun.Link == "" || begun.DeviceCode == "" {
		return app{}, fmt.Errorf("no QR code was given: %s", cmp.Or(begun.Detail, begun.Error, "the answer is empty"))
	}
	query := link.Query()
	query.Set("from", "sdk")
	query.Set("tp", "sdk")
	query.Set("source", "go-sdk")
	query.Set("addons", packed(addons))
	link.RawQuery = query.Encode()
	show(link.String())

	lifetime := time.Duration(cmp.Or(begun.ExpiresIn, begun.ExpireIn, 3600)) * time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, lifetime, errCodeExpired)
	defer cancel()
	return r.poll(ctx, begun.DeviceCode, time.Duration(max(cmp.Or(begun.Interval, 5), 1))*time.Second)
}

func (r *registrar) poll(ctx context.Context, deviceCode string, interval time.Duration) (app, error) {
	domain := "feishu"
	for {
		got, err := r.ask(ctx, url.Values{"action": {"poll"}, "device_code": {deviceCode}})
		if got.User.Brand == "lark" && domain != "lark" {
			domain, r.url = "lark", r.larkURL
			continue
		}
		switch {
		case err != nil: // The person is busy scanning; a hiccup must not waste that.
		case got.ID != "" && got.Secret != "":
			return app{ID: got.ID, Secret: got.Secret, OwnerID: got.User.OpenID, Domain: domain}, nil
		case got.Error == "slow_down":
			interval += 5 * time.Second
		case got.Error == "access_denied":
			return app{}, errors.New("it was declined in Feishu; if your tenant forbids new apps, " +
				"ask its administrator for an App ID and App Secret")
		case got.Error == "expired_token":
			return app{}, errCodeExpired
		case got.Error != "" && got.Error != "authorization_pending":
			return app{}, errors.New(cmp.Or(got.Detail, got.Error))
		}
		if stopped := wakeup.Sleep(ctx, interval); stopped != nil {
			return app{}, stopped
		}
	}
}

func (r *registrar) ask(ctx context.Context, form url.Values) (answer registration, err error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	address := strings.TrimRight(r.url, "/") + "/oauth/v1/app/registration"
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(form.Encode()))
	if err != nil {
		return answer, err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := r.http.Do(req)
	if err != nil {
		return answer, err
	}
	defer resp.Body.Close()
	if json.NewDecoder(io.LimitReader(resp.Body, maxAnswer)).Decode(&answer) != nil || resp.StatusCode >= http.StatusInternalServerError {
		return registration{}, &apiError{status: resp.StatusCode}
	}
	return answer, nil
}

// packed encodes text as the confirmation page expects its add-ons.
func packed(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text) // Writing to memory cannot fail.
	_ = w.Close()
	return base64.RawURLEncoding.EncodeToString(b.Bytes())
}
