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

func (s *Server) registration(form url.Values) object {
	switch {
	case form.Get("action") == "begin" && form.Get("archetype") == "PersonalAgent" && form.Get("auth_method") == "client_secret":
		return object{"device_code": deviceCode, "verification_uri_complete": s.URL + "/page/launcher?user_code=SIM-CODE", "interval": 1, "expire_in": 600}
	case form.Get("action") != "poll", form.Get("device_code") != deviceCode:
		return object{"error": "invalid_request"}
	case s.scan == nil:
		return object{"error": "authorization_pending"}
	case s.scan.Deny:
		return object{"error": "access_denied"}
	case s.scan.Expired:
		return object{"error": "expired_token"}
	}
	user := object{"open_id": s.scan.User, "tenant_brand": "feishu"}
	if s.scan.Lark {
		user["tenant_brand"] = "lark"
	}
	return object{"client_id": AppID, "client_secret": AppSecret, "user_info": user}
}
