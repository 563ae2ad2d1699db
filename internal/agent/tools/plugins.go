package tools

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/internal/agent/model"
	"github.com/hermesgateway/hermes-gateway/internal/notdone"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
)

const (
	pluginCallTimeout = 2 * time.Minute
	maxPluginArgs     = 3000 // bytes that the owner is shown, and so that a call which asks may have
	maxImage          = 5 << 20
	maxImages         = 4
)

// A PluginStatus is the state of one MCP server.
type PluginStatus struct {
	Name string `json:"name"` // its key in mcp.servers
	// Server and Version are what it calls itself.
	Server    string `json:"server,omitempty"`
	Version   string `json:"version,omitempty"`
	Connected bool   `json:"connected"`
	Tools     int    `json:"tools"`
	Error     string `json:"error,omitempty"` // why it is not connected; "" while it starts
}

// plugins are the configured MCP servers, and what they share.
type plugins struct {
	cfg     *config.Config
	version string
	environ []string
	log     *slog.Logger
	all     []*plugin

	life context.Context // ends at close
	end  context.CancelFunc
	mu   sync.Mutex // keeps spawn and close apart
	work sync.WaitGroup
}

func startPlugins(cfg *config.Config, version string, environ []string, log *slog.Logger) *plugins {
	ps := &plugins{cfg: cfg, version: version, environ: environ, log: log}
	ps.life, ps.end = context.WithCancel(context.Background())
	for _, c := range cfg.Plugins {
		p := &plugin{Plugin: c, host: ps}
		ps.all = append(ps.all, p)
		p.revive()
	}
	return ps
}

// spawn runs work in the background, unless the plugins are closed.
func (ps *plugins) spawn(work func()) bool {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.life.Err() != nil {
		return false
	}
	ps.work.Go(work)
	return true
}

func (ps *plugins) close() {
	ps.mu.Lock()
	ps.end()
	ps.mu.Unlock()
	ps.work.Wait()
}

// tools returns the tools last listed. A plugin that is down keeps them, since
// calling one brings it back.
func (ps *plugins) tools() []Tool {
	var tools []Tool
	for _, p := range ps.all {
		p.revive()
		p.mu.Lock()
		tools = append(tools, p.tools...)
		p.mu.Unlock()
	}
	return tools
}

// mayHave reports whether a tool's name belongs to a plugin, which need not have started yet.
func (ps *plugins) mayHave(tool string) bool {
	return slices.ContainsFunc(ps.all, func(p *plugin) bool { return strings.HasPrefix(tool, model.ToolName(p.Name+"__")) })
}

func (ps *plugins) status() []PluginStatus {
	var list []PluginStatus
	for _, p := range ps.all {
		p.mu.Lock()
		s := PluginStatus{Name: p.Name, Server: p.server.Name, Version: p.server.Version, Connected: p.session != nil, Tools: len(p.tools)}
		if p.fault != nil {
			s.Error = ps.cfg.Redact(p.fault.Error())
		}
		p.mu.Unlock()
		list = append(list, s)
	}
	return list
}

// pluginToolName returns a name that every provider accepts.
func pluginToolName(plugin, tool string) string {
	full := plugin + "__" + tool
	name := model.ToolName(full)
	// Cutting a name, or blanking its Chinese, could make two alike.
	if len(full) >= model.MaxToolName || strings.ContainsFunc(full, func(r rune) bool { return r > '~' }) {
		name = fmt.Sprintf("%.55s_%.4x", name, sha256.Sum256([]byte(full)))
	}
	return name
}

func (p *plugin) offer(t *mcp.Tool) Tool {
	name, schema := pluginToolName(p.Name, t.Name), object()
	if t.InputSchema != nil {
		schema = marshal(t.InputSchema)
	}
	return Tool{
		Name: name, Description: cutWithNote(cmp.Or(t.Description, t.Title, t.Name), 2<<10),
		Schema: schema, Toolset: Plugins, OnDemand: true,
		Run: func(ctx context.Context, call Call) (Result, error) { return p.run(ctx, name, t.Name, call.Args) },
	}
}

func (p *plugin) run(ctx context.Context, name, tool string, args json.RawMessage) (Result, error) {
	e := effect{tool: name, summary: name + " " + string(args), grant: "plugin:" + name}
	if !matches(p.Allow, tool) {
		if len(args) > maxPluginArgs {
			return Result{}, fmt.Errorf("the arguments have %d bytes, and the owner can be shown only %d", len(args), maxPluginArgs)
		}
		e.question = notice.AskPluginTool(p.Name, tool, string(args))
	}
	var reply *mcp.CallToolResult
	err := e.do(ctx, func(ctx context.Context) (err error) {
		ctx, cancel := context.WithTimeout(ctx, pluginCallTimeout)
		defer cancel()
		reply, err = p.call(ctx, tool, args)
		if errors.Is(err, errStale) {
			// The call was never sent, so it is safe to make again.
			reply, err = p.call(ctx, tool, args)
		}
		return err
	})
	if err != nil {
		return Result{}, fmt.Errorf("plugin %s: %w", p.Name, err)
	}
	result := pluginResult(reply)
	if reply.IsError {
		return Result{}, errors.New(result.Text)
	}
	return result, nil
}

func (p *plugin) call(ctx context.Context, tool string, args json.RawMessage) (*mcp.CallToolResult, error) {
	session, err := p.connected(ctx)
	if err != nil {
		return nil, notdone.Mark(err)
	}
	p.calls.Add(1)
	defer p.calls.Add(-1)
	reply, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	switch {
	case err == nil:
		return reply, nil
	case isRefusal(err):
		return nil, notdone.Mark(err)
	}
	return nil, fmt.Errorf("the call may or may not have run: %w", err)
}

// isRefusal reports whether the server answered that it would not take a request.
func isRefusal(err error) bool {
	answer, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && (answer.Code == jsonrpc.CodeInvalidParams || answer.Code == jsonrpc.CodeMethodNotFound)
}

func pluginResult(reply *mcp.CallToolResult) Result {
	var result Result
	var texts []string
	for _, content := range reply.Content {
		text := "[content that cannot be shown]"
		switch c := content.(type) {
		case *mcp.TextContent:
			text = c.Text
		case *mcp.ResourceLink:
			text = c.Name + " " + c.URI
		case *mcp.EmbeddedResource:
			if c.Resource != nil {
				text = cmp.Or(c.Resource.Text, text)
			}
		case *mcp.ImageContent:
			if len(c.Data) <= maxImage && len(result.Images) < maxImages {
				result.Images, text = append(result.Images, c.Data), "[image]"
			}
		}
		texts = append(texts, text)
	}
	if len(texts) == 0 && reply.StructuredContent != nil {
		texts = append(texts, string(marshal(reply.StructuredContent)))
	}
	result.Text = cmp.Or(strings.Join(texts, "\n"), "The tool returned nothing.")
	return result
}
