package device

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/hermesgateway/hermes-gateway/internal/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// A risk is what a target's words suggest that touching it would do. The
// graver ones are greater.
type risk int

const (
	harmless risk = iota
	confirms
	installs
	deletes
	sends
	captcha
	password
	pays
)

// maxCommand is the length of a button's wording. A longer label is prose,
// which may mention sending or paying without doing so.
const maxCommand = 48

// maxDialogLabels tells a dialog from a page.
const maxDialogLabels = 8

// The patterns read folded text. English verbs count at the start of a label
// or after a price; Chinese ones anywhere, once nouns that hold them are gone.
var wording = sync.OnceValue(func() (w struct {
	nouns, dismisses, challenge *regexp.Regexp
	risks                       map[risk]*regexp.Regexp
},
) {
	const verb = `(^|[^\pL\s'] ?|\b(and|to|yes|now|btn|button|action|menu|iv|tv|ib|img|fab) )`
	w.nouns = regexp.MustCompile(`支付宝|支付寶|待付款|待支付|已支付|已付款|(支付|付款|购买|充值|转账|下单)(记录|设置|历史|时间|成功|须知)|` +
		`已发送|已删除|最近删除|已安装|已确认|待确认|发布时间|(purchase|order|transfer) history|^post (office|code)`)
	w.risks = map[risk]*regexp.Regexp{
		pays: regexp.MustCompile(`\b(pay|buy|purchase|donate)\b|` +
			`\b(place|submit|confirm|complete) (\w+ )?(order|payment|booking|transfer|bid)\b|\b(make|send|authori[sz]e) (a )?(payment|money)\b|` +
			`\b(order|book|rent|transfer) now\b|^(transfer|top ?up|withdraw|pre-?order)\b|\b(subscribe|rent|upgrade|check ?out)\b.*[$€£¥]|\bstart (\w+ )?(trial|subscription)\b|` +
			`(\b(send|confirm|submit)\b|\btip |确认|確認|确定|確定|提交|开通).*([$€£¥₹] ?\d|\d ?[€元])|` +
			`支付|付款|付费|购买|購買|下单|下單|结算.*[¥￥]|结账|結帳|买单|抢购|转账|轉[帳賬]|充值|提现|打赏|续费|买入|卖出|塞钱|发红包|免密|先用后付|` +
			`(提交|确认|確認)[订訂][单單]|(立即|确认|马上)(开通|预订|订购|拼单|呼叫|抢|买)|单独买|发起拼单`),
		sends: regexp.MustCompile(verb + `(re)?(send|post|publish|reply|tweet|call|dial|forward)\b|^(share|comment)$|` +
			`发送|發送|傳送|发布|發[布佈]|发表|發表|回复|回覆|转发|轉發|拨打|撥打|呼叫|^(拨号|分享|评论)$`),
		deletes: regexp.MustCompile(verb + `(delete|remove|erase|uninstall|discard|wipe|reset|forget|trash|factory reset|sign out|log ?out|` +
			`clear (all|data|storage|history)|empty (trash|bin)|cancel (order|subscription))\b|` +
			`删除|刪除|移除|清空|清除|卸载|解除安裝|格式化|抹掉|恢复出厂|重置|注销|退出登录|解绑|解散|取消订单`),
		installs: regexp.MustCompile(verb + `install\b|安装|安裝`),
		confirms: regexp.MustCompile(verb + `(confirm|submit|agree|accept|approve|authori[sz]e|subscribe)\b|\bcheckout\b|^(ok|okay|yes|allow|i agree|while using the app|only this time)\b|` +
			`结算|結算|确认|確認|确定|確定|提交|^同意|^(始终|本次|仅.*)?允[许許]|批准|授权|授權|^(是|是的|好|好的)$`),
	}
	w.challenge = regexp.MustCompile(`captcha|not a robot|(verify|confirm|prove) (that )?you('re| are) (a )?human|slide to (verify|complete)|` +
		`人机验证|滑块验证|滑动验证|图形验证码|[拖滑]动.{0,6}滑块|完成拼图|请依次点击|完成安全验证`)
	w.dismisses = regexp.MustCompile(`^(\d+ ?s? ?\|? ?)?(close|close ad|skip|skip ads?|dismiss|not now|no,? thanks|later|maybe later|[x×✕✖]|` +
		`关闭|關閉|关闭广告|跳过|跳過|跳过广告|以后再说|稍后再说|下次再说|暂不\pL{0,2})( ?\|? ?\(?\d+ ?[s秒]?\)?)?$`)
	return w
})

// riskOf judges one label.
func riskOf(label string) risk {
	w := wording()
	label = screen.Fold(label)
	if utf8.RuneCountInString(label) > maxCommand {
		// Prose still counts by how it begins: "Pay $12 to … with the card ending in …".
		start := []rune(label)[:maxCommand/2]
		if isHan(start[0]) {
			start = start[:maxCommand/3] // it says more in fewer characters
		}
		label = string(start)
	}
	if strings.ContainsFunc(label, isHan) {
		// Buttons space their characters out: "支 付".
		label = closeHanGaps(label)
	}
	label = w.nouns.ReplaceAllString(label, "_")
	for _, r := range [...]risk{pays, sends, deletes, installs, confirms} {
		if w.risks[r].MatchString(label) {
			return r
		}
	}
	return harmless
}

func isHan(r rune) bool { return unicode.Is(unicode.Han, r) }

func closeHanGaps(s string) string {
	runes := []rune(s)
	var b strings.Builder
	for i, r := range runes {
		if r != ' ' || i == 0 || i+1 == len(runes) || !isHan(runes[i-1]) || !isHan(runes[i+1]) {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// judge returns the gravest risk among the elements that a touch may reach,
// and the label that gave it.
func judge(under []*screen.Element) (worst risk, label string) {
	for _, e := range under {
		if e.Role == screen.Password {
			return password, e.Label()
		}
		if e.Role == screen.Field {
			continue // its words are content, and a touch only focuses it
		}
		for _, s := range wordsOf(e) {
			if r := riskOf(s); r > worst {
				worst, label = r, s
			}
		}
	}
	return worst, label
}

// wordsOf returns an element's labels. An icon has none, but its id often
// tells: "btnSend" and "btn_send" both read "btn send".
func wordsOf(e *screen.Element) []string {
	if slices.ContainsFunc(e.Labels, func(s string) bool { return strings.ContainsFunc(s, unicode.IsLetter) }) {
		return e.Labels
	}
	words := splitWords(e.Node.ShortID())
	return slices.Concat(e.Labels, []string{strings.Join(words, " ")}, words)
}

// splitWords takes a name or a phrase apart into lower-case words.
func splitWords(s string) []string {
	var b strings.Builder
	last := ' '
	for _, r := range s {
		if unicode.IsUpper(r) && unicode.IsLower(last) || !unicode.IsLetter(r) {
			b.WriteByte(' ')
		}
		if last = r; unicode.IsLetter(r) {
			b.WriteRune(unicode.ToLower(r))
		}
	}
	return strings.Fields(b.String())
}

// pageRisk reports a screen that is the owner's to deal with as a whole: a
// captcha, or a payment that wants its password or fingerprint.
func pageRisk(l *screen.Listing) risk {
	for _, s := range l.Texts() {
		if utf8.RuneCountInString(s) > maxCommand {
			continue
		}
		s = screen.Fold(s)
		switch {
		case strings.Contains(s, "protected by"): // the reCAPTCHA badge asks nothing
		case wording().challenge.MatchString(s):
			return captcha
		case containsAny(s, "输入支付密码", "输入付款密码", "输入交易密码", "請輸入支付密碼", "enter payment password", "enter upi pin"):
			return pays
		}
	}
	return harmless
}

// offersPayment reports whether any control on the screen pays.
func offersPayment(l *screen.Listing) bool {
	return slices.ContainsFunc(l.Elements, func(e *screen.Element) bool {
		r, _ := judge([]*screen.Element{e})
		return r == pays && e.Role == screen.Button && !e.Panel
	})
}

// asksToPay reports whether the screen is a dialog about a payment, where a
// bare "OK" is the payment.
func asksToPay(l *screen.Listing) bool {
	texts := l.Texts()
	return len(texts) <= maxDialogLabels && slices.ContainsFunc(texts, func(s string) bool { return riskOf(s) == pays })
}

// dismisser returns a control that closes an advert or a dialog, or nil.
func dismisser(l *screen.Listing) *screen.Element {
	for _, e := range slices.Backward(l.Elements) {
		closes := slices.ContainsFunc(wordsOf(e), func(s string) bool { return wording().dismisses.MatchString(screen.Fold(s)) })
		// A switch that is off is labelled 关闭 too.
		if !closes || e.Role != screen.Button || e.Panel || e.Toggle != nil || len(e.Labels) > 2 {
			continue
		}
		if r, _ := judge(l.Under(l.Aim(e))); r == harmless {
			return e
		}
	}
	return nil
}

// isSearch reports whether Enter in the field looks something up, rather than sends it.
func isSearch(field *screen.Node) bool {
	about := screen.Fold(field.ShortID() + " " + field.Desc + " " + field.Hint + " " + field.Class)
	return containsAny(about, "search", "query", "url_bar", "搜索", "搜尋")
}

// looksSecret reports whether text typed into field should stay out of the audit.
func looksSecret(field *screen.Node, text string) bool {
	if field == nil || field.Password {
		return true
	}
	for _, word := range splitWords(strings.Join([]string{field.ShortID(), field.Desc, field.Hint, field.Text}, " ")) {
		if slices.Contains([]string{"pass", "pin", "code", "otp", "cvv", "cvc", "card", "key"}, word) ||
			containsAny(word, "passw", "passc", "passp", "pwd", "secret", "token", "密码", "验证码", "卡号", "身份证") {
			return true
		}
	}
	// Codes, card numbers and keys have more digits than words do.
	return slices.ContainsFunc(strings.Fields(text), func(word string) bool {
		digits := len(word) - len(strings.Map(func(r rune) rune {
			if r >= '0' && r <= '9' {
				return -1
			}
			return r
		}, word))
		return digits >= 4 || digits > 0 && len(word) >= 8 && !strings.ContainsFunc(word, isHan)
	})
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(p string) bool { return strings.Contains(s, p) })
}

// chatApps can carry approvals, so that a model at work in one could answer its own questions.
var chatApps = []string{"com.ss.android.lark", "com.larksuite.suite", "com.discord"}

func isChatApp(id string) bool {
	pkg := phone.PackageOf(id)
	return slices.ContainsFunc(chatApps, func(app string) bool {
		return pkg == app || strings.HasPrefix(pkg, app+".")
	})
}

// isTerminal reports whether an app is a shell on the phone, where `hermesd` itself may run.
func isTerminal(id string) bool {
	return phone.PackageOf(id) == "com.termux" || strings.HasPrefix(id, "com.termux.")
}

// systemUI draws the notification shade, with its reply boxes, and the lock screen.
const systemUI = "com.android.systemui"
