CREATE TABLE outbox (
  id           INTEGER PRIMARY KEY,
  key          TEXT NOT NULL UNIQUE,
  turn_id      INTEGER NOT NULL,
  platform     TEXT NOT NULL,
  account      TEXT NOT NULL,
  chat_id      TEXT NOT NULL,
  thread       TEXT NOT NULL,
  reply_to     TEXT NOT NULL,
  lang         TEXT NOT NULL,
  text         TEXT NOT NULL,
  buttons      TEXT,
  file_name    TEXT NOT NULL,
  file_mime    TEXT NOT NULL,
  file_data    BLOB,
  state        TEXT NOT NULL,
  attempts     INTEGER NOT NULL,
  unsure_since INTEGER NOT NULL,
  error        TEXT NOT NULL,
  created_at   INTEGER NOT NULL
);
CREATE INDEX outbox_unsent ON outbox (platform, account, chat_id, id) WHERE state <> 'SENT';
CREATE INDEX outbox_by_turn ON outbox (turn_id);
