-- The one person who became the owner by being alone in an allowFrom.
CREATE TABLE inferred_owner (
  platform TEXT NOT NULL,
  user_id  TEXT NOT NULL
);
