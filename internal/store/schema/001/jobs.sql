-- AUTOINCREMENT, so that a new job never inherits a removed one's session.
CREATE TABLE jobs (
  id             INTEGER PRIMARY KEY AUTOINCREMENT,
  name           TEXT NOT NULL,
  prompt         TEXT NOT NULL,
  schedule       TEXT NOT NULL,
  zone           TEXT NOT NULL,
  cron           TEXT NOT NULL,
  every          INTEGER NOT NULL,
  anchor         INTEGER NOT NULL,
  grace          INTEGER NOT NULL,
  skips          TEXT,
  platform       TEXT NOT NULL,
  account        TEXT NOT NULL,
  chat_id        TEXT NOT NULL,
  thread         TEXT NOT NULL,
  direct         INTEGER NOT NULL,
  lang           TEXT NOT NULL,
  proof          TEXT NOT NULL,
  only_changes   INTEGER NOT NULL,
  owner_platform TEXT NOT NULL,
  owner_account  TEXT NOT NULL,
  owner_user_id  TEXT NOT NULL,
  phone          TEXT NOT NULL,
  permits        TEXT NOT NULL,
  revision       INTEGER NOT NULL,
  state          TEXT NOT NULL,
  next_at        INTEGER NOT NULL,
  planned_at     INTEGER NOT NULL,
  retry_at       INTEGER NOT NULL,
  retry_due      INTEGER NOT NULL,
  wake_at        INTEGER NOT NULL,
  failures       INTEGER NOT NULL,
  away_told_at   INTEGER NOT NULL,
  last_result    TEXT NOT NULL,
  created_at     INTEGER NOT NULL
);
CREATE INDEX jobs_by_wake ON jobs (wake_at) WHERE wake_at > 0;

CREATE TABLE job_runs (
  id         INTEGER PRIMARY KEY,
  job_id     INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  turn_id    INTEGER NOT NULL,
  revision   INTEGER NOT NULL,
  manual     INTEGER NOT NULL,
  attended   INTEGER NOT NULL,
  due_at     INTEGER NOT NULL,
  started_at INTEGER NOT NULL,
  ended_at   INTEGER NOT NULL,
  result     TEXT NOT NULL,
  detail     TEXT NOT NULL,
  spoke      INTEGER NOT NULL
);
CREATE INDEX job_runs_by_job ON job_runs (job_id, id);
CREATE INDEX job_runs_open ON job_runs (turn_id) WHERE ended_at = 0;
