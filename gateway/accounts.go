package gateway

import (
	"context"
	"log/slog"
	"slices"

	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/internal/store"
	"github.com/hermesgateway/hermes-gateway/platforms"
	"github.com/hermesgateway/hermes-gateway/platforms/discord"
	"github.com/hermesgateway/hermes-gateway/platforms/feishu"
)

// withStoredNames returns a copy of cfg in which each account has the name that the database knows it by.
func withStoredNames(ctx context.Context, st *store.Store, cfg *config.Config) (*config.Config, error) {
	var accounts []store.Account
	for _, a := range cfg.Accounts {
		accounts = append(accounts, store.Account{Platform: a.Platform, ID: a.ID, Name: a.Name})
	}
	accounts, err := st.NameAccounts(ctx, accounts)
	if err != nil {
		return nil, err
	}
	renamed := *cfg
	renamed.Accounts = slices.Clone(cfg.Accounts)
	for i, a := range accounts {
		renamed.Accounts[i].Name = a.Name
	}
	return &renamed, nil
}

func newAdapter(a config.Account, log *slog.Logger) (platforms.Adapter, error) {
	if a.Platform == "discord" {
		return discord.New(discord.Options{Account: a.Name, Token: a.Token, APIBase: a.BaseURL, Proxy: a.Proxy, Log: log})
	}
	return feishu.New(feishu.Options{Account: a.Name, AppID: a.AppID, AppSecret: a.AppSecret, BaseURL: a.BaseURL, RateLimit: a.RateLimit, Log: log}), nil
}
