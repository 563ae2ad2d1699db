package cron

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a job keeps its zone by name, wherever it runs

	robfig "github.com/robfig/cron/v3"

	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// A timetable gives the times of a job.
type timetable struct {
	zone   *time.Location
	fields *robfig.SpecSchedule // nil for an interval or a single time
	every  time.Duration
	anchor time.Time
	skips  []string
}

func timetableOf(j store.Job) (timetable, error) {
	zone, err := time.LoadLocation(j.Zone)
	if err != nil {
		return timetable{}, err
	}
	t := timetable{zone: zone, every: j.Every, anchor: j.Anchor.Time(), skips: j.Skips}
	if j.Cron != "" {
		t.fields, err = parseCron(j.Cron)
	}
	return t, err
}

// next returns the first time after the given one, or the zero time if there is none.
func (t timetable) next(after time.Time) time.Time {
	for {
		at := t.following(after.In(t.zone))
		if at.IsZero() || !slices.Contains(t.skips, at.Format(time.DateOnly)) {
			return at
		}
		year, month, day := at.Date()
		after = instant(time.Date(year, month, day+1, 0, 0, 0, 0, time.UTC), t.zone).Add(-time.Millisecond)
		if after.Before(at) { // a zone that turned its clocks back over midnight
			after = at
		}
	}
}

func (t timetable) following(after time.Time) time.Time {
	const everyHour = 1<<24 - 1
	switch {
	case t.fields == nil && t.anchor.After(after):
		return t.anchor.In(t.zone)
	case t.fields == nil && t.every == 0:
		return time.Time{}
	case t.fields == nil: // counted from the anchor, so that lateness never adds up
		return t.anchor.Add((after.Sub(t.anchor)/t.every + 1) * t.every).In(t.zone)
	case t.fields.Hour&everyHour == everyHour: // it names no hour that daylight saving could lose or repeat
		return t.fields.Next(after)
	}
	// The library would skip a lost hour and run twice in a repeated one, so it
	// is shown the wall clock alone.
	_, offset := after.Zone()
	for wall := after.UTC().Add(time.Duration(offset) * time.Second); ; {
		wall = t.fields.Next(wall)
		if wall.IsZero() {
			return wall
		}
		if at := instant(wall, t.zone); at.After(after) {
			return at
		}
	}
}

// instant returns the first moment at which the clocks of zone reach wall,
// which is given as if in UTC. For a time in a lost hour, that is the hour's end.
func instant(wall time.Time, zone *time.Location) time.Time {
	var at time.Time
	for _, near := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, offset := wall.Add(near).In(zone).Zone()
		at = wall.Add(-time.Duration(offset) * time.Second).In(zone)
		if _, actual := at.Zone(); actual == offset {
			return at
		}
	}
	_, change := at.ZoneBounds()
	return change
}

// parseCron reads five fields, or a descriptor such as @daily.
func parseCron(expr string) (*robfig.SpecSchedule, error) {
	if strings.Contains(expr, "=") { // a zone prefix can make the library panic
		return nil, errors.New("a zone goes in front, as in CRON_TZ=Asia/Shanghai 0 8 * * *")
	}
	fields := strings.Fields(expr)
	if len(fields) == 5 {
		fields[4] = sundayAsZero(fields[4])
	}
	schedule, err := robfig.ParseStandard(strings.Join(fields, " "))
	if err != nil {
		return nil, err
	}
	spec, ok := schedule.(*robfig.SpecSchedule)
	if !ok || spec.Minute == 0 || spec.Hour == 0 || spec.Dom == 0 || spec.Month == 0 || spec.Dow == 0 {
		return nil, errors.New("a field is empty")
	}
	return spec, nil
}

// sundayAsZero respells 7, and ranges that end on Sunday, which the library refuses.
func sundayAsZero(field string) string {
	var parts []string
	for part := range strings.SplitSeq(field, ",") {
		span, stepText, stepped := strings.Cut(part, "/")
		from, to, ranged := strings.Cut(span, "-")
		first, err := strconv.Atoi(from)
		if day, named := weekday(from); named {
			first, err = int(day), nil
		}
		step := 1
		if stepped {
			step, _ = strconv.Atoi(stepText)
		}
		endsOnSunday := part == "7" || ranged && (to == "7" || to == "sun" && first > 0)
		if !endsOnSunday || err != nil || first > 7 || step < 1 || step > 7 {
			parts = append(parts, part)
			continue
		}
		for day := first; day <= 7; day += step {
			parts = append(parts, strconv.Itoa(day%7))
		}
	}
	return strings.Join(parts, ",")
}
