package feishusim

import "net/url"

const deviceCode = "simulated-device-code"

// A Scan is what a person does with the QR code that creates an app.
type Scan struct {
	User    string // their open id
	Lark    bool   // their tenant is on Lark
	Deny    bool
	Expired bool // they came too late
}

// ScanQRCode answers the registration that is waiting, or the next one. Unless
// it is denied or expired, the client receives AppID and AppSecret.
func (s *Server) ScanQRCode(scan Scan) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scan = &scan
}

func (s *Server) register(c *call) *refusal {
	form, _ := url.ParseQuery(string(c.body))
	c.answer = marshal(s.registration(form))
	return nil
}

func (s *Server) registration(form url.Values) registrationAnswer {
	switch {
	case form.Get("action") == "begin" && form.Get("archetype") == "PersonalAgent" && form.Get("auth_method") == "client_secret":
		return registrationAnswer{
			DeviceCode: deviceCode, URL: s.URL + "/page/launcher?user_code=SIM-CODE",
			Interval: 1, ExpiresIn: int(s.opts.QRCodeLife.Seconds()),
		}
	case form.Get("action") != "poll", form.Get("device_code") != deviceCode:
		return registrationAnswer{Error: "invalid_request"}
	case s.scan == nil:
		return registrationAnswer{Error: "authorization_pending"}
	case s.scan.Deny:
		return registrationAnswer{Error: "access_denied"}
	case s.scan.Expired:
		return registrationAnswer{Error: "expired_token"}
	}
	user := registrant{OpenID: s.scan.User, Brand: "feishu"}
	if s.scan.Lark {
		user.Brand = "lark"
	}
	return registrationAnswer{ClientID: AppID, ClientSecret: AppSecret, User: user}
}
