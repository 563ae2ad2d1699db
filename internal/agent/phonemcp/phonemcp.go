// Package phonemcp is the agent's side of the phone's MCP server, and its only way to the phone.
package phonemcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	connectTimeout = 5 * time.Second
	// freshFor is how long the list of tools is trusted. It changes with the phone and its shortcuts.
	freshFor = 30 * time.Second
)

var (
	// ErrOffline means that the call did not reach the server. A later one may.
	ErrOffline = errors.New("the phone is offline: its server cannot be reached")
	// ErrUnknown means that an action may or may not have happened. The session makes no more.
	ErrUnknown = errors.New("the link to the phone broke during an action, which may or may not have happened; no further action is allowed in this task")
)

// A Tool is one of the phone's, under its MCP name.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
	ReadOnly          bool
}

// A Result is a tool's answer.
type Result struct {
	Text   string   // all the text but the screen
	Screen string   // the listing of the screen, if any
	Images [][]byte // as encoded files
	// Failed marks an error or a refusal, which Text explains.
	Failed bool
	// Unreadable marks a screen with no readable nodes.
	Unreadable bool
	// Structured is the result's structured content, if any.
	Structured json.RawMessage
}

// A Client holds what turns share: connections and the list of tools.
type Client struct {
	mcp       *mcp.Client
	transport *http.Transport

	mu      sync.Mutex
	url     string // where tools came from; empty when they must be fetched before use
	tools   []Tool
	checked time.Time
}

// New returns a client. It connects when a session first needs to.
func New() *Client {
	return &Client{
		mcp: mcp.NewClient(&mcp.Implementation{Name: "hermesd-agent", Version: "1"}, nil),
		// No proxy, and no limit on the wait for an answer: a call may await an approval or its turn.
		transport: &http.Transport{DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext, MaxIdleConnsPerHost: 8},
	}
}

// Invalidate makes the next turn fetch the tools anew, as after a shortcut was saved.
func (c *Client) Invalidate() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.url = ""
}

// Close drops the idle connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// A Session is one turn's use of the phone. It is for one goroutine.
type Session struct {
	client     *Client
	url, token string
	link       *mcp.ClientSession
	refreshing sync.WaitGroup
	unsure     bool
}

// Session costs nothing until it is used. The caller closes it before the token is voided.
func (c *Client) Session(url, token string) *Session {
	return &Session{client: c, url: url, token: token}
}

// Close ends the session.
func (s *Session) Close() {
	s.refreshing.Wait()
	s.disconnect()
}

// Tools returns the phone's tools by name, which the caller must not change.
// Only the first call waits for the server; an old list is renewed meanwhile.
func (s *Session) Tools(ctx context.Context) ([]Tool, error) {
	c := s.client
	c.mu.Lock()
	tools, known, stale := c.tools, c.url == s.url, time.Since(c.checked) > freshFor
	if stale {
		c.checked = time.Now()
	}
	c.mu.Unlock()
	if !known {
		return s.Refresh(ctx)
	}
	if stale {
		s.refreshing.Go(func() {
			other := c.Session(s.url, s.token)
			defer other.Close()
			_, _ = other.Refresh(ctx) // the old list stays, and a call will say what is wrong
		})
	}
	return tools, nil
}

// Refresh is Tools, straight from the server.
func (s *Session) Refresh(ctx context.Context) ([]Tool, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if err := s.connect(ctx); err != nil {
		return nil, err
	}
	var tools []Tool
	for t, err := range s.link.Tools(ctx, nil) {
		if err != nil {
			s.disconnect()
			return nil, fmt.Errorf("%w: %w", ErrOffline, err)
		}
		schema, err := json.Marshal(t.InputSchema)
		if err != nil {
			return nil, fmt.Errorf("read the schema of %s: %w", t.Name, err)
		}
		tools = append(tools, Tool{t.Name, t.Description, schema, t.Annotations != nil && t.Annotations.ReadOnlyHint})
	}
	slices.SortFunc(tools, func(a, b Tool) int { return cmp.Compare(a.Name, b.Name) })
	c := s.client
	c.mu.Lock()
	defer c.mu.Unlock()
	c.url, c.tools, c.checked = s.url, tools, time.Now()
	return tools, nil
}

// Call runs a tool by its MCP name, and waits as long as it takes. A call is
// repeated, once, only if it provably did not run or only reads.
func (s *Session) Call(ctx context.Context, name string, args json.RawMessage) (Result, error) {
	readOnly := s.client.readOnly(name)
	if s.unsure && !readOnly {
		return Result{}, ErrUnknown
	}
	if len(args) == 0 {
		args = json.RawMessage("{}")
	}
	for repeated := false; ; repeated = true {
		if err := s.connect(ctx); err != nil {
			return Result{}, err
		}
		res, err := s.link.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: args})
		if err == nil {
			return convert(res), nil
		}
		if ctx.Err() != nil {
			return Result{}, context.Cause(ctx)
		}
		if e, ok := errors.AsType[*jsonrpc.Error](err); ok && (e.Code == jsonrpc.CodeInvalidParams || e.Code == jsonrpc.CodeMethodNotFound) {
			return Result{Text: e.Message, Failed: true}, nil
		}
		s.disconnect()
		if !readOnly && !neverRan(err) {
			s.unsure = true
			return Result{}, fmt.Errorf("%w: %w", ErrUnknown, err)
		}
		if repeated {
			return Result{}, fmt.Errorf("%w: %w", ErrOffline, err)
		}
	}
}

func neverRan(err error) bool {
	e, ok := errors.AsType[*net.OpError](err)
	return ok && e.Op == "dial" || errors.Is(err, mcp.ErrSessionMissing)
}

func (c *Client) readOnly(name string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.tools, func(t Tool) bool { return t.Name == name && t.ReadOnly })
}

func (s *Session) connect(ctx context.Context) error {
	if s.link != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	link, err := s.client.mcp.Connect(ctx, &mcp.StreamableClientTransport{
		Endpoint: s.url, HTTPClient: &http.Client{Transport: bearer{s.client.transport, s.token}},
		MaxRetries: -1, DisableStandaloneSSE: true,
	}, nil)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrOffline, err)
	}
	s.link = link
	return nil
}

func (s *Session) disconnect() {
	if s.link != nil {
		_ = s.link.Close() // it reports only that the server is already gone
		s.link = nil
	}
}

type bearer struct {
	next  http.RoundTripper
	token string
}

func (b bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "Bearer "+b.token)
	resp, err := b.next.RoundTrip(req)
	if err == nil && resp.StatusCode == http.StatusNotFound && req.Header.Get("Mcp-Session-Id") != "" {
		// With a JSON-RPC error in the body, the SDK would not see that the session is gone.
		_ = resp.Body.Close()
		resp.Body = http.NoBody
	}
	return resp, err
}

func convert(res *mcp.CallToolResult) Result {
	out := Result{Failed: res.IsError, Unreadable: res.Meta["hermesd/emptyTree"] == true}
	var texts []string
	for _, content := range res.Content {
		switch c := content.(type) {
		case *mcp.TextContent:
			if strings.HasPrefix(c.Text, "Screen ") && out.Screen == "" {
				out.Screen = c.Text
			} else {
				texts = append(texts, c.Text)
			}
		case *mcp.ImageContent:
			out.Images = append(out.Images, c.Data)
		}
	}
	out.Text = strings.Join(texts, "\n")
	if res.StructuredContent != nil {
		out.Structured, _ = json.Marshal(res.StructuredContent) // it was decoded from JSON
	}
	return out
}
