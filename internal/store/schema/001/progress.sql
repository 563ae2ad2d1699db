-- What a chat shows of work under way, to be removed even after a crash.
CREATE TABLE signs (
  id         INTEGER PRIMARY KEY,
  platform   TEXT NOT NULL,
  account    TEXT NOT NULL,
  chat_id    TEXT NOT NULL,
  thread     TEXT NOT NULL,
  message_id TEXT NOT NULL,
  draft_key  TEXT NOT NULL,
  handle     TEXT NOT NULL,
  created_at INTEGER NOT NULL
);

-- Models whose reasoning has no opening tag.
CREATE TABLE unstreamed_models (
  model TEXT PRIMARY KEY
) WITHOUT ROWID;
