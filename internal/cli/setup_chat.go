package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skip2/go-qrcode"

	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/platforms/feishu"
)

const (
	byQRCode = "create the app by scanning a QR code"
	byHand   = "type the App ID and App Secret of an app of mine"
)

// keepsAccount reports that the platform has a default account, which is to stay.
func (w *wizard) keepsAccount(ctx context.Context, platform string) bool {
	account := w.cfg.Account(platform, "")
	return account.Platform != "" && w.keeps(ctx, checkAccount(ctx, *account))
}

// accountSettings addresses values to the platform's default account, and turns the platform on.
func (w *wizard) accountSettings(platform string, values map[string]string) settings {
	prefix := "channels." + platform
	result := settings{prefix + ".enabled": "true"}
	if id := w.cfg.Account(platform, "").ID; id != "" && id != "default" {
		prefix += fmt.Sprintf(".accounts[%q]", id)
	}
	for key, value := range values {
		result[prefix+"."+key] = literal(value)
	}
	return result
}

func (w *wizard) feishu(ctx context.Context) error {
	if w.keepsAccount(ctx, "feishu") {
		return nil
	}
	// A domain that is a URL stands in for all of Feishu's services.
	standIn, _ := config.Get(w.where, "channels.feishu.domain")
	if !strings.Contains(standIn, "://") {
		standIn = ""
	}
	var app feishu.App
	var created bool
	check := func(trial *config.Config) []finding {
		account := trial.Account("feishu", "")
		if account.Platform == "" {
			return []finding{{broken, "feishu", "it needs both an App ID and an App Secret"}}
		}
		if account.AppID != app.ID || account.AppSecret != app.Secret {
			return overridden("feishu", "FEISHU_APP_ID and FEISHU_APP_SECRET")
		}
		return checkAccount(ctx, *account)
	}
	ask := func() settings {
		if app, created = w.feishuApp(ctx, standIn); app.Domain == "" {
			return nil
		}
		values := map[string]string{"appId": app.ID, "appSecret": app.Secret}
		if standIn == "" {
			values["domain"] = app.Domain
		}
		return w.accountSettings("feishu", values)
	}
	saved, err := w.settle(ctx, ask, func(trial *config.Config) []finding {
		findings := check(trial)
		if created && anyBroken(findings) {
			// Nobody has seen a new app's secret, so it is saved whatever the check says.
			findings[0].Verdict = warned
		}
		return findings
	})
	switch {
	case !saved || err != nil:
		return err
	case app.OwnerID != "":
		return w.addOwner(ctx, "feishu", app.OwnerID)
	case !created:
		say(w.out, "While hermesd runs, choose \"long connection\" under Events and Callbacks, add\n"+
			"im.message.receive_v1, im.message.recalled_v1 and card.action.trigger, and publish a version.")
	}
	return w.askOwner(ctx, "feishu", "Your open id (ou_...)", `^ou_\w+$`)
}

// feishuApp returns an app with no Domain if the person leaves it for later.
func (w *wizard) feishuApp(ctx context.Context, accountsURL string) (_ feishu.App, created bool) {
	for {
		switch w.choose(ctx, "Feishu or Lark", byQRCode, byHand, later) {
		case byQRCode:
			app, err := feishu.CreateApp(ctx, feishu.Options{BaseURL: accountsURL, Proxy: w.feishuProxy()}, w.showQRCode)
			if err == nil || ctx.Err() != nil {
				return app, true
			}
			w.show(w.cfg, []finding{{broken, "feishu", err.Error()}})
		case byHand:
			say(w.out, "They are under Credentials & Basic Info at https://open.feishu.cn/app. The app needs the Bot feature.")
			app := feishu.App{ID: w.text(ctx, "App ID", ""), Secret: w.secret(ctx, "App Secret"), Domain: "feishu"}
			if accountsURL == "" && w.confirm(ctx, "Is it on Lark, the edition for outside China?", false) {
				app.Domain = "lark"
			}
			return app, false
		default:
			return feishu.App{}, false
		}
	}
}

// feishuProxy is the proxy that the account will have. An account is read only once it has credentials.
func (w *wizard) feishuProxy() string {
	trial, err := w.try(w.accountSettings("feishu", map[string]string{"appId": "pending", "appSecret": "pending"}))
	if err != nil {
		return ""
	}
	return trial.Account("feishu", "").Proxy
}

func (w *wizard) showQRCode(url string) {
	if code, err := qrcode.New(url, qrcode.Low); err == nil { // a link too long for a code is still shown
		for line := range strings.Lines(code.ToSmallString(false)) {
			if line = strings.TrimSuffix(line, "\n"); w.editor != nil {
				line = "\x1b[97;40m" + line + "\x1b[0m" // the same on a light terminal and a dark one
			}
			fmt.Fprintln(w.out, line)
		}
	}
	say(w.out, "Scan this with Feishu or Lark. Whoever does becomes the phone's owner. Or open:\n%s", url)
	say(w.out, "If the page calls the code expired, press Ctrl-C, run setup again and type an app's ID.\nWaiting...")
}

func (w *wizard) discord(ctx context.Context) error {
	if w.keepsAccount(ctx, "discord") {
		return nil
	}
	if w.cfg.Account("discord", "").Platform == "" && !w.confirm(ctx, "Connect a Discord bot?", len(w.cfg.Accounts) == 0) {
		return nil
	}
	say(w.out, "At https://discord.com/developers/applications press New Application. Under Bot,\nturn on Message Content Intent, save, and press Reset Token.")
	var token string
	saved, err := w.settle(ctx, func() settings {
		token = strings.TrimPrefix(w.secret(ctx, "Bot token"), "Bot ")
		return w.accountSettings("discord", map[string]string{"token": token})
	}, func(trial *config.Config) []finding {
		account := trial.Account("discord", "")
		if token == "" || account.Platform == "" {
			return []finding{{broken, "discord", "it needs the bot's token"}}
		}
		if account.Token != token {
			return overridden("discord", "DISCORD_BOT_TOKEN")
		}
		return checkAccount(ctx, *account)
	})
	if !saved || err != nil {
		return err
	}
	say(w.out, "For your own id, turn on Settings > Advanced > Developer Mode and right-click your name.")
	return w.askOwner(ctx, "discord", "Your user id", `^\d{15,20}$`)
}

func (w *wizard) askOwner(ctx context.Context, platform, question, form string) error {
	for {
		switch id := w.text(ctx, question+", or Enter to pair later", ""); {
		case w.err != nil:
			return nil
		case id == "":
			say(w.out, "To become the owner, %s.", pairingAdvice)
			return nil
		case regexp.MustCompile(form).MatchString(id):
			return w.addOwner(ctx, platform, id)
		}
		say(w.out, "That is not an id. A name will not do, since anyone can take it.")
	}
}

func (w *wizard) addOwner(ctx context.Context, platform, id string) error {
	const key = "commands.ownerAllowFrom"
	named, err := config.Get(w.where, key)
	var owners []json.RawMessage // an id may be written as a number
	if err == nil && named != "" && json.Unmarshal([]byte(named), &owners) != nil {
		owners = []json.RawMessage{json.RawMessage(literal(named))}
	}
	add := func(who string) {
		if !slices.ContainsFunc(owners, func(owner json.RawMessage) bool { return string(owner) == literal(who) }) {
			owners = append(owners, json.RawMessage(literal(who)))
		}
	}
	inferred, inferErr := w.inferredOwners(ctx)
	if inferErr != nil {
		return inferErr
	}
	// Naming one owner ends the guessing of another, who would lose the phone.
	for _, who := range inferred {
		add(who)
	}
	add(platform + ":" + id)
	list, err := json.Marshal(owners)
	if err == nil {
		err = w.save(settings{key: string(list)})
	}
	switch {
	case err != nil:
		return err
	case slices.Contains(w.cfg.Account(platform, "").Owners, id):
		w.show(w.cfg, []finding{{fine, "owner", platform + ":" + id}})
	default:
		w.show(w.cfg, []finding{{warned, "owner", fmt.Sprintf("the environment wins over the file: add %s to %s_ALLOWED_USERS", id, strings.ToUpper(platform))}})
	}
	return nil
}

// inferredOwners returns those who are owners now only by being in allowFrom.
func (w *wizard) inferredOwners(ctx context.Context) (inferred []string, err error) {
	if w.cfg.OwnersNamed {
		return nil, nil
	}
	err = w.connect(ctx, needRecords, func(ctx context.Context, c conn) error {
		people, err := control.ListPeople.Call(ctx, c.Client, control.None{})
		inferred = slices.DeleteFunc(people.Owners, func(who string) bool {
			return slices.ContainsFunc(people.Paired, func(p control.Person) bool { return p.Who == who && p.Owner })
		})
		return err
	})
	return inferred, err
}
