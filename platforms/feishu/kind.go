package feishu

import (
	"context"
	"strings"

	"github.com/hermesgateway/hermes-gateway/platforms"
)

const (
	keyAppID     = "appId"
	keyAppSecret = "appSecret"
	keyDomain    = "domain"
	// keyRateLimit is the calls a second allowed to each API and to each chat.
	// Zero means Feishu's documented limits.
	keyRateLimit = "rateLimit"

	feishuOrigin = "https://open.feishu.cn"
	larkOrigin   = "https://open.larksuite.com"
)

// Kind describes Feishu, and Lark, its edition for outside China.
func Kind() platforms.Kind {
	return platforms.Kind{
		Name: platform,
		Keys: []platforms.Key{
			{Name: keyAppID, Variable: "FEISHU_APP_ID", Required: true},
			{Name: keyAppSecret, Variable: "FEISHU_APP_SECRET", Form: platforms.Secret, Required: true},
			{Name: keyRateLimit, Form: platforms.Count},
			{
				Name: keyDomain, Variable: "FEISHU_DOMAIN", Form: platforms.Address, Default: "feishu",
				Named: map[string]string{"feishu": feishuOrigin, "lark": larkOrigin},
			},
		},
		Apps:    []string{"com.ss.android.lark", "com.larksuite.suite"},
		Links:   []string{"lark://", "feishu://", "applink.feishu.", "applink.larksuite."},
		ValidID: func(id string) bool { return !strings.HasPrefix(id, "oc_") },
		New:     func(s platforms.Settings) (platforms.Adapter, error) { return newAdapter(s) },
		Setup:   platforms.Setup{Ask: askForApp, OwnerQuestion: "Your open id (ou_...)", OwnerPattern: `^ou_\w+$`},
	}
}

func askForApp(ctx context.Context, d platforms.Dialogue, s platforms.Settings) platforms.Answers {
	const (
		byQRCode = "create the app by scanning a QR code"
		byHand   = "type the App ID and App Secret of an app of mine"
	)
	// A domain of the owner's own serves all of Feishu's services, and stays as it is.
	ownDomain := s.Values[keyDomain]
	if ownDomain == feishuOrigin || ownDomain == larkOrigin {
		ownDomain = ""
	}
	values := func(a app) map[string]string {
		v := map[string]string{keyAppID: a.ID, keyAppSecret: a.Secret}
		if ownDomain == "" {
			v[keyDomain] = a.Domain
		}
		return v
	}
	showCode := func(url string) {
		d.ShowQRCode(url)
		d.Say("Scan this with Feishu or Lark. Whoever does becomes the phone's owner. Or open:\n" + url)
		d.Say("If the page calls the code expired, press Ctrl-C, run setup again and type an app's ID.\nWaiting...")
	}
	for ctx.Err() == nil {
		switch d.Choose(ctx, "Feishu or Lark", byQRCode, byHand, "later") {
		case byQRCode:
			created, err := createApp(ctx, ownDomain, s.Proxy, showCode)
			if err == nil {
				return platforms.Answers{Values: values(created), Unseen: true, OwnerID: created.OwnerID}
			}
			if ctx.Err() == nil {
				d.ShowFailure(err)
			}
		case byHand:
			d.Say("They are under Credentials & Basic Info at https://open.feishu.cn/app. The app needs the Bot feature.")
			typed := app{ID: d.Ask(ctx, "App ID"), Secret: d.AskSecret(ctx, "App Secret"), Domain: "feishu"}
			if ownDomain == "" && d.Confirm(ctx, "Is it on Lark, the edition for outside China?", false) {
				typed.Domain = "lark"
			}
			const advice = "While hermesd runs, choose \"long connection\" under Events and Callbacks, add\n" +
				"im.message.receive_v1, im.message.recalled_v1 and card.action.trigger, and publish a version."
			return platforms.Answers{Values: values(typed), Advice: advice}
		default:
			return platforms.Answers{}
		}
	}
	return platforms.Answers{}
}
