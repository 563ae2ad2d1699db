package store

import "testing"

func TestCutoffCoversWhatCameBeforeItInWhateverOrderItIsRead(t *testing.T) {
	const noon, second, hour = 1_800_000_000_000, 1000, 3_600_000
	stop := Cutoff{Source: "om_stop", SentAt: noon, Through: 10, CreatedAt: noon}
	oldStop := Cutoff{Source: "om_stop", SentAt: noon, Through: 10, CreatedAt: noon + hour, CaughtUp: true}
	emergency := Cutoff{SentAt: noon, Through: 10, CreatedAt: noon}
	message := func(id int64, sent, stored Millis) Turn {
		return Turn{ID: id, Kind: KindMessage, SentAt: sent, CreatedAt: stored}
	}
	run := func(id int64, due, stored Millis) Turn {
		return Turn{ID: id, Kind: KindJob, SentAt: due, CreatedAt: stored}
	}
	for name, c := range map[string]struct {
		cutoff Cutoff
		turn   Turn
		want   bool
	}{
		"sent before, read after":          {stop, message(11, noon-second, noon+hour), true},
		"sent after, read before":          {oldStop, message(9, noon+second, noon+second), false},
		"the same instant, before":         {stop, message(9, noon, noon), true},
		"the same instant, after":          {stop, message(11, noon, noon), false},
		"a run, with our clock ahead":      {stop, run(9, noon+hour, noon+hour), true},
		"a run due long after an old stop": {oldStop, run(9, noon+hour/2, noon+hour/2), false},
		"a late run due before it":         {oldStop, run(11, noon-second, noon+hour), true},
		"accepted before an emergency":     {emergency, message(10, noon+second, noon), true},
		"missed before an emergency":       {emergency, message(11, noon-second, noon+hour), true},
		"after an emergency":               {emergency, message(11, noon+second, noon+second), false},
		"after the clock was set back":     {emergency, message(11, noon-hour, noon-hour), false},
	} {
		if got := c.cutoff.Covers(c.turn); got != c.want {
			t.Errorf("%s: covered = %t", name, got)
		}
	}
}
