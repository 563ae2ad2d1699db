package discordsim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"time"
)

const (
	maxRequest      = 25 << 20
	globalPerSecond = 50
	channelBurst    = 5
	channelWindow   = 5 * time.Second
)

// A call is a REST request, read whole.
type call struct {
	*http.Request
	body    []byte
	channel *channel // when the path names one
}

type response struct {
	status int
	body   []byte
}

var noContent = response{status: http.StatusNoContent}

func ok[T any](v T) response { return response{http.StatusOK, encode(v)} }

func refuse(status, code int, message string) response {
	return response{status, fmt.Appendf(nil, `{"message":%q,"code":%d}`, message, code)}
}

func badForm(why string) response {
	return refuse(http.StatusBadRequest, 50035, "Invalid Form Body: "+why)
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	for _, path := range []string{"/gateway", "/gateway/", "/resume", "/resume/"} {
		mux.HandleFunc("GET "+path, s.serveGateway)
	}
	mux.Handle("GET /attachments/{channel}/{id}/{name}", s.serve(RouteDownload, false, s.download))
	for _, api := range []string{" /api/v9", " /api/v10"} {
		mux.Handle("GET"+api+"/gateway", s.serve(RouteGateway, false, s.getGateway))
		mux.Handle("POST"+api+"/interactions/{id}/{token}/callback", s.serve(RouteCallback, false, s.callback))
		bot := func(method, path string, route Route, h func(call) response) {
			mux.Handle(method+api+path, s.serve(route, true, h))
		}
		bot("GET", "/gateway/bot", RouteGateway, s.getGateway)
		bot("GET", "/users/@me", RouteMe, func(call) response { return ok(botUser.wire()) })
		bot("POST", "/users/@me/channels", RouteDM, s.createDM)
		bot("GET", "/users/@me/guilds", RouteGuild, func(call) response { return ok([]wireGuild{{ID: GuildID, Name: GuildName}}) })
		bot("GET", "/applications/@me", RouteApplication, s.getApplication)
		bot("GET", "/oauth2/applications/@me", RouteApplication, s.getApplication)
		bot("GET", "/applications/"+BotID+"/commands", RouteCommands, func(call) response { return ok(append([]wireCommand{}, s.commands...)) })
		bot("PUT", "/applications/"+BotID+"/commands", RouteCommands, s.putCommands)
		bot("GET", "/guilds/"+GuildID, RouteGuild, func(call) response { return ok(wireGuild{ID: GuildID, Name: GuildName, Roles: s.roles}) })
		bot("GET", "/guilds/"+GuildID+"/roles", RouteGuild, func(call) response { return ok(s.roles) })
		bot("GET", "/guilds/"+GuildID+"/members/{user}", RouteMember, s.getMember)
		bot("GET", "/channels/{channel}", RouteChannel, func(c call) response { return ok(s.wireChannel(c.channel)) })
		bot("POST", "/channels/{channel}/typing", RouteTyping, s.typing)
		bot("GET", "/channels/{channel}/messages", RouteHistory, s.history)
		bot("POST", "/channels/{channel}/messages", RouteSend, s.createMessage)
		bot("GET", "/channels/{channel}/messages/{id}", RouteHistory, s.getMessage)
		bot("PATCH", "/channels/{channel}/messages/{id}", RouteEdit, s.editMessage)
		bot("DELETE", "/channels/{channel}/messages/{id}", RouteDelete, s.deleteMessage)
	}
	mux.Handle("/", s.serve("unknown", false, func(call) response { return refuse(http.StatusNotFound, 0, "404: Not Found") }))
	return mux
}

// serve wraps a handler, which runs under the lock, with faults, authentication and limits.
func (s *Server) serve(route Route, needsToken bool, handle func(call) response) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(io.LimitReader(r.Body, maxRequest+1))
		if err != nil {
			return
		}
		w.Header().Set("Content-Type", "application/json")
		var res response
		s.mu.Lock()
		s.stats.Requests++
		fault := s.takeFault(route, r.PathValue("channel"))
		switch {
		case fault.Hang:
		case fault.Status != 0:
			res = fault.response(w.Header())
		default:
			c := call{Request: r, body: body, channel: s.channels[r.PathValue("channel")]}
			if needsToken {
				res = s.admit(route, c, w.Header())
			}
			if res.status == 0 {
				res = handle(c)
			}
			if res.status >= http.StatusBadRequest {
				s.stats.Refused++
			}
			if c.channel != nil {
				c.channel.changed.fire()
			}
		}
		s.changed.fire()
		s.mu.Unlock()
		if fault.Hang {
			<-r.Context().Done()
		}
		if fault.Hang || fault.Drop {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(res.status)
		_, _ = w.Write(res.body)
	}
}

func (f Fault) response(h http.Header) response {
	switch {
	case f.Status == http.StatusTooManyRequests:
		return tooMany(h, cmp.Or(f.RetryAfter, time.Second), f.Global)
	case f.Status >= http.StatusInternalServerError && f.Code == 0:
		h.Set("Content-Type", "text/html")
		return response{f.Status, []byte("<html><h1>" + http.StatusText(f.Status) + "</h1></html>")}
	}
	return refuse(f.Status, f.Code, http.StatusText(f.Status))
}

// admit returns the zero response for a call that may go ahead.
func (s *Server) admit(route Route, c call, h http.Header) response {
	switch {
	case s.revoked || c.Header.Get("Authorization") != "Bot "+s.opts.Token:
		return refuse(http.StatusUnauthorized, 0, "401: Unauthorized")
	case len(c.body) > maxRequest:
		return refuse(http.StatusRequestEntityTooLarge, 40005, "Request entity too large")
	case c.PathValue("channel") != "" && c.channel == nil:
		return refuse(http.StatusNotFound, 10003, "Unknown Channel")
	case c.channel != nil && c.channel.denied&ViewChannel != 0:
		return refuse(http.StatusForbidden, 50001, "Missing Access")
	case s.opts.NoRateLimits:
		return response{}
	}
	now := s.opts.Now()
	s.recent = since(s.recent, now.Add(-time.Second))
	if len(s.recent) >= globalPerSecond {
		s.stats.RateLimited++
		return tooMany(h, s.recent[0].Add(time.Second).Sub(now), true)
	}
	s.recent = append(s.recent, now)
	if c.channel == nil {
		return response{}
	}
	key := string(route) + c.channel.id
	if s.buckets[key] == nil {
		s.buckets[key] = new(bucket)
	}
	b := s.buckets[key]
	allowed := b.take(now, channelBurst, channelWindow)
	h.Set("X-RateLimit-Bucket", string(route))
	h.Set("X-RateLimit-Limit", strconv.Itoa(channelBurst))
	h.Set("X-RateLimit-Remaining", strconv.Itoa(channelBurst-b.used))
	h.Set("X-RateLimit-Reset-After", seconds(b.reset.Sub(now)))
	if !allowed {
		s.stats.RateLimited++
		return tooMany(h, b.reset.Sub(now), false)
	}
	return response{}
}

// A bucket is a window that opens with its first use.
type bucket struct {
	used  int
	reset time.Time
}

func (b *bucket) take(now time.Time, limit int, window time.Duration) bool {
	if !now.Before(b.reset) {
		*b = bucket{reset: now.Add(window)}
	}
	if b.used >= limit {
		return false
	}
	b.used++
	return true
}

func seconds(d time.Duration) string {
	return strconv.FormatFloat(math.Ceil(d.Seconds()*1000)/1000, 'f', 3, 64)
}

func tooMany(h http.Header, wait time.Duration, global bool) response {
	h.Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
	h.Set("X-RateLimit-Scope", "user")
	if global {
		h.Set("X-RateLimit-Scope", "global")
		h.Set("X-RateLimit-Global", "true")
	}
	return response{http.StatusTooManyRequests,
		fmt.Appendf(nil, `{"message":"You are being rate limited.","retry_after":%s,"global":%t}`, seconds(wait), global)}
}

func (s *Server) getGateway(call) response {
	spent := s.spentIdentifies()
	resetAfter := 24 * time.Hour
	if spent > 0 {
		resetAfter -= s.opts.Now().Sub(s.identifies[0])
	}
	return response{http.StatusOK, fmt.Appendf(nil,
		`{"url":%q,"shards":1,"session_start_limit":{"total":%d,"remaining":%d,"reset_after":%d,"max_concurrency":%d}}`,
		s.socketURL("/gateway"), s.opts.IdentifyBudget, max(0, s.opts.IdentifyBudget-spent), resetAfter.Milliseconds(), s.opts.MaxConcurrency)}
}

func (s *Server) applicationFlags() int {
	const messageContentLimited = 1 << 19
	if s.contentIntent {
		return messageContentLimited
	}
	return 0
}

func (s *Server) getApplication(call) response {
	return response{http.StatusOK, fmt.Appendf(nil, `{"id":%q,"name":%q,"flags":%d,"bot":%s}`,
		BotID, BotName, s.applicationFlags(), encode(botUser.wire()))}
}

func (s *Server) getMember(c call) response {
	u, known := s.users[c.PathValue("user")]
	if !known {
		return refuse(http.StatusNotFound, 10007, "Unknown Member")
	}
	return ok(u.member())
}

func (s *Server) createDM(c call) response {
	var req struct {
		Recipient string `json:"recipient_id"`
	}
	if json.Unmarshal(c.body, &req) != nil {
		return badForm("not JSON")
	}
	if _, known := s.users[req.Recipient]; !known {
		return refuse(http.StatusBadRequest, 50033, "Invalid Recipient(s)")
	}
	return ok(s.wireChannel(s.dmLocked(req.Recipient)))
}

func (s *Server) typing(call) response {
	s.stats.Typing++
	return noContent
}

func (s *Server) download(c call) response {
	f, found := s.files[c.PathValue("id")]
	if !found {
		return refuse(http.StatusNotFound, 0, "This content is no longer available.")
	}
	return response{http.StatusOK, f.Data}
}
