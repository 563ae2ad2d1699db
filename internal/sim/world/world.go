// Package world starts all the simulators together: everything that a gateway
// talks to, on loopback.
package world

import (
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/sim/discordsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

// The owner's id on each platform, and the model's key.
const (
	FeishuOwner  = "ou_owner"
	DiscordOwner = "200000000000000001"
	ModelKey     = "sk-simulated-model-key"
)

// Options tune the simulators. The zero value keeps the vendors' limits.
type Options struct {
	Feishu  feishusim.Options
	Discord discordsim.Options
	Model   modelsim.Options
}

// A World is the running simulators.
type World struct {
	Feishu  *feishusim.Server
	Discord *discordsim.Server
	Model   *modelsim.Server
	Phone   *phonesim.Phone
	ADB     *phonesim.Server

	closers []func()
}

// Start starts a world whose model follows script.
func Start(opts Options, script modelsim.Script) (_ *World, err error) {
	w := &World{Phone: phonesim.New()}
	defer func() {
		if err != nil {
			w.Close()
		}
	}()
	if w.Feishu, err = feishusim.Start(opts.Feishu); err != nil {
		return nil, err
	}
	w.closers = append(w.closers, w.Feishu.Close)
	if w.Discord, err = discordsim.Start(opts.Discord); err != nil {
		return nil, err
	}
	w.closers = append(w.closers, w.Discord.Close)
	opts.Model.Key = ModelKey
	if w.Model, err = modelsim.Start(opts.Model, script); err != nil {
		return nil, err
	}
	w.closers = append(w.closers, w.Model.Close)
	if w.ADB, err = phonesim.ServeADB(w.Phone); err != nil {
		return nil, err
	}
	w.closers = append(w.closers, w.ADB.Close)
	return w, nil
}

// Close stops the simulators.
func (w *World) Close() {
	for _, stop := range w.closers {
		stop()
	}
}

// Env is the environment that points a gateway at the world, with any free ports for its own.
func (w *World) Env() map[string]string {
	env := map[string]string{
		"FEISHU_ALLOWED_USERS": FeishuOwner,
		"DISCORD_BOT_TOKEN":    w.Discord.Token(), "DISCORD_API_BASE": w.Discord.URL(), "DISCORD_ALLOWED_USERS": DiscordOwner,
		"HERMESD_MODEL": "openai/scripted", "OPENAI_API_KEY": ModelKey, "OPENAI_BASE_URL": w.Model.BaseURL(modelsim.OpenAI),
		"ADB_SERVER_SOCKET": "tcp:" + w.ADB.Addr(),
		"HERMESD_PORT":      "0", "HERMESD_MCP_PORT": "0",
	}
	for _, pair := range w.Feishu.Env() {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	return env
}
