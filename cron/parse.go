package cron

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	day         = 24 * time.Hour
	longestSpan = 10 * 366 * day
)

var errUnknownForm = errors.New("unknown form")

// A rule is a schedule once it is read: a cron expression, an interval from a
// first time, or one time alone.
type rule struct {
	cron  string
	every time.Duration
	first time.Time
}

// parse reads a schedule. Now is in the job's zone.
func parse(text string, now time.Time) (rule, error) {
	text = strings.Join(strings.Fields(strings.Map(narrow, strings.ToLower(text))), " ")
	if at, ok := parseISO(strings.TrimPrefix(text, "at "), now.Location()); ok {
		return rule{first: at}, nil
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r > 0x2E80 }) {
		text = fromChinese(strings.ReplaceAll(text, " ", ""))
	}
	word, rest, _ := strings.Cut(text, " ")
	if text == "hourly" {
		word, rest = "every", "hour"
	}
	if span, ok := parseSpan(rest); ok && (word == "in" || word == "every" || word == "@every") {
		switch {
		case span < time.Second || span > longestSpan:
			return rule{}, errors.New("the time must be from one second to ten years")
		case word == "in":
			return rule{first: now.Add(span)}, nil
		}
		return rule{every: span, first: now.Add(span)}, nil
	}
	fiveNumericFields := strings.Count(text, " ") == 4 && strings.Trim(word, "0123456789,-/") == "" && rest[0] <= '9'
	if strings.HasPrefix(text, "@") || strings.Contains(text, "*") || fiveNumericFields {
		_, err := parseCron(text)
		return rule{cron: text}, err
	}
	return parsePhrase(text, now)
}

// narrow turns what a Chinese keyboard types into ASCII.
func narrow(r rune) rune {
	if '！' <= r && r <= '～' {
		return r - '！' + '!'
	}
	return r
}

func parseISO(text string, zone *time.Location) (time.Time, bool) {
	text = strings.Replace(strings.ToUpper(text), " ", "T", 1)
	for _, layout := range []string{"2006-1-2T15:04:05", "2006-1-2T15:04"} {
		if wall, err := time.Parse(layout, text); err == nil {
			return instant(wall, zone), true
		}
		for _, offset := range []string{"Z07:00", "Z0700", "Z07"} {
			if at, err := time.Parse(layout+offset, text); err == nil {
				return at, true
			}
		}
	}
	return time.Time{}, false
}

var spanPart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d*\.?\d+|an? )? ?([a-z]+) ?(?:and )?`) })

// parseSpan reads a Go duration, or one such as "2 hours", "an hour", "day" or "1d12h".
func parseSpan(text string) (time.Duration, bool) {
	if d, err := time.ParseDuration(text); err == nil {
		return d, true
	}
	units := map[string]time.Duration{
		"s": time.Second, "sec": time.Second, "second": time.Second, "m": time.Minute, "min": time.Minute, "minute": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hour": time.Hour, "d": day, "day": day, "w": 7 * day, "week": 7 * day,
	}
	var total float64
	for rest := strings.Replace(text, "half an hour", "30m", 1); rest != ""; {
		m := spanPart().FindStringSubmatch(rest)
		if m == nil {
			return 0, false
		}
		if len(m[2]) > 2 {
			m[2] = strings.TrimSuffix(m[2], "s")
		}
		if units[m[2]] == 0 {
			return 0, false
		}
		count, err := strconv.ParseFloat(m[1], 64)
		if err != nil { // "a", "an" or nothing
			count = 1
		}
		total += count * float64(units[m[2]])
		rest = rest[len(m[0]):]
	}
	return time.Duration(min(total, float64(longestSpan+day))), text != ""
}

var clockPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|\s)(at )?(\d\d?)(?:[:.](\d\d))? ?(am|pm)?(?:\s|$)`)
})

// cutClock takes the time of day out of a phrase.
func cutClock(text string) (hour, minute int, rest string, err error) {
	text = strings.NewReplacer("noon", "12:00", "midnight", "0:00", "a.m.", "am", "p.m.", "pm", ",", " ").Replace(text)
	m := clockPattern().FindStringSubmatch(text)
	if m == nil || m[1]+m[3]+m[4] == "" {
		return 0, 0, "", errUnknownForm
	}
	hour, _ = strconv.Atoi(m[2])
	minute, _ = strconv.Atoi(m[3])
	if hour > 23 || minute > 59 || m[4] != "" && hour > 12 {
		return 0, 0, "", fmt.Errorf("%s is not a time of day", strings.TrimSpace(m[0]))
	}
	if m[4] != "" {
		hour %= 12
	}
	if m[4] == "pm" || m[4] == "" && hour < 12 && strings.Contains(text, "evening") {
		hour += 12
	}
	return hour, minute, strings.Replace(text, m[0], " ", 1), nil
}

// parsePhrase reads days and a time of day, such as "weekdays at 9am" or "tomorrow at 18:30".
func parsePhrase(text string, now time.Time) (rule, error) {
	hour, minute, rest, err := cutClock(text)
	if err != nil {
		return rule{}, err
	}
	words := strings.Fields(strings.NewReplacer(" to ", "-", " through ", "-").Replace(rest))
	repeats := slices.Contains(words, "every") || slices.Contains(words, "each") || slices.Contains(words, "weekly")
	words = slices.DeleteFunc(words, func(w string) bool {
		return slices.Contains([]string{"every", "each", "weekly", "on", "the", "of", "and"}, w)
	})
	recurring := func(dates, weekdays string) (rule, error) {
		r := rule{cron: fmt.Sprintf("%d %d %s * %s", minute, hour, dates, weekdays)}
		_, err := parseCron(r.cron)
		return r, err
	}
	inDays := func(n int) time.Time {
		return instant(time.Date(now.Year(), now.Month(), now.Day()+n, hour, minute, 0, 0, time.UTC), now.Location())
	}
	// upcoming is the time in n days or, if that has passed, one period later.
	upcoming := func(n, period int) (rule, error) {
		if !inDays(n).After(now) {
			n += period
		}
		return rule{first: inDays(n)}, nil
	}

	days := strings.Join(words, ",")
	switch {
	case slices.Contains([]string{"day", "daily", "everyday", "morning", "evening"}, days):
		return recurring("*", "*")
	case days == "" && !repeats:
		return upcoming(0, 1)
	case days == "today":
		return rule{first: inDays(0)}, nil
	case days == "tomorrow":
		return rule{first: inDays(1)}, nil
	case days == "day,after,tomorrow":
		return rule{first: inDays(2)}, nil
	case days == "weekday" || days == "weekdays":
		return recurring("*", "1-5")
	case days == "weekend" || days == "weekends":
		return recurring("*", "0,6")
	case slices.Contains(words, "month") || slices.Contains(words, "monthly"):
		dates := strings.NewReplacer("monthly", "", "month", "", "st", "", "nd", "", "rd", "", "th", "").Replace(days)
		return recurring(strings.Trim(dates, ","), "*")
	}
	if d, ok := weekday(days); ok && !repeats {
		return upcoming((int(d)-int(now.Weekday())+7)%7, 7)
	}
	var list []string
	for _, word := range words {
		from, to, ranged := strings.Cut(word, "-")
		if !ranged {
			to = from
		}
		first, ok := weekday(strings.TrimSuffix(from, "s"))
		last, alsoOK := weekday(strings.TrimSuffix(to, "s"))
		if !ok || !alsoOK {
			return rule{}, errUnknownForm
		}
		for i := range (last-first+7)%7 + 1 {
			list = append(list, strconv.Itoa(int(first+i)%7))
		}
	}
	if list == nil {
		return rule{}, errUnknownForm
	}
	return recurring("*", strings.Join(list, ","))
}

// weekday reads a day's name in lower case, cut to no fewer than three letters.
func weekday(word string) (time.Weekday, bool) {
	for d := range time.Weekday(7) {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(d.String()), word) {
			return d, true
		}
	}
	return 0, false
}
