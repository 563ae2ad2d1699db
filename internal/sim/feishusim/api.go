package feishusim

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	tokenLife  = 2 * time.Hour
	maxRequest = 32 << 20
)

// A call is one request, read whole, and what handling it produced.
type call struct {
	*http.Request
	body []byte

	answer  []byte
	binary  bool
	changed *record // for Options.OnMessage
}

// A handler runs under Server.mu.
type handler func(*call) *refusal

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /ws", s.serveSocket)
	mux.Handle("POST /callback/ws/endpoint", s.serve(Bootstrap, s.bootstrap))
	mux.Handle("POST /oauth/v1/app/registration", s.serve(Register, s.register))
	mux.Handle("POST /open-apis/auth/v3/tenant_access_token/internal", s.serve(Token, s.issueToken))
	mux.Handle("GET /open-apis/bot/v3/info", s.serve(BotInfo, s.guarded(botInfo)))
	im := func(method, path string, api API, h handler) {
		mux.Handle(method+" /open-apis/im/v1"+path, s.serve(api, s.guarded(h)))
	}
	im("POST", "/messages", Send, s.send)
	im("POST", "/messages/{id}/reply", Send, s.send)
	im("PUT", "/messages/{id}", Edit, s.edit)
	im("PATCH", "/messages/{id}", Edit, s.patch)
	im("DELETE", "/messages/{id}", Delete, s.recall)
	im("POST", "/messages/{id}/reactions", React, s.react)
	im("GET", "/messages/{id}/reactions", React, s.listReactions)
	im("DELETE", "/messages/{id}/reactions/{reaction}", React, s.unreact)
	im("POST", "/images", Upload, s.uploadImage)
	im("POST", "/files", Upload, s.uploadFile)
	im("GET", "/messages/{id}/resources/{key}", Download, s.download)
	im("GET", "/messages/{id}", Get, s.get)
	im("GET", "/messages", History, s.history)
	im("GET", "/chats/{chat}", ChatInfo, s.chatInfo)
	return mux
}

func (s *Server) serve(api API, h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
		if err != nil {
			http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
			return
		}
		c := &call{Request: r, body: body}
		fault, ref, changed := s.handle(api, h, c)
		if changed != nil {
			s.opts.OnMessage(*changed)
		}
		switch {
		case fault.refuses():
			s.refuseWith(fault, w, r)
		case fault.DropResponse:
			panic(http.ErrAbortHandler)
		case ref != nil:
			ref.write(w)
		case c.binary:
			w.Header().Set("Content-Type", "application/octet-stream")
			_, _ = w.Write(c.answer)
		default:
			writeJSON(w, http.StatusOK, c.answer)
		}
	}
}

func (s *Server) handle(api API, h handler, c *call) (fault Fault, ref *refusal, changed *Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var chat string
	if len(s.faults[api]) > 0 {
		chat = s.chatOf(c)
	}
	if fault = s.admit(api, chat); fault.refuses() {
		return fault, nil, nil
	}
	if ref = h(c); ref != nil {
		s.stats.Refused++
	}
	if c.changed != nil {
		c.changed.chat.touch(c.changed)
		if s.opts.OnMessage != nil {
			changed = new(c.changed.Message)
		}
	}
	return fault, ref, changed
}

func (s *Server) chatOf(c *call) string {
	if m := s.messages[c.PathValue("id")]; m != nil {
		return m.Chat
	}
	var req sendRequest
	_ = c.decode(&req) // A request that names no chat is in none.
	return cmp.Or(req.ReceiveID, c.URL.Query().Get("container_id"))
}

// guarded demands a live token and applies the limits that every API has.
func (s *Server) guarded(h handler) handler {
	return func(c *call) *refusal {
		token, _ := strings.CutPrefix(c.Header.Get("Authorization"), "Bearer ")
		if time.Now().After(s.tokens[token]) {
			return refuse(CodeBadToken, "Invalid access token for authorization")
		}
		if ref := s.throttle(c.Pattern, 50, time.Second, CodeTooFast); ref != nil {
			return ref
		}
		if ref := s.throttle(c.Pattern, 1000, time.Minute, CodeTooFast); ref != nil {
			return ref
		}
		return h(c)
	}
}

func (s *Server) issueToken(c *call) *refusal {
	var req struct {
		ID     string `json:"app_id"`
		Secret string `json:"app_secret"`
	}
	if c.decode(&req) != nil || req.ID != AppID {
		return refuse(10003, "invalid param")
	}
	if req.Secret != AppSecret {
		return refuse(10014, "app secret invalid")
	}
	token := s.newID("t-simulated")
	s.tokens[token] = time.Now().Add(tokenLife)
	c.answer = marshal(tokenAnswer{outcome{Msg: "ok"}, token, int(tokenLife.Seconds())})
	return nil
}

func botInfo(c *call) *refusal {
	c.answer = marshal(botAnswer{outcome{Msg: "ok"}, botProfile{ActivateStatus: 2, AppName: BotName, OpenID: BotID}})
	return nil
}

func (s *Server) chatInfo(c *call) *refusal {
	if s.chat(c.PathValue("chat")).group {
		return succeed(c, chatProfile{"group"})
	}
	return succeed(c, chatProfile{"p2p"})
}

func marshal[T any](v T) []byte {
	b, err := json.Marshal(v)
	if err != nil {
		panic(err) // Only strings, numbers and checked JSON are passed.
	}
	return b
}

func (c *call) decode(into any) *refusal {
	if err := json.Unmarshal(c.body, into); err != nil {
		return refuse(CodeBadParameter, "invalid request body: "+err.Error())
	}
	return nil
}

func succeed[T any](c *call, data T) *refusal {
	c.answer = marshal(success[T]{outcome{Msg: "success"}, data})
	return nil
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(body)
}
