package shortcuts

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// wording holds what is told from words, in English and Chinese. All of it is
// matched against folded text, and errs towards asking the model.
type wording struct {
	// On screens.
	number, counter, state, loading, dated, badge, count, money, clause, ticker *regexp.Regexp
	achieved, complaint, unit, model                                            *regexp.Regexp
	// In requests.
	filler, followsOn, thisPage, question, idiom, opens, visits, sets, secret *regexp.Regexp
	opposite, denial, joins, further                                          *regexp.Regexp
	// In replies.
	courtesy *regexp.Regexp
}

var words = sync.OnceValue(func() *wording {
	re := regexp.MustCompile
	return &wording{
		number:  re(`\d+(?:[.,:]\d+)*`),
		counter: re(`(?i)\s*[(（]\d+\+?[)）]$|[,，]\s*\d+\+?\s*(?:条|个|new|unread|notif).*$`),
		state:   re(`^(?:on|off|已?开启|已?关闭|已?打开|开|关)$`),
		loading: re(`^(?:loading|please wait|refreshing|(?:正在)?(?:加载|刷新)中?|请稍[候后等])[.…]*$`),
		badge:   re(`^(?:\d{1,3}\+?|[·•…]+)$`),
		count:   re(`\pL[ ,(（]*\d[\d,]*\+? ?(?:[a-z]{3,}|[个条件篇张人])`),
		money:   re(`[¥$€£₩₹元]`),
		clause:  re(`[,，;；|·] ?\D| - `),
		filler: re(`^(?:the|and|for|with|from|into|that|this|then|you|your|please|open|tap|click|page|app|` +
			`打开|点击|进入|帮我|页面|一下|一个|然后)$`),
		ticker: re(`search|hint|flipper|textswitcher|marquee`),
		dated: re(`^[\d\s.,:/-]+$|(?:^|\D)\d{1,2}:\d\d|(?:^|\D)(?:\d{4}[/-])?\d{1,2}[/-]\d{1,2}(?:$|[^\d号])|` +
			`(?:^|[^\d路街道巷弄-])[0-3]?\d ?[月日号](?:$|[^线楼门院])|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* \d|` +
			`\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|(?:周|星期)[一二三四五六日天]|\bday \d|第\d+天`),

		achieved: re(`^.{0,12}(?:成功|已(?:签|簽|打卡|领|領|完成|发送|發送|添加|加入|提交|保存|关注|收藏|删除))|` +
			`\bsuccess|^(?:done|sent|saved|added|completed?|claimed|submitted|deleted|(?:checked|signed|clocked) in)\b`),
		complaint: re(`失败|失敗|出错|错误|异常|繁忙|稍[后候後]再|请重试|未成功|不成功|不给力|超时|无法|重新登录|` +
			`\b(?:failed|unsuccessful|error|try again|went wrong|unable to|could not|couldn.t|not (?:sent|delivered|saved)|` +
			`timed out|no (?:internet|network|connection)|can(?:.t|not) (?:connect|reach|send|save|be))\b`),
		unit:  re(`^(?:[%‰°℃℉元分步天度个次]|°[CF]|公里|小时|分钟|[kKMGT]i?B|km(?:/h)?|mi|kg|kWh?|k?cal|min|[mghLVW])$`),
		model: re(`^[^\d]*[A-Z][.-]?\d+(?: \pL+)*$`),

		followsOn: re(`^(?:y|n|no|nope|yes|yeah|yep|ok|okay|sure|please|thanks|go|go on|go ahead|go back|back|` +
			`continue|proceed|next|more|retry|stop|done|confirm|cancel|undo)$|` +
			`^(?:yes|no|ok|okay|and|then|now|but|also|what about|how about|continue)\b|` +
			`\b(?:again|those|these|this one|that one|the other|the same|instead|as well|him|her|them)\b|` +
			`\b(?:too|that)$|^(?:\S+ ){1,2}(?:it|this|that)\b|` +
			`^(?:好|是|对|行|嗯|不|可以|确认|确定|取消|同意|要|返回|下一[个步页]|上一[个步页]|谢谢)[的了吧啊呀要用是]?(?:$|[,。!])|` +
			`^(?:那|然后|还有|再|也|接着|把?[它他她])|继续|重试|再来|再试|刚才|这个|那个|上面|同样|一样|呢$`),
		thisPage: re(`\b(?:this|the current) (?:page|screen)\b|\bon (?:the|my) screen\b|(?:这个?|当前)(?:页|屏|界面)|屏幕上`),
		question: re(`\?|^(?:is|are|do|does|did|has|have)\b|` +
			`\b(?:what|which|how|when|who|where|whether|tell (?:me|us)|read|report|show|check|look|get|find|list)\b|` +
			`多少|什么|[吗几哪谁看查读]|是否|有没有|告诉我|汇报|报告`),
		idiom: re(`\bcheck[ -]?(?:in|out)\b|\b(?:every|each) (?:\d+ )?(?:day|morning|evening|night|week|weekday|hour|minute|month)s?\b|` +
			`\btop[ -]up\b|每个(?:工作日|小时|月|星期)`),
		opens:  re(`^(?:please |请|帮我)*(?:open|launch|start|go to|打开|启动|进入)`),
		visits: re(`^(?:please |请|帮我)*(?:open|go to|navigate to|进入)|(?:页面?|界面|设置)[.。]?$`),
		sets:   re(`\b(?:turn|switch|toggle|enable|disable|set|make)\b|开启|关闭|关掉|启用|[并把]|打开.*打开`),
		opposite: re(`\b(?:off|stop|disable|deactivate|disconnect|cancel|undo|remove|delete|clear|close|` +
			`un(?:follow|like|subscribe|install|mute|block|pin|check|lock|archive|pair|star|hide))\b|` +
			`关(?:[^注于键联]|$)|取消|删|移除|清[除空]|停[止用]|退出|禁用|断开|解[锁除绑]`),
		denial: re(`\b(?:not|no|never|don.t|without|except)\b|别|不[要用必许关开打删发]`),
		joins: re(`\b(?:and|then|also|but|after|before|if|unless|when|whenever|while|once|until|(?:under|over|below|above) \d+)\b|` +
			`然后|接着|之后|顺便|同时|如果|要是|的话|[低高]于|超过|不[到足]|[再并时]`),
		further: re(`(?:\band|[,;.]) ?(?:then|also|turn|switch|open|send|tell|add|delete|remove|set|call|buy|order|pay|share)\b|` +
			`\b(?:then|if|unless) \S|然后|接着|顺便|如果|要是|[再并,;。] ?(?:把|帮我把|打开|关|发|给|加|删|买|购买|下单|付)|[再并]帮`),
		secret: re(`\b(?:password|passcode|passphrase|pin|otp|cvv|verification code)\b|密码|口令|验证码`),

		courtesy: re(`(?:anything|something) else|(?:还有|还需要)(?:什么|其他|别的)`),
	}
})

func withoutNumbers(s string) string {
	if !hasDigit(s) {
		return s
	}
	return words().number.ReplaceAllString(s, "#")
}

// withoutCounter drops a badge such as "(3)". Other digits count: order 12 is not order 13.
func withoutCounter(s string) string {
	if !hasDigit(s) {
		return s
	}
	if bare := words().counter.ReplaceAllString(s, ""); bare != "" {
		return bare
	}
	return s
}

func numbersIn(s string) []string {
	numbers := words().number.FindAllString(screen.Fold(s), -1)
	for i, n := range numbers {
		numbers[i] = strings.ReplaceAll(n, ",", "")
	}
	return numbers
}

// mentions reports whether text holds phrase, and not just as part of a word.
func mentions(text, phrase string) bool {
	text, phrase = screen.Fold(text), screen.Fold(phrase)
	joins := func(r rune) bool { return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	first, _ := utf8.DecodeRuneInString(phrase)
	last, _ := utf8.DecodeLastRuneInString(phrase)
	for from := 0; phrase != ""; {
		i := strings.Index(text[from:], phrase)
		if i < 0 {
			break
		}
		before, _ := utf8.DecodeLastRuneInString(text[:from+i])
		after, _ := utf8.DecodeRuneInString(text[from+i+len(phrase):])
		if (!joins(before) || !joins(first)) && (!joins(after) || !joins(last)) {
			return true
		}
		from += i + 1
	}
	return false
}

// Key stands for "these words from this person". Only spacing and a closing
// full stop may differ, and the words cannot be had back from it.
func Key(who, request string) string {
	return digest(who, strings.TrimRight(strings.Join(strings.Fields(request), " "), ".。!！ "))
}

// StandsAlone reports whether a request means the same whatever was said
// before it. lastReply is what it follows in the chat.
func StandsAlone(request, lastReply string) bool {
	text := strings.TrimRight(screen.Fold(request), ".。!?~ ")
	text = words().thisPage.ReplaceAllString(text, "the page")
	return utf8.RuneCountInString(text) > 1 && strings.ContainsFunc(text, unicode.IsLetter) &&
		!words().followsOn.MatchString(text) && !asksBack(lastReply)
}

// asksBack reports whether a reply ends with a question that awaits its answer.
func asksBack(reply string) bool {
	text, asks := strings.CutSuffix(screen.Fold(reply), "?")
	return asks && !words().courtesy.MatchString(text[strings.LastIndexAny(text, ".。!?")+1:])
}

// gist is a request without the words that say nothing of what kind it is:
// idioms, and the text that it has typed.
func gist(request string, moves []move) string {
	request = screen.Fold(request)
	for _, m := range moves {
		if m.tool == ToolType && m.args.Text != "" {
			request = strings.Replace(request, screen.Fold(m.args.Text), "", 1)
		}
	}
	return words().idiom.ReplaceAllString(request, "")
}
