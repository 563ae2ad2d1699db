package cron

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const numeral = `(\d+|[二三四五]?十[一二三四五六七八九]?|零?[零一二两三四五六七八九])`

var chinese = sync.OnceValue(func() (p struct{ clock, number, weekly, monthly *regexp.Regexp }) {
	p.clock = regexp.MustCompile(`^(.*?)的?(凌晨|清晨|早晨|早上|上午|中午|下午|傍晚|晚上|夜里|早|晚)?` +
		numeral + `(?:点钟?|时|:)(?:(半|一刻|三刻|整)|` + numeral + `分?)?$`)
	p.number = regexp.MustCompile(numeral)
	p.weekly = regexp.MustCompile(`^(每个?)?(?:周|星期|礼拜)((?:[一二三四五六日天、,和到至-]|周|星期|礼拜)+)$`)
	p.monthly = regexp.MustCompile(`^每个?月的?` + numeral + `[号日]$`)
	return p
})

// fromChinese respells a schedule in the English that parse reads. What it does not know, it leaves.
func fromChinese(text string) string {
	if m := chinese().clock.FindStringSubmatch(text); m != nil {
		days, period, hour := m[1], m[2], number(m[3])
		minute := cmp.Or(map[string]int{"半": 30, "一刻": 15, "三刻": 45}[m[4]], number(m[5]))
		night := slices.Contains([]string{"晚上", "夜里", "晚"}, period)
		switch {
		case night && (hour == 12 || hour < 5): // people disagree on which day that is
			return text
		case hour < 12 && (night || period == "下午" || period == "傍晚"), hour < 3 && period == "中午":
			hour += 12
		case hour == 12 && period == "凌晨":
			hour = 0
		}
		return fmt.Sprintf("%s at %d:%02d", chineseDays(days), hour, minute)
	}
	span := chinese().number.ReplaceAllStringFunc(text, func(n string) string { return strconv.Itoa(number(n)) })
	span = strings.NewReplacer(
		"个半小时", "h30m", "半个小时", "30m", "半小时", "30m", "个", "", "小时", "h", "钟头", "h",
		"分钟", "m", "分", "m", "秒钟", "s", "秒", "s", "天", "d", "星期", "w", "周", "w",
		"每隔", "每", "之后", "后", "以后", "后", "一次", "", "1次", "",
	).Replace(span)
	if rest, ok := strings.CutPrefix(span, "每"); ok {
		return "every " + rest
	}
	if rest, ok := strings.CutSuffix(span, "后"); ok {
		return "in " + rest
	}
	return text
}

func chineseDays(days string) string {
	switch days {
	case "每天", "每日", "天天", "每": // as in 每晚
		return "daily"
	case "工作日", "每个工作日", "每工作日":
		return "weekdays"
	case "周末", "每周末", "每个周末":
		return "weekends"
	case "今天", "今":
		return "today"
	case "明天", "明":
		return "tomorrow"
	case "后天":
		return "day after tomorrow"
	}
	if m := chinese().monthly.FindStringSubmatch(days); m != nil {
		return fmt.Sprintf("monthly %dth", number(m[1]))
	}
	m := chinese().weekly.FindStringSubmatch(days)
	if m == nil {
		return days
	}
	days = strings.NewReplacer("一", "mon ", "二", "tue ", "三", "wed ", "四", "thu ", "五", "fri ", "六", "sat ", "日", "sun ", "天", "sun ",
		"到", "to ", "至", "to ", "-", "to ", "周", "", "星期", "", "礼拜", "", "、", "", "和", "", ",", "").Replace(m[2])
	if m[1] != "" {
		return "every " + days
	}
	return days
}

// number reads what the pattern numeral matches.
func number(s string) int {
	if s == "" || s[0] <= '9' {
		n, _ := strconv.Atoi(s) // one too large is capped, and refused later
		return n
	}
	n := 0
	for _, r := range strings.ReplaceAll(s, "两", "二") {
		if r == '十' {
			n = max(n, 1) * 10
		} else {
			n += slices.Index([]rune("零一二三四五六七八九"), r)
		}
	}
	return n
}
