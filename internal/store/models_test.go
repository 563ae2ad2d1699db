package store

import (
	"database/sql"
	"errors"
	"path/filepath"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
)

func TestFirstFormatKeepsItsSpendAndItsVoiceMessages(t *testing.T) {
	path := filepath.Join(t.TempDir(), "hermesd.db")
	db, err := sql.Open("sqlite", path)
	must.Do(t, err)
	conn, err := db.Conn(t.Context())
	must.Do(t, err)
	must.Do(t, applyMigration(t.Context(), conn, "schema/001", 1))
	_, err = conn.ExecContext(t.Context(), `INSERT INTO spend VALUES (7, 's', 'default', 'p/m', 2, 30, 40, 1.5);
		INSERT INTO turns SELECT NULL, column1, '', 'c', '', column2, 's', 'message', 'QUEUED', 0, 0, 'u', 1, '', '',
			json_object('attachments', json_array(json_object('name', column2, 'mime', 'audio/ogg'))), '', '', 1, 1, 0
		FROM (VALUES ('feishu', 'voice.ogg'), ('discord', 'voice-message.ogg'), ('feishu', 'voicemail.ogg'))`)
	must.Do(t, err)
	must.Do(t, errors.Join(conn.Close(), db.Close()))

	s := openAt(t, path)
	spend, err := s.SpendBy(t.Context(), ByModel, 0, "")
	must.Do(t, err)
	want := Spend{Model: "p/m", Calls: 2, PromptTokens: 30, CompletionTokens: 40, Yuan: 1.5, GuessedYuan: 1.5}
	if len(spend) != 1 || spend[0] != want {
		t.Errorf("spend = %+v", spend)
	}
	turns, err := s.Turns(t.Context(), "s", 0, 10)
	must.Do(t, err)
	for i, voice := range []bool{true, true, false} {
		if file := turns[i].Details.Attachments[0]; file.Voice != voice {
			t.Errorf("the attachment is %+v", file)
		}
	}
}
