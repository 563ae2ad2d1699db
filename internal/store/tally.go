package store

import "context"

// tallyWindow bounds the rows that a tally reads, since a monitor asks often.
const tallyWindow = 5000

// A Tally counts turns for a monitor.
type Tally struct {
	// Accepted counts every turn since the database was made.
	Accepted int64
	// Ended counts recent turns by how they ended.
	Ended map[TurnState]int
}

// TallyTurns counts all turns, and those among the latest that have ended since a time.
func (s *Store) TallyTurns(ctx context.Context, since Millis) (Tally, error) {
	t := Tally{Ended: map[TurnState]int{}}
	if err := s.read(ctx).Raw("SELECT coalesce(max(id), 0) FROM turns").Scan(&t.Accepted).Error; err != nil {
		return t, wrap("count turns", err)
	}
	var rows []struct {
		State TurnState
		N     int
	}
	err := s.read(ctx).Raw("SELECT state, count(*) AS n FROM turns NOT INDEXED WHERE id > ? AND ended_at >= ? GROUP BY state",
		t.Accepted-tallyWindow, since).Scan(&rows).Error
	for _, row := range rows {
		t.Ended[row.State] = row.N
	}
	return t, wrap("count turns", err)
}
