// Package mcpmeta is what the phone's MCP server tells the agent in _meta, beyond the protocol.
package mcpmeta

// The keys.
const (
	// TraitsKey holds a listed tool's [Traits].
	TraitsKey = "hermesd/traits"
	// ScreenKey marks the block of a result that lists the screen.
	ScreenKey = "hermesd/screen"
	// EmptyTreeKey marks a result from which only a model that sees pictures can go on.
	EmptyTreeKey = "hermesd/emptyTree"
)

// Traits say how an agent should treat a tool.
type Traits struct {
	// Common tools are in every request to a model. The rest are loaded on demand.
	Common bool `json:"common,omitempty"`
	// Shortcut marks a tool that calls others.
	Shortcut bool `json:"shortcut,omitempty"`
	// Phrases word a call for a person. The first is used whose every {argument} is
	// given; a flag that is set adds no words. No other argument may be shown.
	Phrases []string `json:"phrases,omitempty"`
}
