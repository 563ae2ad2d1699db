package store

import (
	"context"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// A PartState is where a part of a reply stands.
type PartState string

// The states of a part.
const (
	PartPending PartState = "PENDING"
	PartSent    PartState = "SENT"
	PartFailed  PartState = "FAILED"
)

// A Part is one message in the outbox.
type Part struct {
	ID int64
	// Key is the idempotency key, and unique.
	Key string
	// TurnID is zero for a message that ends no turn.
	TurnID  int64
	Chat    Chat `gorm:"embedded"`
	ReplyTo string
	Lang    string
	Text    string
	// Buttons mark a question, which lapses unsent at a restart.
	Buttons  []Button `gorm:"serializer:json"`
	FileName string
	FileMIME string `gorm:"column:file_mime"`
	FileData []byte
	State    PartState
	Attempts int
	// UnsureSince is the first time at which the part may have arrived.
	UnsureSince Millis
	Error       string
	CreatedAt   Millis `gorm:"autoCreateTime:false"`
}

// TableName tells GORM the table.
func (Part) TableName() string { return "outbox" }

// A Button converts to and from platforms.Button.
type Button struct {
	Label   string `json:"label"`
	Command string `json:"command"`
	Danger  bool   `json:"danger,omitempty"`
}

// Enqueue adds the parts whose keys are new.
func (s *Store) Enqueue(ctx context.Context, parts []Part) error {
	return s.write(ctx, "enqueue", func(tx *gorm.DB) error { return insertParts(tx, 0, parts) })
}

// insertParts binds parts to turnID, unless that is zero.
func insertParts(tx *gorm.DB, turnID int64, parts []Part) error {
	for _, p := range parts {
		if turnID != 0 {
			p.TurnID = turnID
		}
		if p.State == "" {
			p.State = PartPending
		}
		p.CreatedAt = Now()
		if err := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&p).Error; err != nil {
			return err
		}
	}
	return nil
}
