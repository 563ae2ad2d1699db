-- A turn is an accepted message, command or job run: the inbox while it is
-- open, and the history once it has ended.
CREATE TABLE turns (
  id         INTEGER PRIMARY KEY,
  platform   TEXT NOT NULL,
  account    TEXT NOT NULL,
  chat_id    TEXT NOT NULL,
  thread     TEXT NOT NULL,
  message_id TEXT NOT NULL,
  session    TEXT NOT NULL,
  kind       TEXT NOT NULL,
  state      TEXT NOT NULL,
  tries      INTEGER NOT NULL,
  job_id     INTEGER NOT NULL,
  user_id    TEXT NOT NULL,
  owner      INTEGER NOT NULL,
  lang       TEXT NOT NULL,
  text       TEXT NOT NULL,
  details    TEXT NOT NULL,
  reply      TEXT NOT NULL,
  tools      TEXT NOT NULL,
  sent_at    INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  ended_at   INTEGER NOT NULL,
  UNIQUE (platform, account, chat_id, message_id)
);
CREATE INDEX turns_by_session ON turns (session, id);
CREATE INDEX turns_open ON turns (session, tries DESC, sent_at) WHERE ended_at = 0;

CREATE TABLE sessions (
  key          TEXT PRIMARY KEY,
  history_from INTEGER NOT NULL DEFAULT 0,
  summary      TEXT NOT NULL DEFAULT '',
  settings     TEXT NOT NULL DEFAULT '{}'
) WITHOUT ROWID;

CREATE TABLE cursors (
  platform   TEXT NOT NULL,
  account    TEXT NOT NULL,
  chat_id    TEXT NOT NULL,
  thread     TEXT NOT NULL,
  in_group   INTEGER NOT NULL,
  message_id TEXT NOT NULL,
  sent_at    INTEGER NOT NULL,
  PRIMARY KEY (platform, account, chat_id, thread)
) WITHOUT ROWID;

CREATE TABLE spend (
  day               INTEGER NOT NULL,
  session           TEXT NOT NULL,
  route             TEXT NOT NULL,
  model             TEXT NOT NULL,
  calls             INTEGER NOT NULL,
  prompt_tokens     INTEGER NOT NULL,
  completion_tokens INTEGER NOT NULL,
  yuan              REAL NOT NULL,
  PRIMARY KEY (day, session, route, model)
) WITHOUT ROWID;
