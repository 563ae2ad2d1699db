package store

import (
	"context"
	"time"

	"gorm.io/gorm"
)

// Spend is what model calls took, by day, session, route and model. A job's
// session is "job:ID".
type Spend struct {
	// Day is the day's first instant in the configured zone: see [DayOf].
	Day                            Millis
	Session, Route, Model          string
	Calls                          int
	PromptTokens, CompletionTokens int
	Yuan                           float64
}

// DayOf returns the start of t's day, in t's zone.
func DayOf(t time.Time) Millis {
	year, month, day := t.Date()
	return At(time.Date(year, month, day, 0, 0, 0, 0, t.Location()))
}

// AddSpend records calls that end no turn.
func (s *Store) AddSpend(ctx context.Context, spend ...Spend) error {
	return s.write(ctx, "add spend", func(tx *gorm.DB) error { return addSpend(tx, spend) })
}

func addSpend(tx *gorm.DB, spend []Spend) error {
	for _, s := range spend {
		_, err := exec(tx, nil, `INSERT INTO spend (day, session, route, model, calls, prompt_tokens, completion_tokens, yuan)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET calls = calls + excluded.calls,
			prompt_tokens = prompt_tokens + excluded.prompt_tokens,
			completion_tokens = completion_tokens + excluded.completion_tokens, yuan = yuan + excluded.yuan`,
			s.Day, s.Session, s.Route, s.Model, s.Calls, s.PromptTokens, s.CompletionTokens, s.Yuan)
		if err != nil {
			return err
		}
	}
	return nil
}

// A SpendGroup is a column that spend can be summed by.
type SpendGroup string

// The groups.
const (
	ByDay     SpendGroup = "day"
	BySession SpendGroup = "session"
	ByRoute   SpendGroup = "route"
	ByModel   SpendGroup = "model"
)

// SpendBy sums spend from a day on, for one session or, with "", for all.
// Only the grouping field of each row is set.
func (s *Store) SpendBy(ctx context.Context, group SpendGroup, from Millis, session string) (rows []Spend, err error) {
	db := s.read(ctx).Table("spend").Where("day >= ?", from)
	if session != "" {
		db = db.Where("session = ?", session)
	}
	err = db.Select(string(group), "sum(calls) AS calls", "sum(prompt_tokens) AS prompt_tokens",
		"sum(completion_tokens) AS completion_tokens", "sum(yuan) AS yuan").
		Group(string(group)).Order("yuan DESC").Limit(500).Scan(&rows).Error
	return rows, wrap("sum spend", err)
}

// SpentOn returns one day's cost in yuan.
func (s *Store) SpentOn(ctx context.Context, day Millis) (yuan float64, err error) {
	err = s.read(ctx).Raw("SELECT total(yuan) FROM spend WHERE day = ?", day).Scan(&yuan).Error
	return yuan, wrap("sum spend", err)
}
