package store

import "gorm.io/gorm"

// A RunEnding is what changes in a job and its run when the run's turn ends.
type RunEnding struct{ TurnID int64 }

func endRun(tx *gorm.DB, e RunEnding) error {
	return tx.Exec("UPDATE job_runs SET ended_at = ? WHERE turn_id = ?", Now(), e.TurnID).Error
}
