// Package control holds the operations that the command line, the console and
// slash commands share. Its callers have made sure that an owner is asking.
package control

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hermesgateway/hermes-gateway/agentrunner"
	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/cron"
	"github.com/hermesgateway/hermes-gateway/delivery"
	"github.com/hermesgateway/hermes-gateway/device"
	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/agent/memory"
	"github.com/hermesgateway/hermes-gateway/internal/agent/skills"
	"github.com/hermesgateway/hermes-gateway/internal/agent/tools"
	"github.com/hermesgateway/hermes-gateway/internal/audience"
	"github.com/hermesgateway/hermes-gateway/internal/health"
	"github.com/hermesgateway/hermes-gateway/internal/phone/shortcuts"
	"github.com/hermesgateway/hermes-gateway/internal/store"
	"github.com/hermesgateway/hermes-gateway/platforms/local/feed"
	"github.com/hermesgateway/hermes-gateway/sessions"
)

// A Service is the parts of one gateway.
type Service struct {
	Config    *config.Config
	Store     *store.Store
	Guard     *access.Guard
	Audience  *audience.Rules
	Router    *delivery.Router
	Cron      *cron.Scheduler
	Device    *device.Server
	Shortcuts *shortcuts.Library
	Memory    *memory.Store
	Skills    *skills.Library
	Tools     *tools.Box
	Agent     *agentrunner.Agent
	Sessions  *sessions.Manager
	Feed      *feed.Feed
	Health    *health.Registry
	Host      Host

	exporting     sync.Mutex
	stopRecording atomic.Pointer[context.CancelFunc]
}

// A Host is the gateway that a Service belongs to.
type Host interface {
	// Process describes what is running.
	Process() Process
	// Submit accepts a message in a local chat.
	Submit(ctx context.Context, messageID string, m ChatMessage) error
}

// A Process is the running gateway. It is zero if none is running.
type Process struct {
	Started time.Time `json:"started,omitzero"`
	// Attached marks a gateway that lasts for one command, such as `hermesd chat`.
	// It hears no platform, fires no job and serves no console.
	Attached bool         `json:"attached,omitempty"`
	MCPURL   string       `json:"mcpUrl,omitempty"`
	Links    []LinkStatus `json:"platforms"`
}

// Serving reports whether the gateway is running in full, as under `hermesd run`.
func (p Process) Serving() bool { return !p.Started.IsZero() && !p.Attached }

// A LinkState is how an account's connection stands.
type LinkState string

// The states of a link. Stopped is for good: the platform refused the account.
const (
	Connecting   LinkState = "connecting"
	Connected    LinkState = "connected"
	Reconnecting LinkState = "reconnecting"
	Stopped      LinkState = "stopped"
)

// A LinkStatus is one account's connection.
type LinkStatus struct {
	Name  string    `json:"name"`
	State LinkState `json:"state"`
	Since time.Time `json:"since"`
	// Problem is the cause and, where one is known, the fix.
	Problem string `json:"problem,omitempty"`
}
